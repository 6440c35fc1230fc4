// The rows of a program as sign * a . x >= sign * side, one for each finite side.
#pragma once

#include <cmath>
#include <vector>

#include "hgnn/opt/program.hpp"

namespace hgnn::detail {

struct Sides {
    explicit Sides(const Program& program) {
        for (Vertex row = 0; row < program.rows(); ++row) {
            for (const double sign : {1.0, -1.0}) {
                const double side =
                    (sign > 0 ? program.terms().row_lower : program.terms().row_upper)[row];
                if (std::isfinite(side)) {
                    rows.push_back(row);
                    signs.push_back(sign);
                    values.push_back(sign * side);
                }
            }
        }
        matrix = map_values<Weighted<double>>(
            select_rows(program.matrix(), rows),
            [&](Index j, Index /*i*/, double entry) { return signs[j] * entry; });
    }

    std::vector<Vertex> rows;
    std::vector<double> signs;
    std::vector<double> values;
    Coefficients matrix;
};

}  // namespace hgnn::detail
