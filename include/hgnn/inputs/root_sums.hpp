// The summaries of the rows under one root. The examples that share the root share one pass over
// them, and each window is the difference of two running sums. So the work is the rows plus the
// examples, however many rows a hub has. The sums always start at a root's first row, so an example
// has the same bits whichever others are asked for.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "hgnn/core/parallel.hpp"
#include "hgnn/inputs/window_summaries.hpp"

namespace hgnn::detail {

/// Reads the values of one path's rows.
template <Real Scalar>
class PathReader {
public:
    PathReader(const History<Scalar>& history, const WindowPath& path)
        : values_(path.values),
          ends_(history.vertices(path.end_type)),
          edges_(path.stream.path().empty() ? ends_
                                            : history.edges(path.stream.path().back().edge_type)),
          late_(values_.size()) {
        for (std::size_t n = 0; n < values_.size(); ++n) {
            for (const LateColumn& column : (values_[n].of_edge ? edges_ : ends_).late()) {
                late_[n] = values_[n].feature >= column.first &&
                                   values_[n].feature < column.first + column.width
                               ? &column
                               : late_[n];
            }
        }
    }

    /// Whether it may be known only after its row.
    [[nodiscard]] bool is_late(Index value) const { return late_[value] != nullptr; }

    /// As it was known before `known`, or NaN for a number that is missing. A date becomes its age
    /// at `time`.
    [[nodiscard]] double operator()(Index value, const StreamRow& row, Time known,
                                    Time time) const {
        const PathValue& own = values_[value];
        const Vertex place = own.of_edge ? row.edge : row.end;
        const RowValues<Scalar>& rows = own.of_edge ? edges_ : ends_;
        if (const LateColumn* late = late_[value];
            late != nullptr && rows.known(*late, place) >= known) {
            const bool mark = late->marks_missing && own.feature + 1 == late->first + late->width;
            return own.kind != PathValue::Kind::category ? std::nan("") : (mark ? 1 : 0);
        }
        const Scalar* features = rows.features(place);
        if (own.missing_mark >= 0 && features[own.missing_mark] != 0) {
            return std::nan("");
        }
        return own.kind == PathValue::Kind::date
                   ? (std::isfinite(time) ? (time - own.mean) / own.deviation : 0) -
                         features[own.feature]
                   : features[own.feature];
    }

private:
    const std::vector<PathValue>& values_;
    const RowValues<Scalar>& ends_;
    const RowValues<Scalar>& edges_;
    std::vector<const LateColumn*> late_;
};

inline double signed_log(double value) { return std::copysign(std::log1p(std::abs(value)), value); }

/// The logarithm of the time from a row to `now`.
inline double log_age(Time row, Time now, const HistoryScale& scale) {
    const double units = std::isfinite(row) ? std::clamp((now - dated(row)) / scale.unit, 0.0,
                                                         WindowSummary::oldest - 1)
                                            : WindowSummary::oldest;
    return std::log1p(WindowSummary::steps_in_unit * units);
}

/// The arrays of RootSums. A thread keeps small ones for its next use, since one forecast would
/// spend much of its time on allocating them.
struct RootArrays {
    using Range = std::pair<Index, Index>;
    enum class Term : std::uint8_t { value, present, square, amount, least, most };

    struct Plan {
        Index window;
        Index series;
        Index present;
        Index squares;
    };

    static RootArrays& spare() {
        thread_local RootArrays own;
        return own;
    }

    std::vector<std::tuple<double, double, Index>> windows;
    std::vector<std::pair<Index, Term>> series;
    std::vector<double> start;
    std::vector<Plan> plans;  ///< by summary

    std::vector<StreamRow> rows;
    std::vector<Index> starts;     ///< of the occasions
    std::vector<Index> occasions;  ///< among the first so many rows
    std::vector<Range> ranges;     ///< by example and window
    std::vector<Index> slots;      ///< where `sums` has those of the first so many rows
    std::vector<double> running;
    std::vector<double> sums;
    std::vector<Vertex> next;
    std::vector<Vertex> seen_at;
};

/// The rows of one root at a time. It is for one thread.
template <Real Scalar>
class RootSums {
public:
    RootSums(const History<Scalar>& history, const WindowPath& path, const HistoryScale& scale,
             bool dates)
        : history_(history),
          path_(path),
          scale_(scale),
          reader_(history, path),
          by_day_(dates && scale.unit >= 4 * seconds_in_day) {
        own_.windows.clear();
        own_.series.clear();
        own_.start.clear();
        own_.plans.clear();
        for (const WindowSummary& summary : path.summaries) {
            const auto place = [](auto& all, const auto& own) {
                const auto found = std::ranges::find(all, own);
                return found != all.end() ? found - all.begin()
                                          : (all.push_back(own), std::ssize(all) - 1);
            };
            const auto series = [&](Term term) {
                return summary.value < 0 ? -1 : place(own_.series, std::pair(summary.value, term));
            };
            const Kind kind = summary.kind;
            const bool averages = kind == Kind::mean || kind == Kind::deviation;
            const bool gaps = averages && (path.values[summary.value].missing_mark >= 0 ||
                                           reader_.is_late(summary.value));
            own_.plans.push_back(
                {place(own_.windows, std::tuple(summary.span, summary.gap, summary.occasions)),
                 series(kind == Kind::sum
                            ? Term::amount
                            : (kind == Kind::minimum
                                   ? Term::least
                                   : (kind == Kind::maximum ? Term::most : Term::value))),
                 gaps ? series(Term::present) : -1,
                 kind == Kind::deviation ? series(Term::square) : -1});
            counts_ends_ = counts_ends_ || kind == Kind::distinct;
        }
        std::ranges::transform(own_.series, std::back_inserter(own_.start), [](auto own) {
            return own.second == Term::least ? never : (own.second == Term::most ? always : 0);
        });
    }

    RootSums(const RootSums&) = delete;
    RootSums& operator=(const RootSums&) = delete;
    ~RootSums() {
        if (constexpr std::size_t small = 4096;
            own_.rows.capacity() + own_.ranges.capacity() < small) {
            RootArrays::spare() = std::move(own_);
        }
    }

    /// `now` has the time as of which each example sees the rows, and write(n, summary, value)
    /// takes the results. A root of -1 has no rows.
    void summarise(Vertex root, std::span<const Time> now, const auto& write) {
        own_.rows.clear();
        if (root >= 0) {
            path_.stream.list(history_, root, std::ranges::max(now), own_.rows);
        }
        find_occasions();
        own_.ranges.clear();
        for (const Time time : now) {
            add_ranges(time);
        }
        add_up();
        if (counts_ends_) {
            find_repeats();
        }
        for (std::size_t n = 0; n < now.size(); ++n) {
            for (std::size_t at = 0; at < own_.plans.size(); ++at) {
                write(
                    n, at,
                    value_of(path_.summaries[at], own_.plans[at],
                             own_.ranges[n * own_.windows.size() + own_.plans[at].window], now[n]));
            }
        }
    }

private:
    using Kind = WindowSummary::Kind;
    using Range = RootArrays::Range;
    using Term = RootArrays::Term;
    using Plan = RootArrays::Plan;

    void find_occasions() {
        own_.starts.clear();
        own_.occasions.assign(1, 0);
        Time last = never;
        for (const StreamRow& row : own_.rows) {
            const Time own = by_day_ ? std::floor(dated(row.time) / seconds_in_day) : row.time;
            if (std::exchange(last, own) != own) {
                own_.starts.push_back(std::ssize(own_.occasions) - 1);
            }
            own_.occasions.push_back(std::ssize(own_.starts));
        }
    }

    void add_ranges(Time now) {
        const auto before = [&](Time time) {
            return std::ranges::lower_bound(own_.rows, time, {}, &StreamRow::time) -
                   own_.rows.begin();
        };
        const Index end = before(now);
        for (const auto& [span, gap, occasions] : own_.windows) {
            if (occasions > 0) {
                own_.ranges.emplace_back(own_.occasions[end] > occasions
                                             ? own_.starts[own_.occasions[end] - occasions]
                                             : 0,
                                         end);
            } else {
                own_.ranges.emplace_back(
                    span == WindowSummary::forever ? 0 : before(now - span * scale_.unit),
                    gap > 0 ? before(now - gap * scale_.unit) : end);
            }
        }
    }

    /// Keeps the running sums at the ends of the ranges.
    void add_up() {
        own_.slots.assign(own_.rows.size() + 1, -1);
        for (const auto& [first, last] : own_.ranges) {
            own_.slots[first] = own_.slots[last] = 0;
        }
        own_.sums.clear();
        own_.running = own_.start;
        for (std::size_t n = 0; n <= own_.rows.size() && !own_.series.empty(); ++n) {
            if (own_.slots[n] == 0) {
                own_.slots[n] = std::ssize(own_.sums);
                own_.sums.insert(own_.sums.end(), own_.running.begin(), own_.running.end());
            }
            if (n < own_.rows.size()) {
                add_row(own_.rows[n]);
            }
        }
    }

    void add_row(const StreamRow& row) {
        const Time known = std::nextafter(row.time, never);
        for (std::size_t at = 0; at < own_.series.size(); ++at) {
            const auto [value, term] = own_.series[at];
            const double x = reader_(value, row, known, row.time);
            double& sum = own_.running[at];
            if (std::isnan(x)) {
                continue;
            }
            if (term <= Term::square) {
                sum += term == Term::value ? x : (term == Term::present ? 1 : x * x);
            } else if (const PathValue& own = path_.values[value]; term == Term::amount) {
                const double scaled = own.mean + own.deviation * x;
                sum += own.log ? std::copysign(std::expm1(std::abs(scaled)), scaled) : scaled;
            } else {
                sum = term == Term::least ? std::min(sum, x) : std::max(sum, x);
            }
        }
    }

    /// For each row, the next with its end.
    void find_repeats() {
        // A hash table of rows, by their ends, so that the work does not depend on the type's size.
        const std::size_t last = std::bit_ceil(2 * own_.rows.size() + 1) - 1;
        own_.seen_at.assign(last + 1, absent);
        own_.next.resize(own_.rows.size());
        for (auto n = static_cast<Vertex>(own_.rows.size()); n-- > 0;) {
            std::size_t at = (own_.rows[n].end * 0x9E3779B97F4A7C15ULL >> 32U) & last;
            while (own_.seen_at[at] != absent &&
                   own_.rows[own_.seen_at[at]].end != own_.rows[n].end) {
                at = (at + 1) & last;
            }
            own_.next[n] = std::exchange(own_.seen_at[at], n);
        }
    }

    [[nodiscard]] double total(Index series, Range range) const {
        return own_.sums[own_.slots[range.second] + series] -
               own_.sums[own_.slots[range.first] + series];
    }

    /// A cell that was filled in later is known to some examples only, so each reads the latest
    /// rows for itself.
    [[nodiscard]] double late_mean(Index value, Range range, Time now) const {
        constexpr Index most = 256;
        double sum = 0;
        double count = 0;
        for (Index n = std::max(range.first, range.second - most); n < range.second; ++n) {
            if (const double x = reader_(value, own_.rows[n], now, own_.rows[n].time);
                !std::isnan(x)) {
                sum += x;
                ++count;
            }
        }
        return sum / std::max(count, 1.0);
    }

    [[nodiscard]] double value_of(const WindowSummary& summary, const Plan& plan, Range range,
                                  Time now) const {
        const auto [first, last] = range;
        const auto tally = [&](auto whole) {
            const double seen =
                std::clamp((now - scale_.start) / scale_.unit, 1.0, std::max(summary.span, 1.0));
            return signed_log(static_cast<double>(whole) *
                              (summary.is_rate() ? WindowSummary::units_in_rate / seen : 1));
        };
        const auto count = [&] {
            return std::max(plan.present >= 0 ? total(plan.present, range)
                                              : static_cast<double>(range.second - range.first),
                            1.0);
        };
        switch (summary.kind) {
            case Kind::count:
                return tally(last - first);
            case Kind::occasions:
                return tally(first < last ? own_.occasions[last] - own_.occasions[first + 1] + 1
                                          : 0);
            case Kind::distinct:
                return tally(std::count_if(own_.next.begin() + first, own_.next.begin() + last,
                                           [&](Vertex next) { return next >= range.second; }));
            case Kind::sum:
                return tally(total(plan.series, range));
            case Kind::since:
                return log_age(own_.occasions[last] < std::max<Index>(summary.occasions, 1)
                                   ? never
                                   : own_.rows[summary.occasions == 1 ? last - 1 : first].time,
                               now, scale_);
            case Kind::since_linear:
                return last > 0
                           ? std::min((now - dated(own_.rows[last - 1].time)) / scale_.unit, 4.0)
                           : 4;
            case Kind::mean:
                return reader_.is_late(summary.value) ? late_mean(summary.value, range, now)
                                                      : total(plan.series, range) / count();
            case Kind::deviation: {
                const double mean = total(plan.series, range) / count();
                return std::sqrt(std::max(total(plan.squares, range) / count() - mean * mean, 0.0));
            }
            default:
                return std::isfinite(own_.sums[own_.slots[last] + plan.series])
                           ? own_.sums[own_.slots[last] + plan.series]
                           : 0;
        }
    }

    static constexpr Vertex absent = std::numeric_limits<Vertex>::max();

    const History<Scalar>& history_;
    const WindowPath& path_;
    const HistoryScale& scale_;
    PathReader<Scalar> reader_;
    bool by_day_;
    bool counts_ends_ = false;
    RootArrays own_ = std::move(RootArrays::spare());
};

}  // namespace hgnn::detail
