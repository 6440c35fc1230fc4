// REGATHER: See Hian Lee, Feng Ji and Wee Peng Tay, "Learning on heterogeneous graphs using
// high-order relations", ICASSP 2021.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/models/two_level.hpp"

namespace hgnn {

struct RegatherOptions {
    Index classes = 0;
    Index hidden = 64;  ///< the width of one head
    Index heads = 1;
    Index semantic_width = 128;  ///< the width of q
    Index projection = 128;      ///< the common width, where the types' features differ in width
    double dropout = 0.6;        ///< on the features
    double attention_dropout = 0.6;
    Scope scope = Scope::batch;
    std::uint64_t seed = 0;  ///< of the initial weights
    RowLimit neighbors{};    ///< of one vertex in one relation, apart from itself
    double max_norm = 0;     ///< see FeatureInputOptions

    static void visit_fields(auto& self, const auto& visit) {
        visit("classes", self.classes);
        visit("hidden", self.hidden);
        visit("heads", self.heads);
        visit("projection", self.projection);
        visit("dropout", self.dropout);
        visit("attention_dropout", self.attention_dropout);
        visit("seed", self.seed);
        visit("max_norm", self.max_norm, self.max_norm > 0);
        visit("semantic_width", self.semantic_width);
        visit("scope", self.scope);
        visit("neighbors", self.neighbors, self.neighbors.entries > 0);
    }
};

/// A graph attention layer for every relation of a set, each with a self-loop on every vertex, and
/// attention over the relations. The paper's model is Scope::all over all relations; the other
/// scopes need only the relations that start at the labelled type.
///
///     const auto paths = relation_paths(graph, {.order = 3, .from = "author"});
///     Regather<float> model(paths, features.widths(), {.classes = labels.classes()});
///     fit(model, VertexTask(graph, features, labels, {.train = 0.2}));
template <Real Scalar>
class Regather : public detail::TwoLevelModel<Scalar> {
public:
    using Options = RegatherOptions;

    static constexpr std::string_view name = "regather";
    static constexpr Index planned_batch_size = 512;
    static constexpr UsualTraining usual_training = detail::attention_training;

    [[nodiscard]] static Options usual_options(Options options) {
        options.attention_dropout = detail::usual_attention_dropout;
        options.max_norm = detail::usual_max_norm;
        return options;
    }

    Regather(RelationPaths paths, std::vector<Index> feature_widths, const Options& options)
        : detail::TwoLevelModel<Scalar>(
              std::move(paths), std::move(feature_widths),
              {.classes = options.classes,
               .input = {.projection = options.projection,
                         .dropout = options.dropout,
                         .max_norm = options.max_norm},
               .attention = {.heads = options.heads,
                             .head_width = options.hidden,
                             .attention_dropout = options.attention_dropout},
               .semantic_width = options.semantic_width,
               .scope = options.scope,
               .self_loops = true,
               .neighbors = options.neighbors,
               .advice = options.scope == Scope::batch
                             ? "Lower `order` or `batch_size`, sample `neighbors`"
                             : "Lower `order`, take `scope` batch, sample `neighbors`"},
              Random(options.seed)),
          options_(options) {}
    Regather(const VertexShape& shape, const Options& options)
        : Regather(shape.paths, shape.feature_widths,
                   detail::with_classes(options, shape.outputs)) {}

    static RelationSetOptions relation_set(const Options& options, RelationSetOptions usual) {
        if (options.scope == Scope::all) {
            usual.from.clear();
        }
        return usual;
    }

    [[nodiscard]] const Options& options() const { return options_; }

private:
    Options options_;
};

}  // namespace hgnn
