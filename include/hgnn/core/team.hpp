// Processes that train one model together. hgnn/mpi/team.hpp implements it on MPI.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/matrix.hpp"

namespace hgnn {

class Team {
public:
    Team() = default;
    Team(const Team&) = delete;
    Team& operator=(const Team&) = delete;
    virtual ~Team() = default;

    [[nodiscard]] virtual int rank() const = 0;
    [[nodiscard]] virtual int size() const = 0;

    /// All members call it with as many values, and all get the same sums, bit for bit.
    virtual void sum(std::span<float> values) const = 0;
    virtual void sum(std::span<double> values) const = 0;

    /// All members call it with a message for each member, and get the one that each has for them.
    [[nodiscard]] virtual std::vector<std::string> exchange(
        std::vector<std::string> messages) const = 0;

    /// The member that trains on an example.
    [[nodiscard]] virtual int member_for(Vertex example) const { return example % size(); }
};

namespace detail {

/// The team of this process alone.
class Alone final : public Team {
public:
    [[nodiscard]] int rank() const override { return 0; }
    [[nodiscard]] int size() const override { return 1; }
    void sum(std::span<float> /*values*/) const override {}
    void sum(std::span<double> /*values*/) const override {}
    [[nodiscard]] std::vector<std::string> exchange(
        std::vector<std::string> messages) const override {
        return messages;
    }
};

/// The relations that one member of a team computes. Without a team, all of them.
class Share {
public:
    Share() = default;

    /// Deals the relations, dearest first, each to the member that has least so far. The costs are
    /// positive, and the same for all members.
    Share(const Team& team, std::span<const double> costs) : team_(&team), own_(costs.size()) {
        require(team.size() <= std::ssize(costs), "there are ", team.size(), " processes for ",
                costs.size(), " relations; each needs at least one");
        std::vector<std::pair<double, Index>> order;
        for (const double cost : costs) {
            order.emplace_back(cost, std::ssize(order));
        }
        std::ranges::sort(order, std::greater());
        std::vector<double> loads(team.size());
        for (const auto& [cost, relation] : order) {
            const auto least = std::ranges::min_element(loads);
            *least += cost;
            own_[relation] = least - loads.begin() == team.rank();
        }
    }

    [[nodiscard]] bool alone() const { return team_ == nullptr; }
    [[nodiscard]] bool has(Index relation) const { return alone() || own_[relation]; }
    [[nodiscard]] Index first() const { return std::ranges::find(own_, true) - own_.begin(); }

    /// Adds up the members' parts of a contiguous matrix or a vector.
    template <class Numbers>
    void sum(Numbers& parts) const {
        if (!alone()) {
            team_->sum(std::span(parts.data(), parts.size()));
        }
    }

private:
    const Team* team_ = nullptr;
    std::vector<bool> own_;
};

}  // namespace detail
}  // namespace hgnn
