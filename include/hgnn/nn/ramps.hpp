// Piecewise-linear encodings of numbers (Gorishniy et al., 2022), which give a network the
// thresholds that trees have.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "hgnn/nn/parameter.hpp"

namespace hgnn::detail {

/// Each number gets `steps` ramps. One rises from -1 to 1 between two neighbouring quantiles of the
/// training values.
template <Real Scalar>
class Ramps {
public:
    Ramps(const std::string& name, Index numbers, Index steps) : knots(name, numbers, steps + 1) {
        knots.learned = false;
    }

    [[nodiscard]] Index steps() const { return knots.value.cols() - 1; }
    [[nodiscard]] Index width() const { return knots.value.rows() * steps(); }

    /// The least and the greatest value are often most of them, and so they count once.
    void fit(Index number, std::vector<Scalar> values) {
        std::ranges::sort(values);
        const auto first = std::ranges::upper_bound(values, values.front()) - 1;
        const std::span inner(first,
                              std::max(first, std::ranges::lower_bound(values, values.back())) + 1);
        for (Index step = 0; step <= steps(); ++step) {
            knots.value(number, step) = inner[step * (std::ssize(inner) - 1) / steps()];
        }
    }

    /// Writes steps() values.
    void encode(Index number, Scalar value, Scalar* out) const {
        const Scalar* own = row_data(knots.value, number);
        for (Index step = 0; step < steps(); ++step) {
            const Scalar width = own[step + 1] - own[step];
            out[step] =
                width > 0 ? std::clamp<Scalar>(2 * (value - own[step]) / width - 1, -1, 1) : 0;
        }
    }

    Parameter<Scalar> knots;  ///< numbers x (steps + 1)
};

}  // namespace hgnn::detail
