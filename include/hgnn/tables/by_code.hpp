// Does the work on a cell once for each distinct value, where a table has coded its values.
#pragma once

#include <algorithm>
#include <concepts>
#include <optional>
#include <vector>

#include "hgnn/core/types.hpp"

namespace hgnn::detail {

template <class Result>
class ByCode {
public:
    /// A negative code says nothing of the cell.
    template <std::invocable Work>
    Result operator()(Index code, const Work& work) {
        if (code < 0) {
            return work();
        }
        if (code >= std::ssize(known_)) {
            known_.resize(std::max(code + 1, 2 * std::ssize(known_)));
        }
        std::optional<Result>& own = known_[code];
        if (!own) {
            own = work();
        }
        return *own;
    }

private:
    std::vector<std::optional<Result>> known_;
};

}  // namespace hgnn::detail
