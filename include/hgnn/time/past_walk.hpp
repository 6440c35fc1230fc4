// What an example finds at the end of a path. Every step goes only to what was before the example's
// time, and only to the latest edges, so that a hub costs no more than any other vertex.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/time/history_shape.hpp"

namespace hgnn::detail {

struct Visit {
    Vertex end = 0;
    Vertex edge = -1;    // the row of the features of the path's last edge
    Time time = always;  // of the last step that has one
    double share = 1;    // from the steps before the last that fans out
};

/// The last step of a path that leads to many vertices is its fan. The steps before it only choose
/// where to look, and keep a few vertices each, the later ones with more weight.
class PastWalk {
public:
    static constexpr std::size_t most_on_the_way = 4;

    /// An empty path ends at the example's own vertex. `most` limits the edges of each vertex in
    /// the fan; 0 leaves it to the path.
    PastWalk(const HistoryShape& shape, RelationPath path, std::size_t most = 0)
        : path_(std::move(path)), type_(shape.schema().vertex_type(shape.type)), end_type_(type_) {
        Index fans = 0;
        for (Index n = 0; n < std::ssize(path_); ++n) {
            const StepProfile& profile = shape.profile(path_[n]);
            many_.push_back(profile.many);
            fans += profile.many ? 1 : 0;
            fan_ = profile.many ? n : fan_;
            // Ages are judged by the pace of the fan, or else of the last step with times.
            pace_ =
                profile.pace > 0 && (profile.many || pace_ == 0 || fan_ < 0) ? profile.pace : pace_;
            edge_type_ =
                shape.edge_features[path_[n].edge_type].width > 0 ? path_[n].edge_type : -1;
            end_type_ = shape.schema().to(path_[n]);
        }
        whole_hubs_ = most == 0 && fans == 1;
        most_ = most > 0 ? most : (fans > 1 ? 32 : 1024);
    }

    [[nodiscard]] bool fans_out() const { return fan_ >= 0; }
    [[nodiscard]] double pace() const { return pace_; }  ///< 0 if no step has times
    [[nodiscard]] Index end_type() const { return end_type_; }
    /// The edge type whose features Visit::edge numbers, or -1.
    [[nodiscard]] Index edge_type() const { return edge_type_; }

    /// Appends the example's visits to `visits`. Returns the mean number of edges that the fan has
    /// at a vertex, which counts those too that are not among the latest.
    template <Real Scalar>
    double walk(const History<Scalar>& history, const Example& example,
                std::vector<Visit>& visits) {
        here_.assign(history.sees_own_vertex(type_, example) ? 1 : 0, {example.vertex});
        double count = 0;
        for (Index n = 0; n < std::ssize(path_); ++n) {
            const std::size_t most = n == fan_ ? most_ : (many_[n] ? most_on_the_way : 1);
            if (many_[n]) {
                narrow();
            }
            next_.clear();
            for (const Visit& from : here_) {
                const auto entries =
                    history.before(path_[n], from.end, history.as_of(example.time));
                count += n == fan_ ? from.share * static_cast<double>(entries.size()) : 0;
                double share = from.share;
                for (std::size_t back = 1; back <= std::min(most, entries.size()); ++back) {
                    const auto& entry = entries[entries.size() - back];
                    next_.push_back({entry.end, entry.edge,
                                     entry.time != always ? dated(entry.time) : from.time, share});
                    share /= n < fan_ && entry.time != always ? 2 : 1;
                }
                if (n == fan_ && whole_hubs_ && entries.size() > most) {
                    add_records(history, from, entries.first(entries.size() - most));
                }
            }
            std::swap(here_, next_);
        }
        visits.insert(visits.end(), here_.begin(), here_.end());
        return count;
    }

private:
    /// Of a hub's older edges, visits the first, and those that lead to the least and the most of
    /// each feature. They have no share, so they count only for such extremes.
    template <Real Scalar>
    void add_records(const History<Scalar>& history, const Visit& hub,
                     std::span<const typename History<Scalar>::Entry> older) {
        std::set<Index> places;
        for (const std::vector<Index>& series :
             history.records({path_.begin() + fan_, path_.end()}, hub.end,
                             [&] { return find_records(history, hub.end); })) {
            if (const auto later = std::ranges::lower_bound(series, std::ssize(older));
                later != series.begin()) {
                places.insert(*std::prev(later));
            }
        }
        for (const Index place : places) {
            const auto& entry = older[place];
            next_.push_back(
                {entry.end, entry.edge, entry.time != always ? dated(entry.time) : hub.time, 0});
        }
    }

    /// Each edge is followed to the path's end as of its own time, so no later row changes a
    /// record.
    template <Real Scalar>
    [[nodiscard]] typename History<Scalar>::Records find_records(const History<Scalar>& history,
                                                                 Vertex hub) const {
        const RowValues<Scalar>& ends = history.vertices(end_type_);
        const Index of_edges = edge_type_ >= 0 ? history.edges(edge_type_).width() : 0;
        std::vector<Scalar> values(ends.width() + of_edges);
        std::vector<Scalar> best(2 * values.size(), -std::numeric_limits<Scalar>::infinity());
        typename History<Scalar>::Records records(best.size());
        records.push_back({0});

        const auto entries = history.before(path_[fan_], hub, never);
        for (Index place = 0; place < std::ssize(entries); ++place) {
            const Time time = entries[place].time != always
                                  ? std::nextafter(entries[place].time, never)
                                  : std::numeric_limits<Time>::lowest();
            auto last = entries.subspan(place, 1);
            for (Index n = fan_ + 1; n < std::ssize(path_) && !last.empty(); ++n) {
                last = history.before(path_[n], last.back().end, time);
            }
            if (last.empty()) {
                continue;
            }
            ends.copy_known(last.back().end, time, values.data());
            if (of_edges > 0) {
                history.edges(edge_type_).copy_known(last.back().edge, time, &values[ends.width()]);
            }
            for (std::size_t series = 0; series < best.size(); ++series) {
                if (const Scalar value = series % 2 == 0 ? values[series / 2] : -values[series / 2];
                    value > best[series]) {
                    best[series] = value;
                    records[series].push_back(place);
                }
            }
        }
        return records;
    }

    /// Merges the visits of one vertex, keeps the heaviest, and makes their shares add up to 1.
    void narrow() {
        next_.clear();
        for (const Visit& visit : here_) {
            if (const auto same = std::ranges::find(next_, visit.end, &Visit::end);
                same != next_.end()) {
                same->share += visit.share;
            } else {
                next_.push_back(visit);
            }
        }
        while (next_.size() > 2 * most_on_the_way) {
            next_.erase(
                std::ranges::min_element(next_.rbegin(), next_.rend(), {}, &Visit::share).base() -
                1);
        }
        double total = 0;
        for (const Visit& visit : next_) {
            total += visit.share;
        }
        for (Visit& visit : next_) {
            visit.share /= total;
        }
        std::swap(here_, next_);
    }

    RelationPath path_;
    Index type_;
    Index end_type_;
    std::vector<bool> many_;
    Index fan_ = -1;
    Index edge_type_ = -1;
    double pace_ = 0;
    std::size_t most_ = 0;
    bool whole_hubs_ = false;
    std::vector<Visit> here_;
    std::vector<Visit> next_;
};

}  // namespace hgnn::detail
