// What training on a task reports.
#pragma once

#include <vector>

#include "hgnn/train/loop.hpp"
#include "hgnn/train/metrics.hpp"

namespace hgnn {

struct FitResult {
    std::vector<EpochRecord> history{};
    Index best_epoch = 0;  ///< counted from 1; the model is as it was after this epoch
    Scores validation{};
    Scores test{};
};

}  // namespace hgnn
