// Draws from a fixed discrete distribution in constant time (Walker, 1977; Vose, 1991).
#pragma once

#include <numeric>
#include <vector>

#include "hgnn/core/matrix.hpp"
#include "hgnn/core/random.hpp"

namespace hgnn::detail {

/// Every bucket holds the same probability, shared between its own outcome and at most one other.
class AliasTable {
public:
    AliasTable() = default;

    explicit AliasTable(std::vector<double> weights) : buckets_(weights.size()) {
        const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
        std::vector<Vertex> light;
        std::vector<Vertex> heavy;
        for (Vertex n = 0; n < std::ssize(weights); ++n) {
            weights[n] *= total > 0 ? static_cast<double>(weights.size()) / total : 0;
            buckets_[n] = {1, n};
            (weights[n] < 1 ? light : heavy).push_back(n);
        }
        while (!light.empty() && !heavy.empty()) {
            const Vertex donor = heavy.back();
            buckets_[light.back()] = {static_cast<float>(weights[light.back()]), donor};
            weights[donor] -= 1 - weights[light.back()];
            light.pop_back();
            if (weights[donor] < 1) {
                light.push_back(donor);
                heavy.pop_back();
            }
        }
    }

    [[nodiscard]] Vertex draw(Random& random) const {
        const double place = random.uniform() * static_cast<double>(buckets_.size());
        const auto n = static_cast<Vertex>(place);
        return place - n < buckets_[n].own_share ? n : buckets_[n].other;
    }

private:
    struct Bucket {
        float own_share;
        Vertex other;
    };
    std::vector<Bucket> buckets_;
};

}  // namespace hgnn::detail
