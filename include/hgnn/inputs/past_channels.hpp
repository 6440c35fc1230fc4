// What the path model knows of an example at a time: for each path, a summary of what lies at its
// end, as an analyst would make it.
//
// With x_k the values of the visits, a_k their ages and s_k their shares, the mean at a time scale
// tau has the weights s_k exp(-a_k / tau). The scales are multiples of the path's pace. At tau = 0
// it is the latest value, and at infinity the plain mean.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/aggregate.hpp"
#include "hgnn/core/extremes.hpp"
#include "hgnn/time/visit_values.hpp"

namespace hgnn::detail {

/// Some columns of a path's channel.
struct Summary {
    enum class Kind : std::uint8_t {
        mean,  // of the first `width` values
        minimum,
        maximum,
        any,      // 1 if there is a visit
        count,    // log(1 + the sum of the weights)
        silence,  // log(1 + the age of the latest visit, in paces)
        tenure,   // the same for the earliest one
    };

    Kind kind;
    double scale;  // tau, for a mean or a count
    Index first;   // among the columns of all channels
    Index width;
};

class PastChannel {
public:
    using Kind = Summary::Kind;

    /// Its columns start at `first`.
    PastChannel(const HistoryShape& shape, const RelationPath& path, Index first)
        : walk_(shape, path), values_(shape, walk_), first_(first), end_(first) {
        constexpr std::array paces = {3.0, 12.0, 48.0};
        const double pace = walk_.pace();
        add(Kind::mean, forever, values_.width());
        add(Kind::any, 0, path.empty() ? 0 : 1);
        add(Kind::silence, 0, pace > 0 ? 1 : 0);
        if (!walk_.fans_out()) {
            return;
        }
        add(Kind::count, forever, 1);
        add(Kind::minimum, 0, values_.numbers());
        add(Kind::maximum, 0, values_.numbers());
        if (pace > 0) {
            add(Kind::tenure, 0, 1);
            add(Kind::mean, 0, values_.numbers());
            for (const double factor : paces) {
                add(Kind::mean, factor * pace,
                    factor == paces[1] ? values_.width() : values_.numbers());
                add(Kind::count, factor * pace, 1);
            }
        }
    }

    [[nodiscard]] const PastWalk& walk() const { return walk_; }
    [[nodiscard]] const VisitValues& values() const { return values_; }
    [[nodiscard]] const std::vector<Summary>& summaries() const { return summaries_; }
    [[nodiscard]] Index first() const { return first_; }
    [[nodiscard]] Index width() const { return end_ - first_; }

    /// Fills its columns of `out`, which has a row for each example.
    template <Real Scalar>
    void compute(const History<Scalar>& history, std::span<const Example> examples,
                 MatrixRef<Scalar> out) const {
        Visits<Scalar> found = visit(history, examples);
        const auto offsets = std::span<const Index>(found.rows.offsets);
        for (const Summary& summary : summaries_) {
            auto columns = out.middleCols(summary.first, summary.width);
            const ConstMatrixRef<Scalar> values =
                found.values.leftCols(std::min(summary.width, values_.width()));
            if (summary.kind == Kind::mean) {
                aggregate(weighted(found, summary.scale), ScaledRows<Scalar>{values},
                          RowSum<Scalar>(columns));
            } else if (summary.kind == Kind::minimum || summary.kind == Kind::maximum) {
                aggregate(
                    Relation<Weighted<Scalar>>(found.rows),
                    [&](Index /*example*/, Index visit, Scalar /*entry*/) {
                        return values.row(visit);
                    },
                    RowExtreme<Scalar>(columns, summary.kind == Kind::minimum ? Extreme::minimum
                                                                              : Extreme::maximum));
            } else {
                for (Index n = 0; n < out.rows(); ++n) {
                    const auto own =
                        std::span(found.all).subspan(offsets[n], offsets[n + 1] - offsets[n]);
                    columns(n, 0) =
                        static_cast<Scalar>(own.empty() ? 0
                                                        : tally(summary, own, found.counts[n],
                                                                history.as_of(examples[n].time)));
                }
            }
        }
    }

private:
    static constexpr double forever = std::numeric_limits<double>::infinity();

    template <Real Scalar>
    struct Visits {
        std::vector<Visit> all;
        std::vector<double> counts;
        Csr<Weighted<Scalar>, Vertex> rows;  // from the examples to their own visits
        Matrix<Scalar> values;
    };

    void add(Kind kind, double scale, Index width) {
        if (width > 0) {
            summaries_.push_back({kind, scale, end_, width});
            end_ += width;
        }
    }

    template <Real Scalar>
    [[nodiscard]] Visits<Scalar> visit(const History<Scalar>& history,
                                       std::span<const Example> examples) const {
        Visits<Scalar> found{{}, {}, {std::ssize(examples), 0}, {}};
        PastWalk walk = walk_;
        std::vector<Index>& offsets = found.rows.offsets;
        for (const Example& example : examples) {
            found.counts.push_back(walk.walk(history, example, found.all));
            offsets[found.counts.size()] = std::ssize(found.all);
        }
        found.rows.truncate(found.rows.cols = std::ssize(found.all));
        for (Index at = 0; at < found.rows.cols; ++at) {
            found.rows.set(at, at, 1);
        }
        found.values.resize(found.rows.cols, values_.width());
        for (std::size_t n = 0; n < examples.size(); ++n) {
            const Index count = offsets[n + 1] - offsets[n];
            values_.gather<Scalar>(history, std::span(found.all).subspan(offsets[n], count),
                                   examples[n].time, found.values.middleRows(offsets[n], count));
        }
        return found;
    }

    /// s exp(-a / tau), with the age a counted back from `time`.
    static double weight(const Visit& visit, Time time, double scale) {
        constexpr double negligible =
            30;  // and past it the sums would be of slow, subnormal numbers
        if (scale == forever || visit.time == time) {
            return visit.share;
        }
        return time - visit.time < negligible * scale
                   ? visit.share * std::exp((visit.time - time) / scale)
                   : 0;
    }

    template <Real Scalar>
    static Relation<Weighted<Scalar>> weighted(const Visits<Scalar>& found, double scale) {
        Csr<Weighted<Scalar>, Vertex> rows = found.rows;
        for (std::size_t n = 0; n + 1 < rows.offsets.size(); ++n) {
            Time latest = always;
            double total = 0;
            for (Index at = rows.offsets[n]; at < rows.offsets[n + 1]; ++at) {
                latest = std::max(latest, found.all[at].time);
            }
            for (Index at = rows.offsets[n]; at < rows.offsets[n + 1]; ++at) {
                total += rows.values[at] =
                    static_cast<Scalar>(weight(found.all[at], latest, scale));
            }
            for (Index at = rows.offsets[n]; at < rows.offsets[n + 1]; ++at) {
                rows.values[at] = static_cast<Scalar>(rows.values[at] / total);
            }
        }
        return Relation<Weighted<Scalar>>(std::move(rows));
    }

    [[nodiscard]] double tally(const Summary& summary, std::span<const Visit> visits, double count,
                               Time time) const {
        if (summary.kind == Kind::any) {
            return 1;
        }
        if (summary.kind == Kind::count) {
            double sum = 0;
            for (const Visit& visit : visits) {
                sum += weight(visit, time, summary.scale);
            }
            return std::log1p(summary.scale == forever ? count : sum);
        }
        Time latest = always;
        Time earliest = never;
        for (const Visit& visit : visits) {
            latest = std::max(latest, visit.time);
            earliest = visit.time != always ? std::min(earliest, visit.time) : earliest;
        }
        return latest == always
                   ? 0
                   : std::log1p((time - (summary.kind == Kind::silence ? latest : earliest)) /
                                walk_.pace());
    }

    PastWalk walk_;
    VisitValues values_;
    std::vector<Summary> summaries_;
    Index first_;
    Index end_;
};

/// The example's own features, and then a channel for each path. So those of a shape's lower orders
/// are the first columns.
class PastChannels {
public:
    explicit PastChannels(const HistoryShape& shape) : channels_{PastChannel(shape, {}, 0)} {
        for (Index n = 0; n < shape.paths.size(); ++n) {
            channels_.emplace_back(shape, shape.paths[n], width());
        }
    }

    [[nodiscard]] const std::vector<PastChannel>& all() const { return channels_; }
    [[nodiscard]] Index width() const {
        return channels_.back().first() + channels_.back().width();
    }

    /// Examples x width(). A row has the same bits whichever other examples there are.
    template <Real Scalar>
    [[nodiscard]] Matrix<Scalar> compute(const History<Scalar>& history,
                                         std::span<const Example> examples) const {
        constexpr Index at_once = 32;  // whose visits' values fit the cache
        Matrix<Scalar> out(std::ssize(examples), width());
        parallel_blocks(out.rows(), at_once, [&](Index first, Index count) {
            for (const PastChannel& channel : channels_) {
                channel.compute<Scalar>(history, examples.subspan(first, count),
                                        out.middleRows(first, count));
            }
        });
        return out;
    }

private:
    std::vector<PastChannel> channels_;
};

}  // namespace hgnn::detail
