// One batch of examples, divided among the members of a team. A member always has the same
// examples, so it needs the inputs of those alone.
#pragma once

#include <span>
#include <vector>

#include "hgnn/core/team.hpp"

namespace hgnn::detail {

class Division {
public:
    /// Without a team, this process has all.
    Division() = default;
    Division(const Team* team, std::span<const Vertex> examples)
        : team_(team), rows_(std::ssize(examples)) {
        for (Vertex n = 0; team != nullptr && n < rows_; ++n) {
            if (team->member_for(examples[n]) == team->rank()) {
                places_.push_back(n);
            }
        }
    }

    [[nodiscard]] bool alone() const { return team_ == nullptr; }

    /// Where this member's examples lie in the batch. Empty if it is alone.
    [[nodiscard]] std::span<const Vertex> places() const { return places_; }

    /// The size of the whole batch, of which this member has `own` rows.
    [[nodiscard]] Index rows(Index own) const { return alone() ? own : rows_; }

    [[nodiscard]] std::vector<Vertex> own(std::span<const Vertex> examples) const {
        std::vector<Vertex> part(examples.begin(), alone() ? examples.end() : examples.begin());
        for (const Vertex place : places_) {
            part.push_back(examples[place]);
        }
        return part;
    }

    /// Every member's rows, in the order of the batch.
    template <Real Scalar>
    [[nodiscard]] Matrix<Scalar> joined(const ConstMatrixRef<Scalar>& own) const {
        Matrix<Scalar> all = Matrix<Scalar>::Zero(rows_, own.cols());
        for (Index n = 0; n < own.rows(); ++n) {
            all.row(places_[n]) = own.row(n);
        }
        sum(all);
        return all;
    }

    template <Real Scalar>
    [[nodiscard]] Matrix<Scalar> own_rows(const ConstMatrixRef<Scalar>& all) const {
        Matrix<Scalar> own(std::ssize(places_), all.cols());
        for (Index n = 0; n < own.rows(); ++n) {
            own.row(n) = all.row(places_[n]);
        }
        return own;
    }

    /// Adds up the members' parts of a contiguous matrix or a vector.
    template <class Numbers>
    void sum(Numbers& parts) const {
        if (!alone()) {
            team_->sum(std::span(parts.data(), parts.size()));
        }
    }

private:
    const Team* team_ = nullptr;
    Index rows_ = 0;
    std::vector<Vertex> places_;
};

}  // namespace hgnn::detail
