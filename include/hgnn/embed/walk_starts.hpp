// What all kinds of walks share before their first step.
#pragma once

#include <cstdint>
#include <vector>

#include "hgnn/core/matrix.hpp"
#include "hgnn/core/random.hpp"

namespace hgnn::detail {

inline void require_walk_size(Index walks, Index length) {
    constexpr Index most = 10'000;
    require(walks >= 1 && walks <= most, "the walks per vertex must be from 1 to ", most, ", got ",
            walks);
    require(length >= 2 && length <= most, "the walk length must be from 2 to ", most, ", got ",
            length);
}

/// Walks start in a seeded order, so that skip-gram does not meet one vertex type after another.
template <std::copyable Start>
void shuffle_starts(std::vector<Start>& starts, std::uint64_t seed) {
    Random(derive_seed(seed, -1)).shuffle(starts);
}

}  // namespace hgnn::detail
