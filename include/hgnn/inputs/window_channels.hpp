// Computes the window model's summaries. The examples that share a root share one pass over its
// rows, and each window is the difference of two running sums. So the work is the rows plus the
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
        for (const WindowSummary& summary : path.summaries) {
            const auto place = [](auto& all, const auto& own) {
                const auto found = std::ranges::find(all, own);
                return found != all.end() ? found - all.begin()
                                          : (all.push_back(own), std::ssize(all) - 1);
            };
            const auto series = [&](Term term) {
                return summary.value < 0 ? -1 : place(series_, std::pair(summary.value, term));
            };
            const Kind kind = summary.kind;
            const bool averages = kind == Kind::mean || kind == Kind::deviation;
            const bool gaps = averages && (path.values[summary.value].missing_mark >= 0 ||
                                           reader_.is_late(summary.value));
            plans_.push_back(
                {place(windows_, std::tuple(summary.span, summary.gap, summary.occasions)),
                 series(kind == Kind::sum
                            ? Term::amount
                            : (kind == Kind::minimum
                                   ? Term::least
                                   : (kind == Kind::maximum ? Term::most : Term::value))),
                 gaps ? series(Term::present) : -1,
                 kind == Kind::deviation ? series(Term::square) : -1});
            counts_ends_ = counts_ends_ || kind == Kind::distinct;
        }
        std::ranges::transform(series_, std::back_inserter(start_), [](auto own) {
            return own.second == Term::least ? never : (own.second == Term::most ? always : 0);
        });
    }

    /// `now` has the time as of which each example sees the rows, and write(n, summary, value)
    /// takes the results. A root of -1 has no rows.
    void summarise(Vertex root, std::span<const Time> now, const auto& write) {
        rows_.clear();
        if (root >= 0) {
            path_.stream.list(history_, root, std::ranges::max(now), rows_);
        }
        find_occasions();
        ranges_.clear();
        for (const Time time : now) {
            add_ranges(time);
        }
        add_up();
        if (counts_ends_) {
            find_repeats();
        }
        for (std::size_t n = 0; n < now.size(); ++n) {
            for (std::size_t at = 0; at < plans_.size(); ++at) {
                write(n, at,
                      value_of(path_.summaries[at], plans_[at],
                               ranges_[n * windows_.size() + plans_[at].window], now[n]));
            }
        }
    }

private:
    using Kind = WindowSummary::Kind;
    using Range = std::pair<Index, Index>;
    enum class Term : std::uint8_t { value, present, square, amount, least, most };

    struct Plan {
        Index window;
        Index series;
        Index present;
        Index squares;
    };

    void find_occasions() {
        starts_.clear();
        occasions_.assign(1, 0);
        Time last = never;
        for (const StreamRow& row : rows_) {
            const Time own = by_day_ ? std::floor(dated(row.time) / seconds_in_day) : row.time;
            if (std::exchange(last, own) != own) {
                starts_.push_back(std::ssize(occasions_) - 1);
            }
            occasions_.push_back(std::ssize(starts_));
        }
    }

    void add_ranges(Time now) {
        const auto before = [&](Time time) {
            return std::ranges::lower_bound(rows_, time, {}, &StreamRow::time) - rows_.begin();
        };
        const Index end = before(now);
        for (const auto& [span, gap, occasions] : windows_) {
            if (occasions > 0) {
                ranges_.emplace_back(
                    occasions_[end] > occasions ? starts_[occasions_[end] - occasions] : 0, end);
            } else {
                ranges_.emplace_back(
                    span == WindowSummary::forever ? 0 : before(now - span * scale_.unit),
                    gap > 0 ? before(now - gap * scale_.unit) : end);
            }
        }
    }

    /// Keeps the running sums at the ends of the ranges.
    void add_up() {
        slots_.assign(rows_.size() + 1, -1);
        for (const auto& [first, last] : ranges_) {
            slots_[first] = slots_[last] = 0;
        }
        sums_.clear();
        running_ = start_;
        for (std::size_t n = 0; n <= rows_.size() && !series_.empty(); ++n) {
            if (slots_[n] == 0) {
                slots_[n] = std::ssize(sums_);
                sums_.insert(sums_.end(), running_.begin(), running_.end());
            }
            if (n < rows_.size()) {
                add_row(rows_[n]);
            }
        }
    }

    void add_row(const StreamRow& row) {
        const Time known = std::nextafter(row.time, never);
        for (std::size_t at = 0; at < series_.size(); ++at) {
            const auto [value, term] = series_[at];
            const double x = reader_(value, row, known, row.time);
            double& sum = running_[at];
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
        const std::size_t last = std::bit_ceil(2 * rows_.size() + 1) - 1;
        seen_at_.assign(last + 1, absent);
        next_.resize(rows_.size());
        for (auto n = static_cast<Vertex>(rows_.size()); n-- > 0;) {
            std::size_t at = (rows_[n].end * 0x9E3779B97F4A7C15ULL >> 32U) & last;
            while (seen_at_[at] != absent && rows_[seen_at_[at]].end != rows_[n].end) {
                at = (at + 1) & last;
            }
            next_[n] = std::exchange(seen_at_[at], n);
        }
    }

    [[nodiscard]] double total(Index series, Range range) const {
        return sums_[slots_[range.second] + series] - sums_[slots_[range.first] + series];
    }

    /// A cell that was filled in later is known to some examples only, so each reads the latest
    /// rows for itself.
    [[nodiscard]] double late_mean(Index value, Range range, Time now) const {
        constexpr Index most = 256;
        double sum = 0;
        double count = 0;
        for (Index n = std::max(range.first, range.second - most); n < range.second; ++n) {
            if (const double x = reader_(value, rows_[n], now, rows_[n].time); !std::isnan(x)) {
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
                return tally(first < last ? occasions_[last] - occasions_[first + 1] + 1 : 0);
            case Kind::distinct:
                return tally(std::count_if(next_.begin() + first, next_.begin() + last,
                                           [&](Vertex next) { return next >= range.second; }));
            case Kind::sum:
                return tally(total(plan.series, range));
            case Kind::since:
                return log_age(occasions_[last] < std::max<Index>(summary.occasions, 1)
                                   ? never
                                   : rows_[summary.occasions == 1 ? last - 1 : first].time,
                               now, scale_);
            case Kind::since_linear:
                return last > 0 ? std::min((now - dated(rows_[last - 1].time)) / scale_.unit, 4.0)
                                : 4;
            case Kind::mean:
                return reader_.is_late(summary.value) ? late_mean(summary.value, range, now)
                                                      : total(plan.series, range) / count();
            case Kind::deviation: {
                const double mean = total(plan.series, range) / count();
                return std::sqrt(std::max(total(plan.squares, range) / count() - mean * mean, 0.0));
            }
            default:
                return std::isfinite(sums_[slots_[last] + plan.series])
                           ? sums_[slots_[last] + plan.series]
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
    std::vector<std::tuple<double, double, Index>> windows_;
    std::vector<std::pair<Index, Term>> series_;
    std::vector<double> start_;
    std::vector<Plan> plans_;  // by summary

    std::vector<StreamRow> rows_;
    std::vector<Index> starts_;     // of the occasions
    std::vector<Index> occasions_;  // among the first so many rows
    std::vector<Range> ranges_;     // by example and window
    std::vector<Index> slots_;      // where `sums_` has those of the first so many rows
    std::vector<double> running_;
    std::vector<double> sums_;
    std::vector<Vertex> next_;
    std::vector<Vertex> seen_at_;
};

class WindowChannels {
public:
    WindowChannels(const HistoryShape& shape, const std::vector<Index>& chosen)
        : paths_(window_paths(shape, chosen)), scale_(shape.scale), dates_(shape.dates) {
        for (const WindowPath& path : paths_) {
            summaries_.insert(summaries_.end(), path.summaries.begin(), path.summaries.end());
        }
        require(chosen.empty() ||
                    (chosen.size() == summaries_.size() && std::ranges::is_sorted(chosen)),
                "the chosen summaries are not among those of the paths");
    }

    [[nodiscard]] const std::vector<WindowPath>& paths() const { return paths_; }
    [[nodiscard]] const std::vector<WindowSummary>& summaries() const { return summaries_; }
    [[nodiscard]] Index width() const { return std::ssize(summaries_); }

    /// Examples x width().
    template <Real Scalar>
    [[nodiscard]] Matrix<Scalar> compute(const History<Scalar>& history,
                                         std::span<const Example> examples) const {
        Matrix<Scalar> out(std::ssize(examples), width());
        for (Index first = 0; const WindowPath& path : paths_) {
            const MatrixRef<Scalar> own = out.middleCols(first, std::ssize(path.summaries));
            path.stream.fans_out() ? fill_sums(history, path, examples, own)
                                   : fill_single(history, path, examples, own);
            first += own.cols();
        }
        return out;
    }

private:
    template <Real Scalar>
    void fill_single(const History<Scalar>& history, const WindowPath& path,
                     std::span<const Example> examples, MatrixRef<Scalar> out) const {
        using Kind = WindowSummary::Kind;
        const PathReader<Scalar> reader(history, path);
        parallel_rows(out.rows(), 8 * out.cols(), [&](Index n) {
            const StreamRow row = path.stream.root(history, examples[n]);
            const Time time = examples[n].time;
            const Time now = history.as_of(time);
            for (Index at = 0; const WindowSummary& summary : path.summaries) {
                double value = row.end >= 0 ? 1 : 0;
                if (summary.kind == Kind::value && row.end >= 0) {
                    value = reader(summary.value, row, now, time);
                } else if (summary.kind == Kind::age || summary.kind == Kind::staleness) {
                    value = log_age(summary.kind == Kind::age ? row.time : std::floor(now), time,
                                    scale_);
                }
                out(n, at++) = static_cast<Scalar>(std::isnan(value) ? 0 : value);
            }
        });
    }

    template <Real Scalar>
    void fill_sums(const History<Scalar>& history, const WindowPath& path,
                   std::span<const Example> examples, MatrixRef<Scalar> out) const {
        std::vector<std::pair<Vertex, Vertex>> by_root(examples.size());
        parallel_rows(out.rows(), 64, [&](Index n) {
            by_root[n] = {path.stream.root(history, examples[n]).end, static_cast<Vertex>(n)};
        });
        std::ranges::sort(by_root);
        std::vector<Time> now(examples.size());
        std::vector<std::size_t> groups;
        for (std::size_t n = 0; n < by_root.size(); ++n) {
            now[n] = history.as_of(examples[by_root[n].second].time);
            groups.insert(groups.end(), n == 0 || by_root[n].first != by_root[n - 1].first ? 1 : 0,
                          n);
        }
        groups.push_back(by_root.size());
        const Index count = std::ssize(groups) - 1;
        parallel_blocks(count, std::max<Index>(count / 32, 8), [&](Index first, Index size) {
            RootSums<Scalar> sums(history, path, scale_, dates_);
            for (Index group = first; group < first + size; ++group) {
                const std::size_t start = groups[group];
                sums.summarise(by_root[start].first,
                               std::span(now).subspan(start, groups[group + 1] - start),
                               [&](std::size_t n, std::size_t at, double value) {
                                   out(by_root[start + n].second, static_cast<Index>(at)) =
                                       static_cast<Scalar>(value);
                               });
            }
        });
    }

    std::vector<WindowPath> paths_;
    std::vector<WindowSummary> summaries_;
    HistoryScale scale_;
    bool dates_;
};

}  // namespace hgnn::detail
