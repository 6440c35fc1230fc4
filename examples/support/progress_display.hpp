// Shows progress on standard error: a bar with the time left on a terminal, plain lines elsewhere.
#pragma once

#include <unistd.h>

#include <chrono>
#include <cmath>
#include <iostream>
#include <string>
#include <utility>

#include "hgnn/core/progress.hpp"

namespace examples {

/// Such as "45s", "3m 20s" or "1h 5m".
inline std::string format_duration(double seconds) {
    const long whole = std::lround(seconds);
    if (whole >= 3600) {
        return std::to_string(whole / 3600) + "h " + std::to_string(whole / 60 % 60) + "m";
    }
    return (whole >= 60 ? std::to_string(whole / 60) + "m " : "") + std::to_string(whole % 60) +
           "s";
}

class Stopwatch {
public:
    [[nodiscard]] double seconds() const {
        return std::chrono::duration<double>(Clock::now() - start_).count();
    }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
};

class ProgressDisplay {
public:
    /// `first_stage` names what comes before the first report.
    explicit ProgressDisplay(std::string first_stage = "preparing")
        : last_report_(std::move(first_stage)) {}
    ProgressDisplay(const ProgressDisplay&) = delete;
    ProgressDisplay& operator=(const ProgressDisplay&) = delete;
    ~ProgressDisplay() { end_line(); }

    void show(const hgnn::Progress& progress) {
        const bool new_stage = progress.stage != stage_;
        if (new_stage) {
            end_line();
            stage_ = progress.stage;
            stage_time_ = {};
            first_done_ = progress.done;
        }
        since_heard_ = {};
        const bool finished = progress.done >= progress.total;
        if (!new_stage && !finished && !due()) {
            return;
        }
        std::string text = std::to_string(progress.done) + "/" + std::to_string(progress.total);
        if (!finished && progress.done > first_done_) {
            const double left = stage_time_.seconds() *
                                static_cast<double>(progress.total - progress.done) /
                                static_cast<double>(progress.done - first_done_);
            text += ", " + format_duration(left) + " left";
        }
        text += progress.note.empty() ? "" : ", " + progress.note;
        if (terminal_) {
            constexpr hgnn::Index width = 12;
            const hgnn::Index filled = finished ? width : width * progress.done / progress.total;
            text = '[' + std::string(filled, '#') + std::string(width - filled, '.') + "] " + text;
        }
        print(last_report_ = stage_ + ' ' + text);
    }

    /// For a ScopedPulse: shows that work goes on when it has not reported for a while.
    void show_life() {
        if (since_heard_.seconds() >= (terminal_ ? 1 : 5) && due()) {
            print(last_report_ + ", " + format_duration(stage_time_.seconds()) + " so far");
        }
    }

    [[nodiscard]] hgnn::ProgressCallback callback() {
        return [this](const hgnn::Progress& progress) {
            show(progress);
            return true;
        };
    }

    /// Call this before printing anything else.
    void end_line() {
        if (line_open_) {
            std::cerr << '\n';
        }
        line_open_ = false;
    }

private:
    [[nodiscard]] bool due() const { return since_shown_.seconds() >= (terminal_ ? 0.1 : 5); }

    void print(const std::string& text) {
        since_shown_ = {};
        std::cerr << (terminal_ ? "\r" : "") << text << (terminal_ ? "\033[K" : "\n") << std::flush;
        line_open_ = terminal_;
    }

    std::string last_report_;
    bool terminal_ = isatty(STDERR_FILENO) != 0;
    bool line_open_ = false;
    std::string stage_;
    hgnn::Index first_done_ = 0;
    Stopwatch stage_time_;
    Stopwatch since_shown_;
    Stopwatch since_heard_;
};

}  // namespace examples
