// Computes the window model's summaries, a path at a time.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/core/parallel.hpp"
#include "hgnn/inputs/root_sums.hpp"
#include "hgnn/inputs/window_summaries.hpp"

namespace hgnn::detail {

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
            fill<Scalar>(history, path, examples, 0,
                         out.middleCols(first, std::ssize(path.summaries)));
            first += std::ssize(path.summaries);
        }
        return out;
    }

    /// The columns of one path. RowStream::root says what `steps_taken` means.
    template <Real Scalar>
    void fill(const History<Scalar>& history, const WindowPath& path,
              std::span<const Example> examples, Index steps_taken,
              const MatrixRef<Scalar>& out) const {
        path.stream.fans_out() ? fill_sums(history, path, examples, steps_taken, out)
                               : fill_single(history, path, examples, out);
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
                   std::span<const Example> examples, Index steps_taken,
                   MatrixRef<Scalar> out) const {
        std::vector<std::pair<Vertex, Vertex>> by_root(examples.size());
        parallel_rows(out.rows(), 64, [&](Index n) {
            by_root[n] = {path.stream.root(history, examples[n], steps_taken).end,
                          static_cast<Vertex>(n)};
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
