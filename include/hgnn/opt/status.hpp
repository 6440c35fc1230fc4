// How solving a program ended.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "hgnn/core/error.hpp"

namespace hgnn {

enum class Status : std::uint8_t {
    optimal,
    feasible,  ///< a solution, which is not proved to be the best
    infeasible,
    unbounded,
    limit,  ///< the time or the iterations ran out, and nothing is claimed
};

inline std::string_view name_of(Status status) {
    constexpr std::array names = {"optimal", "feasible", "infeasible", "unbounded", "limit"};
    return names.at(static_cast<std::size_t>(status));
}

namespace detail {

/// Counts from its construction.
class TimeLimit {
public:
    explicit TimeLimit(double seconds) : seconds_(seconds) {
        require(seconds > 0, "the time limit must be positive, got ", seconds);
    }

    [[nodiscard]] double elapsed() const {
        return std::chrono::duration<double>(Clock::now() - start_).count();
    }
    [[nodiscard]] double left() const { return seconds_ - elapsed(); }
    [[nodiscard]] bool reached() const { return left() <= 0; }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
    double seconds_;
};

}  // namespace detail
}  // namespace hgnn
