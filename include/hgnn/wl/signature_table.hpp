// The dictionary of colours. A hash finds candidates, and equality decides.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/core/matrix.hpp"
#include "hgnn/core/random.hpp"
#include "hgnn/kernels/run_kernel.hpp"

namespace hgnn::detail {

/// All that is known about a vertex, a tuple or a graph, in a canonical order.
using Signature = std::span<const std::uint64_t>;

inline std::uint64_t hash_of(Signature signature) {
    std::uint64_t hash = signature.size();
    for (const std::uint64_t word : signature) {
        hash = std::rotl((hash ^ word) * golden_ratio_64, 29);
    }
    return mix(hash);
}

/// Numbers distinct signatures in the order in which they first come.
class SignatureTable {
public:
    [[nodiscard]] Index size() const { return std::ssize(ends_) - 1; }

    /// Forgets the signatures, and keeps the memory.
    void clear() {
        std::ranges::fill(slots_, Slot{});
        words_.clear();
        ends_.resize(1);
    }

    /// Makes room for signatures of this total length, which spares copying them as they come. The
    /// part that is never used takes no memory.
    void reserve(Index words) { words_.reserve(words); }

    /// Asks early for the memory that number_of will need.
    void expect(std::uint64_t hash) const { prefetch(&slots_[home(hash)]); }

    Vertex number_of(Signature signature) { return number_of(signature, hash_of(signature)); }

    /// Equal signatures must come with equal hashes.
    Vertex number_of(Signature signature, std::uint64_t hash) {
        std::size_t at = home(hash);
        for (; slots_[at].number >= 0; at = home(at + 1)) {
            const auto [known_hash, number] = slots_[at];
            if (known_hash == static_cast<std::uint32_t>(hash) &&
                std::equal(signature.begin(), signature.end(), words_.begin() + ends_[number],
                           words_.begin() + ends_[number + 1])) {
                return number;
            }
        }
        const auto number = static_cast<Vertex>(size());
        slots_[at] = {static_cast<std::uint32_t>(hash), number};
        words_.resize(words_.size() + signature.size());
        std::ranges::copy(signature, words_.begin() + ends_.back());
        ends_.push_back(std::ssize(words_));
        if (2 * size() > std::ssize(slots_)) {
            grow();
        }
        return number;
    }

private:
    struct Slot {
        std::uint32_t hash = 0;
        Vertex number = -1;
    };

    [[nodiscard]] std::size_t home(std::uint64_t hash) const { return hash & (slots_.size() - 1); }

    void grow() {
        for (const Slot slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
            if (slot.number >= 0) {
                std::size_t at = home(slot.hash);
                while (slots_[at].number >= 0) {
                    at = home(at + 1);
                }
                slots_[at] = slot;
            }
        }
    }

    std::vector<Slot> slots_ = std::vector<Slot>(64);
    RawVector<std::uint64_t> words_;
    std::vector<Index> ends_{0};
};

}  // namespace hgnn::detail
