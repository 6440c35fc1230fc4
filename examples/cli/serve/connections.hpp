// A thread for each connection, up to a limit.
#pragma once

#include <httplib.h>

#include <atomic>
#include <cstddef>
#include <functional>
#include <type_traits>
#include <utility>

namespace cli {

class Connections final : public httplib::TaskQueue {
public:
    using Taken = decltype(std::declval<httplib::TaskQueue>().enqueue({}));  // void before 0.14.3

    /// Refers to the count of those that are open.
    Connections(int most, std::atomic<int>& open)
        : most_(most), open_(open), pool_(static_cast<std::size_t>(most + spare)) {}

    /// Whether this thread's connection came when there were enough, and is only to be told so.
    static bool& is_surplus() {
        thread_local bool surplus = false;
        return surplus;
    }

    Taken enqueue(std::function<void()> serve) override {
        if (!std::is_void_v<Taken> && surplus_ >= spare && open_ >= most_) {
            return static_cast<Taken>(false);  // which closes it
        }
        std::atomic<int>& count = open_ < most_ ? open_ : surplus_;
        ++count;
        return pool_.enqueue([this, &count, own = std::move(serve)] {
            is_surplus() = &count == &surplus_;
            own();
            --count;
        });
    }

    void shutdown() override { pool_.shutdown(); }

private:
    static constexpr int spare = 16;

    int most_;
    std::atomic<int>& open_;
    std::atomic<int> surplus_ = 0;
    httplib::ThreadPool pool_;
};

}  // namespace cli
