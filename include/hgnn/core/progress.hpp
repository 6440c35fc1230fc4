// How long computations report to their caller. The library itself never prints.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "hgnn/core/error.hpp"
#include "hgnn/core/types.hpp"

namespace hgnn {

struct Progress {
    std::string_view stage{};  ///< such as "embedding", "propagating" or "training"
    Index done = 0;
    Index total = 0;     ///< an upper bound: early stopping may end a stage sooner
    std::string note{};  ///< for people, such as the latest loss
};

/// Called on the caller's thread. Return false to stop: the computation then throws Cancelled.
using ProgressCallback = std::function<bool(const Progress&)>;

namespace detail {

inline void report(const ProgressCallback& callback, const Progress& progress) {
    if (callback && !callback(progress)) {
        fail<Cancelled>(progress.stage, " was cancelled at ", progress.done, " of ",
                        progress.total);
    }
}

}  // namespace detail
}  // namespace hgnn
