// Rows that keep only their heaviest entries, so that a walk over them costs the same in any graph.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "hgnn/core/types.hpp"

namespace hgnn::detail {

/// A list for each number. One that was not added, or a negative one, has an empty list.
template <class Item>
class Lists {
public:
    void add(const Item& item) { items_.push_back(item); }
    void end_list() { offsets_.push_back(items_.size()); }
    void add_list(std::span<const Item> items) {
        items_.insert(items_.end(), items.begin(), items.end());
        end_list();
    }

    [[nodiscard]] Index size() const { return std::ssize(offsets_) - 1; }
    [[nodiscard]] std::span<const Item> operator[](Index n) const {
        return n >= 0 && n < size() ? std::span(items_).first(offsets_[n + 1]).subspan(offsets_[n])
                                    : std::span<const Item>();
    }

    /// list(emit) calls emit(number, item) for all items, in the same order each time.
    static Lists gathered(Index count, const auto& list) {
        Lists all;
        all.offsets_.resize(count + 1);
        list([&](Index n, const Item& /*item*/) { ++all.offsets_[n + 1]; });
        for (Index n = 0; n < count; ++n) {
            all.offsets_[n + 1] += all.offsets_[n];
        }
        all.items_.resize(all.offsets_.back());
        std::vector<std::size_t> next = all.offsets_;
        list([&](Index n, const Item& item) { all.items_[next[n]++] = item; });
        return all;
    }

    static auto members(auto& self) { return std::tie(self.offsets_, self.items_); }

private:
    std::vector<std::size_t> offsets_ = {0};
    std::vector<Item> items_;
};

struct Weighed {
    Vertex vertex = 0;
    float weight = 0;
};

template <class Item>
std::span<const Item> first_few(std::span<const Item> items, Index count) {
    return items.first(std::min(count, std::ssize(items)));
}

/// Leaves the `count` heaviest, heaviest first, and among equals the lowest number.
inline void keep_heaviest(std::vector<Weighed>& all, Index count) {
    const auto before = [](Weighed a, Weighed b) {
        return a.weight != b.weight ? a.weight > b.weight : a.vertex < b.vertex;
    };
    if (count < std::ssize(all)) {
        std::nth_element(all.begin(), all.begin() + count, all.end(), before);
        all.resize(count);
    }
    std::ranges::sort(all, before);
}

/// Sums by vertex, of which few are not zero. All but making it costs only those.
class SparseSums {
public:
    explicit SparseSums(Index size = 0) : sums_(size) {}

    void add(Vertex vertex, float weight) {
        if (weight > 0 && std::exchange(sums_[vertex], sums_[vertex] + weight) == 0) {
            touched_.push_back(vertex);
        }
    }
    void add(std::span<const Weighed> list, float factor) {
        for (const auto [vertex, weight] : list) {
            add(vertex, factor * weight);
        }
    }

    [[nodiscard]] float operator[](Vertex vertex) const { return sums_[vertex]; }

    [[nodiscard]] std::vector<Weighed> entries() const {
        std::vector<Weighed> all(touched_.size());
        std::ranges::transform(touched_, all.begin(),
                               [&](Vertex n) { return Weighed{n, sums_[n]}; });
        return all;
    }

    [[nodiscard]] std::vector<Weighed> heaviest(Index count) const {
        std::vector<Weighed> all = entries();
        keep_heaviest(all, count);
        return all;
    }

    void clear() {
        for (const Vertex vertex : touched_) {
            sums_[vertex] = 0;
        }
        touched_.clear();
    }

private:
    std::vector<float> sums_;
    std::vector<Vertex> touched_;
};

}  // namespace hgnn::detail
