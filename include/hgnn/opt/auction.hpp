// Random combinatorial auctions: accept the bids of the highest total price, with each item sold
// once.
//
// As in the "arbitrary" scheme of Leyton-Brown, Pearson and Shoham (2000), a bidder's values stray
// from common ones, a bundle is worth more than its items, and a bidder offers several bundles that
// share an item, so that one at most wins. A bid with more items has both more conflicts and a
// higher price, so its degree says little.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <set>
#include <vector>

#include "hgnn/core/random.hpp"
#include "hgnn/opt/program.hpp"

namespace hgnn {

struct AuctionOptions {
    Index items = 300;
    Index bids = 1500;
    std::uint64_t seed = 0;
};

inline Program auction(const AuctionOptions& options = {}) {
    detail::require_between(options.items, 1, 10'000'000, "the number of items");
    detail::require_between(options.bids, 1, 10'000'000, "the number of bids");
    constexpr double grows = 0.75;  // the chance that a bundle takes one more item
    constexpr int most_bundles = 5;
    Random random(options.seed);
    const auto items = static_cast<Vertex>(options.items);
    const auto draw = [&](std::uint64_t key, Vertex item) {
        return Random(derive_seed(options.seed, key, item)).uniform();
    };
    Vector prices(options.bids);
    std::vector<Coefficients::Entry> entries;
    for (Vertex bid = 0, bidder = 1; bid < options.bids; ++bidder) {
        std::size_t size = 2;
        while (random.uniform() < grows) {
            ++size;
        }
        const Vertex wanted = random.below(items);  // is in all of the bidder's bundles
        for (int left = 2 + random.below(most_bundles - 1); left > 0 && bid < options.bids;
             --left) {
            std::set<Vertex> bundle{wanted};
            while (bundle.size() < std::min<std::size_t>(size, items)) {
                bundle.insert(random.below(items));
            }
            double price = 10 * std::pow(bundle.size(), 1.2);
            for (const Vertex item : bundle) {
                price += (1 + 99 * draw(0, item)) * (0.75 + 0.5 * draw(bidder, item));
                entries.push_back({item, bid});
            }
            prices[bid++] = std::round(price);
        }
    }
    return {Coefficients(items, options.bids, entries),
            {.sense = Sense::maximize,
             .objective = prices,
             .row_upper = Vector::Ones(items),
             .upper = Vector::Ones(options.bids),
             .integer = std::vector(options.bids, true)}};
}

}  // namespace hgnn
