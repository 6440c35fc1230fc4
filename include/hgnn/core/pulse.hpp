// Lets a program be heard in the middle of long work, whatever that work is.
#pragma once

#include <chrono>
#include <functional>
#include <utility>

#include "hgnn/core/error.hpp"

namespace hgnn {

/// Until the end of the scope, hgnn's work on this thread calls `go_on` about ten times a second.
/// If that returns false, the work throws Cancelled at once. A model that `fit` was training is
/// then in the middle of a step; train_run's last checkpoint stays good.
///
///     const ScopedPulse pulse([&] { return !interrupted; });
class ScopedPulse {
public:
    explicit ScopedPulse(std::function<bool()> go_on)
        : go_on_(std::move(go_on)), outer_(std::exchange(innermost(), this)) {}
    ScopedPulse(const ScopedPulse&) = delete;
    ScopedPulse& operator=(const ScopedPulse&) = delete;
    ~ScopedPulse() { innermost() = outer_; }

    /// For long loops, your own too. It costs a look at the clock.
    static void beat() {
        ScopedPulse* pulse = innermost();
        if (pulse != nullptr && Clock::now() >= pulse->due_) {
            pulse->due_ = Clock::now() + interval;
            detail::require<Cancelled>(pulse->go_on_(), "the work was cancelled");
        }
    }

private:
    using Clock = std::chrono::steady_clock;
    static constexpr std::chrono::milliseconds interval{100};

    static ScopedPulse*& innermost() {
        thread_local ScopedPulse* pulse = nullptr;
        return pulse;
    }

    std::function<bool()> go_on_;
    ScopedPulse* outer_;
    Clock::time_point due_{};
};

}  // namespace hgnn
