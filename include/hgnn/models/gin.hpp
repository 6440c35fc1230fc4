// GIN: Keyulu Xu et al., "How powerful are graph neural networks?", ICLR 2019.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include "hgnn/models/graph_classifier.hpp"
#include "hgnn/nn/gin_conv.hpp"

namespace hgnn {

struct GinOptions {
    Index classes = 0;
    Index hidden = 32;
    Index layers = 4;     ///< rounds of message passing
    Index relations = 1;  ///< of the graph sets that it reads
    Readout readout = Readout::sum;
    bool learn_epsilon = false;
    double dropout = 0.5;    ///< on the readout
    std::uint64_t seed = 0;  ///< of the initial weights

    static void visit_fields(auto& self, const auto& visit) {
        visit("classes", self.classes);
        visit("hidden", self.hidden);
        visit("layers", self.layers);
        visit("relations", self.relations);
        visit("readout", self.readout);
        visit("learn_epsilon", self.learn_epsilon);
        visit("dropout", self.dropout);
        visit("seed", self.seed);
    }
};

/// Classifies graphs. It can tell apart no more than 1-WL does in as many rounds as it has layers.
///
///     const auto features = one_hot<float>(data.graphs.labels());
///     Gin<float> model(features.cols(), {.classes = 2});
///     fit(model, GraphTask(data.graphs, features, data.classes));
template <Real Scalar>
class Gin : public detail::GraphClassifier<GinConv<Scalar>> {
public:
    using Options = GinOptions;

    static constexpr std::string_view name = "gin";

    Gin(Index feature_width, const Options& options)
        : detail::GraphClassifier<GinConv<Scalar>>(
              feature_width, {options.classes, options.layers, options.dropout},
              GinConvOptions{options.hidden, options.relations, options.learn_epsilon},
              Random(options.seed)),
          feature_width_(feature_width),
          options_(options) {}
    Gin(const GraphShape& shape, const Options& options)
        : Gin(shape.feature_width, detail::made_for(shape, options)) {}

    [[nodiscard]] const Options& options() const { return options_; }

    /// `features` has a row per vertex of `graphs`.
    [[nodiscard]] GraphBatch<Scalar> batch(const GraphSet& graphs, Matrix<Scalar> features,
                                           Purpose purpose = Purpose::inference) const {
        detail::require_features(graphs, features, feature_width_);
        return {graphs, std::move(features), options_.readout, purpose};
    }

private:
    Index feature_width_;
    Options options_;
};

}  // namespace hgnn
