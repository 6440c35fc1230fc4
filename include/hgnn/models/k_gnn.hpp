// The k-GNN (Morris et al., AAAI 2019), in its local form on ordered tuples (Morris, Rattan and
// Mutzel, NeurIPS 2020).
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "hgnn/models/graph_classifier.hpp"
#include "hgnn/nn/graph_conv.hpp"
#include "hgnn/wl/tuples.hpp"

namespace hgnn {

struct KGnnOptions {
    Index classes = 0;
    int k = 2;  ///< 1 to 3; with 1 it is a plain network of GraphConv layers
    Index hidden = 32;
    Index layers = 4;
    Index relations = 1;  ///< of the graph sets that it reads
    Readout readout = Readout::mean;
    double dropout = 0;                                 ///< on the readout
    std::size_t memory_budget = default_memory_budget;  ///< for the tuples of one batch
    std::uint64_t seed = 0;                             ///< of the initial weights

    static void visit_fields(auto& self, const auto& visit) {
        visit("classes", self.classes);
        visit("k", self.k);
        visit("hidden", self.hidden);
        visit("layers", self.layers);
        visit("relations", self.relations);
        visit("readout", self.readout);
        visit("dropout", self.dropout);
        visit("memory_budget", self.memory_budget, false);  // it is the machine's
        visit("seed", self.seed);
    }
};

/// Classifies graphs by GraphConv layers on their k-tuples. A tuple's input is its vertices'
/// features, which of them are the same vertex, and which are joined. It can tell apart no more
/// than delta-k-LWL, which for k > 1 is more than 1-WL. A graph of n vertices costs n^k rows.
template <Real Scalar>
class KGnn : public detail::GraphClassifier<GraphConv<Scalar>> {
public:
    using Options = KGnnOptions;

    static constexpr std::string_view name = "k-gnn";

    KGnn(Index feature_width, const Options& options)
        : detail::GraphClassifier<GraphConv<Scalar>>(
              tuple_width(feature_width, options),
              {options.classes, options.layers, options.dropout},
              GraphConvOptions{options.hidden, options.k * options.relations},
              Random(options.seed)),
          feature_width_(feature_width),
          options_(options) {}
    KGnn(const GraphShape& shape, const Options& options)
        : KGnn(shape.feature_width, detail::made_for(shape, options)) {}

    [[nodiscard]] const Options& options() const { return options_; }
    void set_memory_budget(std::size_t bytes) { options_.memory_budget = bytes; }

    /// `features` has a row per vertex of `graphs`. Throws LimitError past the memory budget.
    [[nodiscard]] GraphBatch<Scalar> batch(const GraphSet& graphs, Matrix<Scalar> features,
                                           Purpose purpose = Purpose::inference) const {
        detail::require_features(graphs, features, feature_width_);
        detail::require_relations(std::ssize(graphs.relations()), options_.relations);
        if (options_.k == 1) {
            return {graphs, std::move(features), options_.readout, purpose};
        }
        require_budget(graphs);
        const detail::Tuples tuples(graphs, options_.k);
        Matrix<Scalar> inputs(tuples.size(), tuple_width(feature_width_, options_));
        detail::parallel_rows(inputs.rows(), inputs.cols(), [&](Index tuple) {
            const detail::Tuples::Tuple members = tuples[tuple];
            Scalar* next = detail::row_data(inputs, tuple);
            for (int position = 0; position < options_.k; ++position) {
                next = std::copy_n(detail::row_data(features, members[position]), feature_width_,
                                   next);
            }
            tuples.describe(
                members, [&](bool same) { *next++ = same ? 1 : 0; },
                [&](Index /*relation*/, std::optional<double> edge) {
                    *next++ = static_cast<Scalar>(edge.value_or(0));
                });
        });
        return {tuples.local_graphs(), std::move(inputs), options_.readout, purpose};
    }

private:
    static Index tuple_width(Index feature_width, const Options& options) {
        detail::require_between(options.k, 1, detail::Tuples::longest, "k");
        detail::require_width(feature_width, "the width of the features");
        detail::require_width(options.relations, "the number of relations");
        const Index k = options.k;
        return k == 1 ? feature_width
                      : k * feature_width + k * (k - 1) / 2 + k * k * options.relations;
    }

    /// Each layer keeps its input once per relation, and as much again for gradients.
    void require_budget(const GraphSet& graphs) const {
        const Index copies = 2 * (2 + options_.k * options_.relations);
        const Index numbers =
            copies * (tuple_width(feature_width_, options_) + options_.layers * options_.hidden);
        const double bytes = static_cast<double>(numbers * sizeof(Scalar)) *
                                 detail::Tuples::count(graphs, options_.k) +
                             36 * detail::Tuples::local_entries(graphs, options_.k);
        detail::Tuples::require_budget(graphs, options_.k, bytes, options_.memory_budget);
    }

    Index feature_width_;
    Options options_;
};

}  // namespace hgnn
