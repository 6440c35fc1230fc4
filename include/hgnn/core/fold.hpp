// A reducer for aggregate() that is made of two functions.
#pragma once

#include <concepts>

#include "hgnn/core/matrix.hpp"

namespace hgnn::detail {

/// Calls finish(row, the row's messages folded by `join`), from several threads at once.
template <std::invocable<double, double> Join, std::invocable<Index, double> Finish>
struct Fold {
    Join join;
    Finish finish;
    double value = 0;

    void begin(Index /*row*/) { value = 0; }
    void add(double message) { value = join(value, message); }
    void end(Index row) { finish(row, value); }
};
template <class Join, class Finish>
Fold(Join, Finish) -> Fold<Join, Finish>;

}  // namespace hgnn::detail
