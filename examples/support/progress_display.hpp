// Shows progress: a bar with the time left on a terminal, plain lines elsewhere.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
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

/// The end of an epoch saves the most, so a request to stop waits this long for one.
inline constexpr double seconds_to_end_an_epoch = 0.3;

/// Where progress is shown.
struct Screen {
    std::function<void(const std::string&)> write = [](const std::string& text) {
        std::cerr << text << std::flush;
    };
    bool terminal = isatty(STDERR_FILENO) != 0;  ///< a line can be written over
};

class ProgressDisplay {
public:
    /// `first_stage` names what comes before the first report.
    explicit ProgressDisplay(std::string first_stage = "preparing", Screen screen = {})
        : last_report_(std::move(first_stage)), screen_(std::move(screen)) {}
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
        std::string count = stage_ + ' ';
        if (screen_.terminal) {
            constexpr hgnn::Index width = 12;
            const hgnn::Index filled = finished ? width : width * progress.done / progress.total;
            count += '[' + std::string(filled, '#') + std::string(width - filled, '.') + "] ";
        }
        count += std::to_string(progress.done) + "/" + std::to_string(progress.total);
        const std::string note = progress.note.empty() ? "" : ", " + progress.note;
        last_state_ = count + note;
        if (!new_stage && !finished && !due()) {
            return;
        }
        if (!finished && progress.done > first_done_) {
            const double left = stage_time_.seconds() *
                                static_cast<double>(progress.total - progress.done) /
                                static_cast<double>(progress.done - first_done_);
            count += ", " + format_duration(left) + " left";
        }
        print(last_report_ = count + note);
    }

    /// For a ScopedPulse: shows that work goes on when it has not reported for a while.
    void show_life() {
        if (since_heard_.seconds() >= (screen_.terminal ? 1 : 5) && due()) {
            print(last_report_ + ", " + format_duration(stage_time_.seconds()) + " so far");
        }
    }

    [[nodiscard]] hgnn::ProgressCallback callback() {
        return [this](const hgnn::Progress& progress) {
            show(progress);
            return true;
        };
    }

    /// Call this before printing anything else. A bar is left showing where its stage ended.
    void end_line() {
        if (line_width_ > 0 && !last_state_.empty()) {
            print(std::exchange(last_state_, {}));
        }
        if (std::exchange(line_width_, 0) > 0) {
            screen_.write("\n");
        }
    }

private:
    [[nodiscard]] bool due() const {
        return since_shown_.seconds() >= (screen_.terminal ? 0.1 : 5);
    }

    /// Spaces wipe out a longer line, since notebooks know no escape for that.
    void print(std::string text) {
        since_shown_ = {};
        if (screen_.terminal) {
            text.resize(line_width_ = std::max(line_width_, text.size()), ' ');
        }
        screen_.write(screen_.terminal ? '\r' + text : text + '\n');
    }

    std::string last_report_;
    std::string last_state_;  // the latest report, shown or not, without the time left
    Screen screen_;
    std::size_t line_width_ = 0;
    std::string stage_;
    hgnn::Index first_done_ = 0;
    Stopwatch stage_time_;
    Stopwatch since_shown_;
    Stopwatch since_heard_;
};

}  // namespace examples
