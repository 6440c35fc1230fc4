// All the rows that a path leads to, in the order of time, so that any window of them is a range.
//
// A path has three parts. Its *approach* takes the latest edge at each step, to a root such as a
// driver's present team. Its *fan* goes from there to all rows, and on to all of theirs, as from a
// user to the votes on their posts. Its *tail* follows each row's keys, as to the product of an
// order. A row is under one root only, so all streams together are as long as the table.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/time/history_shape.hpp"

namespace hgnn::detail {

struct StreamRow {
    Time time = always;  ///< when all of the path to it was known
    Vertex end = 0;
    Vertex edge = -1;
    Index place = 0;  ///< which orders those of one time, whatever rows come later
};

class RowStream {
public:
    RowStream(const HistoryShape& shape, RelationPath path)
        : path_(std::move(path)), type_(shape.schema().vertex_type(shape.type)) {
        const auto shared = [&](Step step) {
            const EdgeType& type = shape.schema().type_of(step);
            const auto back = std::ranges::find(
                shape.steps,
                shape.schema().name({step.edge_type, !step.reversed && !type.symmetric}),
                &StepProfile::name);
            return back != shape.steps.end() ? back->many : type.name != past_labels_name;
        };
        const auto many = [&](Index n) {
            return shape.profile(path_[n]).many ||
                   shape.schema().type_of(path_[n]).name == past_labels_name;
        };
        for (Index n = 0; n < std::ssize(path_); ++n) {
            if (many(n)) {
                choices_.push_back(n);
                fan_ = tail_ == n && fans_out() && !shared(path_[n - 1]) ? fan_ : n;
                tail_ = n + 1;
            }
        }
        if (!fans_out()) {
            fan_ = tail_ = std::ssize(path_);
        }
        for (Index n = 0; n < std::ssize(path_); ++n) {
            const bool own_time = shape.profile(path_[n]).pace > 0;
            timed_ = timed_ || (own_time && (n >= fan_ || !fans_out()));
            usable_ = usable_ && (n >= fan_ || own_time || !many(n));
        }
        repeats_ends_ = fans_out() && (tail_ < std::ssize(path_) || shared(path_.back()));
    }

    [[nodiscard]] const RelationPath& path() const { return path_; }
    [[nodiscard]] Index fan() const { return fan_; }    ///< its first step
    [[nodiscard]] Index tail() const { return tail_; }  ///< the same
    [[nodiscard]] bool fans_out() const { return fan_ < tail_; }
    [[nodiscard]] bool timed() const { return timed_; }
    /// If not, its approach has a step on which no edge is the latest.
    [[nodiscard]] bool usable() const { return usable_; }
    /// Whether several rows may end at one vertex.
    [[nodiscard]] bool repeats_ends() const { return repeats_ends_; }

    /// The steps before the fan on which a vertex has several edges, and so one is the latest.
    [[nodiscard]] std::span<const Index> choices() const {
        return {choices_.begin(), std::ranges::lower_bound(choices_, fan_)};
    }

    /// The end of the approach, with the time of its last step that has one. Its `end` is -1 if
    /// there is none. With `first`, the example's vertex is where so many steps have led, or -1.
    template <Real Scalar>
    [[nodiscard]] StreamRow root(const History<Scalar>& history, const Example& example,
                                 Index first = 0) const {
        return approach(history, example, first, fan_);
    }

    /// The same up to the step `last`.
    template <Real Scalar>
    [[nodiscard]] StreamRow approach(const History<Scalar>& history, const Example& example,
                                     Index first, Index last) const {
        StreamRow at{path_.empty() ? history.vertices(type_).time(example.vertex) : always,
                     first > 0 || history.sees_own_vertex(type_, example) ? example.vertex : -1};
        for (Index n = first; n < last && at.end >= 0; ++n) {
            const auto entries = history.before(path_[n], at.end, history.as_of(example.time));
            at = entries.empty()
                     ? StreamRow{always, -1}
                     : StreamRow{entries.back().time != always ? entries.back().time : at.time,
                                 entries.back().end, entries.back().edge};
        }
        return at;
    }

    /// The rows under a root that were known before `until`.
    template <Real Scalar>
    void list(const History<Scalar>& history, Vertex root, Time until,
              std::vector<StreamRow>& rows) const {
        rows.clear();
        descend(history, fan_, {always, root}, until, rows);
        if (!std::ranges::is_sorted(rows, {}, &StreamRow::time)) {
            std::ranges::sort(rows, {},
                              [](const StreamRow& row) { return std::pair(row.time, row.place); });
        }
    }

private:
    template <Real Scalar>
    void descend(const History<Scalar>& history, Index step, const StreamRow& from, Time until,
                 std::vector<StreamRow>& rows) const {
        const auto entries = history.before(path_[step], from.end, until);
        for (const auto& entry :
             step < tail_ ? entries : entries.first(std::min<std::size_t>(entries.size(), 1))) {
            const StreamRow row{std::max(from.time, entry.time), entry.end, entry.edge,
                                std::ssize(rows)};
            if (step + 1 < std::ssize(path_)) {
                descend(history, step + 1, row, until, rows);
            } else {
                rows.push_back(row);
            }
        }
    }

    RelationPath path_;
    Index type_;
    std::vector<Index> choices_;
    Index fan_ = 0;
    Index tail_ = 0;
    bool timed_ = false;
    bool usable_ = true;
    bool repeats_ends_ = false;
};

}  // namespace hgnn::detail
