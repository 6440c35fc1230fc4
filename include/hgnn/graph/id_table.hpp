// The string ids of one vertex type.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/core/error.hpp"
#include "hgnn/core/matrix.hpp"

namespace hgnn {

/// Numbers ids in the order in which they first appear. The text lies in one block, under an
/// open-addressed index, so that an id costs no allocation of its own.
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
        slot = {hash, vertex, packed(id)};
        const std::string copy(id);  // `id` may lie in text_, which is about to move
        text_.insert(text_.end(), copy.begin(), copy.end());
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

    /// Finds an id only if it is that of `last` or of the next vertex, which needs no hash. A
    /// table's own ids come in that order when it is read again.
    [[nodiscard]] std::optional<Vertex> find_near(Vertex last, std::string_view id) const {
        for (const Vertex vertex : {last + 1, last}) {
            if (vertex >= 0 && vertex < size() && (*this)[vertex] == id) {
                return vertex;
            }
        }
        return std::nullopt;
    }

    /// A hint that these ids, a few dozen, are about to be looked up. In a large table a look-up
    /// waits for memory up to three times in a row; here the waits of all the ids overlap.
    void prefetch(std::span<const std::string_view> ids) const {
        // Each loop is loads that do not depend on one another. They are real loads, since
        // compilers drop loops of nothing but prefetch instructions.
        constexpr std::size_t most = 64;
        std::array<std::uint32_t, most> hashes{};
        std::array<std::size_t, most> places{};
        const std::size_t count = text_.empty() ? 0 : std::min(ids.size(), most);
        const std::size_t last = slots_.size() - 1;
        std::size_t sum = 0;
        std::ranges::transform(ids.first(count), hashes.begin(), hash_of);
        for (std::size_t n = 0; n < count; ++n) {
            sum += slots_[hashes[n] & last].hash;
        }
        for (std::size_t n = 0; n < count; ++n) {
            std::size_t at = hashes[n] & last;
            while (slots_[at].vertex >= 0 && slots_[at].hash != hashes[n]) {
                at = (at + 1) & last;
            }
            places[n] = slots_[at].short_id != 0 ? 0 : std::max(slots_[at].vertex, 0);
        }
        for (std::size_t n = 0; n < count; ++n) {
            sum += ends_[places[n] + 1];
            places[n] = ends_[places[n]];
        }
        for (std::size_t n = 0; n < count; ++n) {
            constexpr std::size_t compared_at_once = 31;
            sum += text_[std::min(places[n], text_.size() - 1)] +
                   text_[std::min(places[n] + compared_at_once, text_.size() - 1)];
        }
        [[maybe_unused]] const volatile std::size_t used = sum;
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
        std::uint64_t short_id = 0;
    };

    /// An id of up to 7 bytes behind a leading 1, or 0 for a longer one. It lives in the slot,
    /// which spares most look-ups the trip to the text.
    static std::uint64_t packed(std::string_view id) {
        std::uint64_t bytes = 0;
        if (id.size() < sizeof(bytes)) {
            bytes = 1;
            for (const char c : id) {
                bytes = (bytes << 8U) | static_cast<unsigned char>(c);
            }
        }
        return bytes;
    }

    static std::uint32_t hash_of(std::string_view id) {
        return static_cast<std::uint32_t>(std::hash<std::string_view>{}(id));
    }

    /// The slot that holds `id`, or the free one where it belongs.
    [[nodiscard]] std::size_t probe(std::string_view id, std::uint32_t hash) const {
        const std::size_t last = slots_.size() - 1;
        std::size_t at = hash & last;
        const std::uint64_t short_id = packed(id);
        const auto holds = [&](const Slot& slot) {
            return slot.hash == hash && slot.short_id == short_id &&
                   (short_id != 0 || (*this)[slot.vertex] == id);
        };
        while (slots_[at].vertex >= 0 && !holds(slots_[at])) {
            at = (at + 1) & last;
        }
        return at;
    }

    void grow() {
        const auto old = std::exchange(slots_, detail::RawVector<Slot>(2 * slots_.size()));
        for (const Slot& slot : old) {
            std::size_t at = slot.hash;
            while (slot.vertex >= 0 && slots_[at & (slots_.size() - 1)].vertex >= 0) {
                ++at;
            }
            if (slot.vertex >= 0) {
                slots_[at & (slots_.size() - 1)] = slot;
            }
        }
    }

    detail::RawVector<char> text_;
    detail::RawVector<std::size_t> ends_{0};
    detail::RawVector<Slot> slots_ = detail::RawVector<Slot>(16);
};

}  // namespace hgnn
