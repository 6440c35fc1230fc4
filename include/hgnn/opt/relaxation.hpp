// The linear relaxation of an integer program, roughly solved, as a hint at its solutions.
#pragma once

#include <algorithm>

#include "hgnn/opt/biases.hpp"
#include "hgnn/opt/solve_pdhg.hpp"

namespace hgnn {
namespace detail {

/// For the objective that is minimised. The limit is on iterations, so that it repeats exactly.
struct Relaxation {
    explicit Relaxation(const Program& program) {
        LpBudget budget({.iterations = 2000, .seconds = infinity});
        const LpResult result = run_pdhg(program, 1e-4, budget);
        x = result.x;
        duals = result.duals.size() > 0 ? Vector(program.direction() * result.duals)
                                        : Vector::Zero(program.rows());
        reduced_costs =
            program.direction() * program.terms().objective - times(program.transposed(), duals);
    }

    Vector x;
    Vector duals;
    Vector reduced_costs;
};

}  // namespace detail

/// A rule that learns nothing, to compare a model with: the values in the linear relaxation.
inline Biases relaxation_biases(const Program& program) {
    const detail::Relaxation relaxation(program);
    Biases biases(program.variables());
    for (Index i = 0; i < program.variables(); ++i) {
        if (program.is_binary(i)) {
            biases[i] = relaxation.x[i];
        }
    }
    return biases;
}

}  // namespace hgnn
