// What a check of a backward pass found.
#pragma once

#include <string>

namespace hgnn {

struct GradientCheck {
    double error = 0;         ///< the largest gap; a right backward pass stays below 1e-6
    std::string parameter{};  ///< where it is
    std::string operation{};  ///< for a composed model: the first whose backward pass is wrong
};

}  // namespace hgnn
