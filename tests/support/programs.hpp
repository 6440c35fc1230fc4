// Small linear programs with known answers.
#pragma once

#include <initializer_list>

#include "hgnn/opt/program.hpp"
#include "support/examples.hpp"

namespace testing {

inline hgnn::Vector vector_of(std::initializer_list<double> values) {
    return hgnn::Vector::Map(values.begin(), std::ssize(values));
}

inline hgnn::Vector filled(Index size, double value) { return hgnn::Vector::Constant(size, value); }

/// A x >= b on the unit box. Each row has `slack` at some point of the box. With a negative slack,
/// the last row is minus the sum of the others, so the rows add up to 0 >= -rows slack.
inline hgnn::Program random_system(Index rows, Index columns, double slack, hgnn::Random& random) {
    Matrix<double> a = random_matrix(rows, columns, random);
    if (slack < 0) {
        a.row(rows - 1) = -a.topRows(rows - 1).colwise().sum();
    }
    const hgnn::Vector x = hgnn::Vector::NullaryExpr(columns, [&] { return random.uniform(); });
    return {a, {.row_lower = (a * x).array() - slack, .upper = filled(columns, 1)}};
}

/// Maximise 3 x + 2 y + 10 with x + y <= 4, 1 <= x - y <= 2, x in [0, 5], y in [-1, 5]: 21 at (3,
/// 1).
inline hgnn::Program small_lp() {
    return {Matrix<double>{{1, 1}, {1, -1}},
            {.sense = hgnn::Sense::maximize,
             .objective = vector_of({3, 2}),
             .constant = 10,
             .row_lower = vector_of({-hgnn::infinity, 1}),
             .row_upper = vector_of({4, 2}),
             .lower = vector_of({0, -1}),
             .upper = vector_of({5, 5})}};
}

}  // namespace testing
