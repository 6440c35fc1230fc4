// The threads that help one calling thread with its tasks.
//
// An OpenMP region ends only when every thread has come to it, and those that wait spin. When other
// programs want the processors too, each short region then costs a time slice. Here the caller
// waits only for helpers that have begun, and a thread that waits gives its processor away.
#pragma once

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <concepts>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

namespace hgnn::detail {

class Crew {
public:
    /// Each helper calls start(its number) first.
    explicit Crew(void (*start)(int)) : start_(start) {}
    Crew(const Crew&) = delete;
    Crew& operator=(const Crew&) = delete;
    ~Crew() {
        dismissed_ = true;
        announce();
        for (std::thread& helper : helpers_) {
            helper.join();
        }
    }

    /// Calls work(0), and meanwhile work(n) for those n from 1 to threads - 1 whose helper is there
    /// in time. So work(0) must be able to do everything. It must not throw.
    template <std::invocable<int> Work>
    void run(int threads, const Work& work) {
        while (std::ssize(helpers_) + 1 < threads) {
            helpers_.emplace_back([this, n = static_cast<int>(helpers_.size()) + 1] { help(n); });
        }
        job_ = {&work, [](const void* own, int n) { (*static_cast<const Work*>(own))(n); },
                threads};
        door_ = open;
        announce();
        work(0);
        for (unsigned inside = door_ -= open; inside != 0; inside = door_) {
            wait_for_change(door_, inside);
        }
    }

private:
    static constexpr unsigned open = 1U << 31U;

    struct Job {
        const void* work = nullptr;
        void (*call)(const void*, int) = nullptr;
        int threads = 0;
    };

    /// Waking a sleeper can take longer than a task, so it stays awake for a while.
    static void wait_for_change(const std::atomic<unsigned>& value, unsigned old) {
        using Clock = std::chrono::steady_clock;
        const auto until = Clock::now() + std::chrono::milliseconds(1);
        while (value == old && Clock::now() < until) {
            std::this_thread::yield();
        }
        value.wait(old);
    }

    void announce() {
        ++jobs_;
        jobs_.notify_all();
    }

    void help(int number) {
        start_(number);
        for (unsigned seen = jobs_; !dismissed_; seen = jobs_) {
            unsigned door = door_;
            while (door >= open && !door_.compare_exchange_weak(door, door + 1)) {
            }
            if (door >= open) {
                if (number < job_.threads) {
                    job_.call(job_.work, number);
                }
                if (--door_ == 0) {
                    door_.notify_one();
                }
            }
            wait_for_change(jobs_, seen);
        }
    }

    void (*start_)(int);
    std::vector<std::thread> helpers_;
    Job job_;
    std::atomic<unsigned> jobs_ = 0;
    std::atomic<unsigned> door_ =
        0;  // the helpers inside the job, plus `open` while more may enter
    std::atomic<bool> dismissed_ = false;
};

/// The crew of one thread. Its helpers do not come along into a forked child, which therefore
/// leaves it untouched and gets a new one.
class OwnCrew {
public:
    OwnCrew() = default;
    OwnCrew(const OwnCrew&) = delete;
    OwnCrew& operator=(const OwnCrew&) = delete;
    ~OwnCrew() { forget_if_forked(); }

    Crew& get(void (*start)(int)) {
        forget_if_forked();
        if (!crew_) {
            crew_ = std::make_unique<Crew>(start);
        }
        return *crew_;
    }

private:
    void forget_if_forked() {
        if (const pid_t now = getpid(); std::exchange(process_, now) != now) {
            abandoned_ = crew_.release();
        }
    }

    pid_t process_ = 0;
    std::unique_ptr<Crew> crew_;
    Crew* abandoned_ = nullptr;
};

}  // namespace hgnn::detail
