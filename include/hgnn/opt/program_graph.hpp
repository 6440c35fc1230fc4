// A program as an ordinary heterogeneous graph.
#pragma once

#include <array>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/graph/graph_builder.hpp"
#include "hgnn/opt/program.hpp"

namespace hgnn {

/// The vertex types are "variable" and "constraint", numbered as in the program, with its names as
/// ids; a repeated name gets "#" and its number added. The edge type "contains" runs from
/// constraints to variables, with the entries as weights.
inline HeteroGraph program_graph(const Program& program) {
    GraphBuilder builder;
    for (const auto& [name, ids] : {std::pair("variable", &program.terms().variable_names),
                                    std::pair("constraint", &program.terms().row_names)}) {
        const Index type = builder.add_vertex_type(name);
        for (std::string id : *ids) {
            while (builder.ids(type).find(id)) {
                id += detail::concat('#', builder.ids(type).size());
            }
            builder.add_vertex(type, id);
        }
    }
    const Index contains = builder.add_edge_type("contains", "constraint", "variable");
    for (Vertex row = 0; row < program.rows(); ++row) {
        program.matrix().for_each_in_row(row, [&](Index variable, double entry) {
            builder.add_edge(contains, row, static_cast<Vertex>(variable), entry);
        });
    }
    return std::move(builder).build();
}

/// A label for each vertex of that graph, variables first. Two variables share one if they have the
/// same cost, bounds and integrality, and two constraints if they have the same sides.
inline std::vector<Vertex> program_labels(const Program& program) {
    const ProgramTerms& terms = program.terms();
    std::map<std::array<double, 4>, Vertex> numbers;
    std::vector<Vertex> labels;
    const auto add = [&](const std::array<double, 4>& data) {
        labels.push_back(numbers.emplace(data, numbers.size()).first->second);
    };
    for (Index i = 0; i < program.variables(); ++i) {
        add({terms.lower[i], terms.upper[i], terms.objective[i], terms.integer[i] ? 1.0 : 0.0});
    }
    for (Index j = 0; j < program.rows(); ++j) {
        add({terms.row_lower[j], terms.row_upper[j], 0, 0});
    }
    return labels;
}

}  // namespace hgnn
