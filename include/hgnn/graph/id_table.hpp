// The string ids of one vertex type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/core/error.hpp"
#include "hgnn/core/matrix.hpp"

namespace hgnn {

/// Numbers ids in the order in which they first appear. The text lies in one block, under an
/// open-addressed index, which takes about a third of the memory of a map of strings.
class IdTable {
public:
    /// The number of `id`, which is new if the id is.
    Vertex add(std::string_view id) {
        const std::uint32_t hash = hash_of(id);
        Slot& slot = slots_[probe(id, hash)];
        if (slot.vertex >= 0) {
            return slot.vertex;
        }
        detail::require<LimitError>(size() < std::numeric_limits<Vertex>::max(),
                                    "index overflow: more than 2^31 - 1 vertices");
        const auto vertex = static_cast<Vertex>(size());
        slot = {hash, vertex};
        text_.append(id);
        ends_.push_back(text_.size());
        if (2 * size() > std::ssize(slots_)) {
            grow();
        }
        return vertex;
    }

    [[nodiscard]] std::optional<Vertex> find(std::string_view id) const {
        const Vertex vertex = slots_[probe(id, hash_of(id))].vertex;
        return vertex >= 0 ? std::optional(vertex) : std::nullopt;
    }

    /// Valid until the next add().
    [[nodiscard]] std::string_view operator[](Index vertex) const {
        detail::require_in_range(vertex, size(), "vertex");
        return {text_.data() + ends_[vertex], ends_[vertex + 1] - ends_[vertex]};
    }

    [[nodiscard]] Index size() const { return std::ssize(ends_) - 1; }

private:
    struct Slot {
        std::uint32_t hash = 0;
        Vertex vertex = -1;
    };

    static std::uint32_t hash_of(std::string_view id) {
        return static_cast<std::uint32_t>(std::hash<std::string_view>{}(id));
    }

    /// The slot that holds `id`, or the free one where it belongs.
    [[nodiscard]] std::size_t probe(std::string_view id, std::uint32_t hash) const {
        const std::size_t last = slots_.size() - 1;
        std::size_t at = hash & last;
        while (slots_[at].vertex >= 0 &&
               (slots_[at].hash != hash || (*this)[slots_[at].vertex] != id)) {
            at = (at + 1) & last;
        }
        return at;
    }

    void grow() {
        const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
        for (const Slot& slot : old) {
            if (slot.vertex >= 0) {
                slots_[probe((*this)[slot.vertex], slot.hash)] = slot;
            }
        }
    }

    std::string text_;
    std::vector<std::size_t> ends_{0};
    std::vector<Slot> slots_ = std::vector<Slot>(16);
};

}  // namespace hgnn
