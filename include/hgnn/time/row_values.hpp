// The times and features of one type's vertices or edges: those of a data set, and later changes.
#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/core/matrix.hpp"
#include "hgnn/core/shared_containers.hpp"
#include "hgnn/graph/timeline.hpp"

namespace hgnn {

/// Refers to the loaded values.
template <Real Scalar>
class RowValues {
public:
    struct Loaded {
        Index rows = 0;
        const Matrix<Scalar>* features = nullptr;
        std::span<const Time> times{};  ///< of vertices; an edge's is in its History::Entry
        bool timed = false;
        std::span<const LateColumn> late{};
        std::span<const float> weights{};
    };

    struct Row {
        std::vector<Scalar> features{};
        Time time = always;
        std::vector<Time> known{};  ///< for each of late()
        float weight = 1;

        bool operator==(const Row&) const = default;
    };

    explicit RowValues(const Loaded& loaded) : loaded_(loaded), changes_(loaded.rows) {}

    /// Without the changes, which training never has.
    [[nodiscard]] const Loaded& loaded() const { return loaded_; }

    [[nodiscard]] Index size() const { return changes_.size(); }
    [[nodiscard]] Index width() const { return loaded_.features->cols(); }
    /// The columns whose cells may be known only after their rows.
    [[nodiscard]] std::span<const LateColumn> late() const { return loaded_.late; }

    [[nodiscard]] const Scalar* features(Index row) const {
        const Row* own = changes_.find(row);
        return own != nullptr ? own->features.data() : detail::row_data(*loaded_.features, row);
    }

    /// `always` if the type has no times.
    [[nodiscard]] Time time(Index row) const {
        const Row* own = changes_.find(row);
        return own != nullptr ? own->time : (loaded_.timed ? loaded_.times[row] : always);
    }

    /// When a row's cell of one of late() became known.
    [[nodiscard]] Time known(const LateColumn& column, Index row) const {
        const Row* own = changes_.find(row);
        return own != nullptr ? own->known[&column - late().data()] : column.times[row];
    }

    [[nodiscard]] float weight(Index row) const {
        const Row* own = changes_.find(row);
        return own != nullptr ? own->weight : (loaded_.weights.empty() ? 1 : loaded_.weights[row]);
    }

    /// Copies a row's features, with blanks for those that were not known before `time`.
    void copy_known(Index row, Time time, Scalar* out) const {
        std::copy_n(features(row), width(), out);
        for (const LateColumn& column : late()) {
            if (known(column, row) >= time) {
                column.blank(out);
            }
        }
    }

    /// `row` may be size(), which adds one.
    void set(Index row, Row values) { changes_.set(row, std::move(values)); }

private:
    Loaded loaded_;
    detail::RowChanges<Row> changes_;
};

}  // namespace hgnn
