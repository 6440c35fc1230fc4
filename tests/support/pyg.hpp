// The graph, options and fixtures that the comparisons with PyG share. make_pyg_fixtures.py writes
// the fixtures, and describes them.
#pragma once

#include <string>
#include <vector>

#include "hgnn/formats/pyg.hpp"
#include "hgnn/graph/labels.hpp"
#include "support/examples.hpp"

namespace testing {

using namespace hgnn;

inline constexpr double pyg_pass_tolerance = 1e-5;

inline std::string pyg_path(const std::string& name) {
    return HGNN_SOURCE "/tests/fixtures/pyg/" + name + ".safetensors";
}

inline detail::TensorFile pyg_file(const std::string& name) {
    return {detail::read_file(pyg_path(name)), name};
}

inline Matrix<double> pyg_output(const std::string& name) {
    return pyg_file("outputs").matrix<double>(name);
}

template <Real Scalar>
double pyg_distance(const Matrix<Scalar>& ours, const Matrix<double>& theirs) {
    return distance(ours.template cast<double>(), theirs);
}

inline Matrix<double> pyg_row(const std::vector<double>& values) {
    return Eigen::Map<const Matrix<double>>(values.data(), 1, std::ssize(values));
}

inline HeteroGraph pyg_graph() {
    GraphBuilder builder;
    builder.add_edge_type("writes", "author", "paper");
    builder.add_edge_type("cites", "paper", "paper");
    builder.add_edge_type("appears", "paper", "venue");
    const auto data = pyg_file("data");
    for (const std::string type : {"author", "paper", "venue"}) {
        for (Index n = data.matrix<double>("same." + type).rows(); n > 0; --n) {
            builder.add_vertex(type, std::to_string(n));
        }
    }
    Index type = 0;
    for (const char* name : {"writes", "cites", "appears"}) {
        const auto edges = data.matrix<double>(name);
        for (Vertex i = 0; i < edges.rows(); ++i) {
            for (Vertex j = 0; j < edges.cols(); ++j) {
                if (edges(i, j) != 0) {
                    builder.add_edge(type, i, j);
                }
            }
        }
        ++type;
    }
    return std::move(builder).build();
}

/// The features have the widths `kind`: "same" or "mixed".
template <Real Scalar>
struct PygData {
    explicit PygData(const std::string& kind) {
        const auto data = pyg_file("data");
        for (const std::string& type : graph.schema().vertex_types()) {
            features.set(type, data.matrix<Scalar>(detail::concat(kind, ".", type)));
        }
        const auto classes = data.matrix<double>("labels");
        const auto chosen = data.matrix<double>("train");
        std::vector<Relation<>::Entry> pairs;
        for (Vertex paper = 0; paper < classes.size(); ++paper) {
            papers.push_back(paper);
            pairs.push_back({paper, static_cast<Vertex>(classes(0, paper))});
        }
        labels = Labels(graph, "paper", {"a", "b", "c"}, pairs);
        for (Index n = 0; n < chosen.size(); ++n) {
            train.push_back(static_cast<Vertex>(chosen(0, n)));
        }
    }

    HeteroGraph graph = pyg_graph();
    Features<Scalar> features{graph};
    Labels labels;
    std::vector<Vertex> papers;
    std::vector<Vertex> train;
};

inline constexpr GatOptions pyg_gat_options{
    .classes = 3, .hidden = 2, .heads = 3, .dropout = 0, .attention_dropout = 0};
inline constexpr GraphAttentionOptions pyg_conv_options{
    .heads = 2, .head_width = 3, .activation = Activation::identity, .bias = true};
inline constexpr HanOptions pyg_han_options{.classes = 3,
                                            .hidden = 3,
                                            .heads = 2,
                                            .semantic_width = 6,
                                            .scope = Scope::target,
                                            .variant = HanVariant::projection_per_type};

template <Real Scalar>
Han<Scalar> pyg_han(const PygData<Scalar>& data, const HanOptions& options = pyg_han_options,
                    const std::vector<std::string>& paths = {"~writes", "~cites", "appears",
                                                             "~writes/writes"}) {
    return {named_paths(data.graph.schema(), paths), data.features.widths(), options};
}

}  // namespace testing
