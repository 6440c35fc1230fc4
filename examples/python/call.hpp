// One call into the library, as Python expects it: other threads go on meanwhile, Ctrl-C stops it,
// and it shows its progress.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <concepts>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <utility>

#include "hgnn/core/parallel.hpp"
#include "support/progress_display.hpp"

namespace python {

namespace nb = nanobind;

struct Call {
    std::optional<int> threads;
    nb::object write;  ///< takes the text of the progress bar; None shows nothing
    bool terminal = false;
};

/// Keeps an exception that Python raised in the middle of the work, until the work has stopped.
class Interruption {
public:
    /// Runs Python code, from a thread that does not hold the interpreter.
    void attempt(const std::invocable auto& code) {
        const nb::gil_scoped_acquire held;
        try {
            code();
        } catch (const nb::python_error&) {
            error_ = std::current_exception();
            since_.emplace();
        }
    }

    [[nodiscard]] bool happened() const { return since_.has_value(); }
    [[nodiscard]] double seconds() const { return since_ ? since_->seconds() : 0; }

    void rethrow() const {
        if (error_) {
            std::rethrow_exception(error_);
        }
    }

private:
    std::exception_ptr error_;
    std::optional<examples::Stopwatch> since_;
};

/// The interpreter kills a daemon thread that asks for it while it shuts down, which C++ cannot
/// survive. So before that, the threads that are in a call stop for good.
class Exit {
public:
    /// Counts a call for as long as it lives.
    Exit() {
        if (shared().process.exchange(getpid()) != getpid()) {
            shared().calls = 0;  // those of the parent did not come along
        }
        ++shared().calls;
    }
    Exit(const Exit&) = delete;
    Exit& operator=(const Exit&) = delete;
    ~Exit() { --shared().calls; }

    /// For a thread in a call that does not hold the interpreter.
    static void stop_if_begun() {
        if (const auto ending = shared().ending.load();
            ending != std::thread::id() && ending != std::this_thread::get_id()) {
            --shared().calls;
            for (;;) {
                pause();
            }
        }
    }

    static void begin() {
        shared().ending = std::this_thread::get_id();
        const nb::gil_scoped_release others_go_on;
        while (shared().calls > 0 && shared().process == getpid()) {
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
    }

private:
    struct Shared {
        std::atomic<pid_t> process{};
        std::atomic<int> calls{};
        std::atomic<std::thread::id> ending{};
    };

    static Shared& shared() {
        static Shared all;
        return all;
    }
};

/// Returns work(progress), which must not touch Python objects without taking the interpreter.
template <std::invocable<hgnn::ProgressCallback> Work>
auto released(const Call& call, const char* stage, const Work& work) {
    const Exit counted;
    Interruption interruption;
    const auto write = [&, shown = !call.write.is_none()](const std::string& text) {
        if (shown) {
            interruption.attempt([&] { call.write(text); });
        }
    };
    const auto watched = [&] {
        const nb::gil_scoped_release others_go_on;
        Exit::stop_if_begun();
        const std::shared_ptr<void> at_the_end(nullptr, [](void*) { Exit::stop_if_begun(); });
        const hgnn::ScopedThreads threads(call.threads.value_or(hgnn::thread_count()));
        examples::ProgressDisplay display(stage, {write, call.terminal});
        const hgnn::ScopedPulse pulse([&] {
            Exit::stop_if_begun();
            display.show_life();
            interruption.attempt([] {
                if (PyErr_CheckSignals() != 0) {
                    throw nb::python_error();
                }
            });
            return interruption.seconds() < examples::seconds_to_end_an_epoch;
        });
        return work([&](const hgnn::Progress& progress) {
            display.show(progress);
            return !interruption.happened();
        });
    };
    try {
        auto result = watched();
        interruption.rethrow();
        return result;
    } catch (const hgnn::Error&) {
        interruption.rethrow();
        throw;
    }
}

}  // namespace python
