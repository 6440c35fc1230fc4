// The options of the window model, which planning a forecast fills in.
#pragma once

#include <cstdint>
#include <vector>

#include "hgnn/core/types.hpp"

namespace hgnn {

struct WindowOptions {
    Index hidden = 128;
    double dropout = 0.1;
    std::uint64_t seed = 0;  ///< of the initial weights
    /// Which of the paths' summaries it reads, ascending. Without any it reads all, unless
    /// train_forecast_run chooses.
    std::vector<Index> summaries{};
    /// The places among those of the ones that it also reads as ramps.
    std::vector<Index> ramped{};

    static void visit_fields(auto& self, const auto& visit) {
        visit("hidden", self.hidden);
        visit("dropout", self.dropout);
        visit("seed", self.seed);
        visit("summaries", self.summaries);
        visit("ramped", self.ramped);
    }
};

}  // namespace hgnn
