// What message passing can tell apart in a program.
#pragma once

#include <vector>

#include "hgnn/graph/make_graph_set.hpp"
#include "hgnn/opt/program_graph.hpp"
#include "hgnn/wl/stable_partition.hpp"

namespace hgnn {

/// The stable 1-WL colours of the variables. Every GNN on the program's graph gives variables of
/// one colour the same output, even where the only optimal solution treats them differently.
inline Coloring variable_classes(const Program& program) {
    const std::vector<Vertex> colors =
        stable_partition(make_graph_set(program_graph(program), program_labels(program))).colors;
    return coloring_of(
        std::vector<GraphSet::Label>(colors.begin(), colors.begin() + program.variables()));
}

}  // namespace hgnn
