// What all kinds of walks share before their first step.
#pragma once

#include <cstdint>
#include <vector>

#include "hgnn/core/matrix.hpp"
#include "hgnn/core/random.hpp"

namespace hgnn::detail {

inline void require_walk_size(Index walks, Index length) {
    constexpr Index most = 10'000;
    require_between(walks, 1, most, "the walks per vertex");
    require_between(length, 2, most, "the walk length");
}

/// Walks start in a seeded order, so that skip-gram does not meet one vertex type after another.
template <std::copyable Start>
void shuffle_starts(std::vector<Start>& starts, std::uint64_t seed) {
    Random(derive_seed(seed, -1)).shuffle(starts);
}

}  // namespace hgnn::detail
