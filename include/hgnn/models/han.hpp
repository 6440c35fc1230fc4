// HAN: Xiao Wang et al., "Heterogeneous graph attention network", WWW 2019.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/models/two_level.hpp"

namespace hgnn {

/// Implementations of HAN differ. Both of these weigh the meta-paths once for all vertices; the
/// authors' own code, which weighs them per vertex, is not offered.
enum class HanVariant : std::uint8_t {
    /// DGL's example: per meta-path a GAT layer with its own weights and bias, self-loops and ELU.
    gat_per_path,
    /// PyG's HANConv: one projection per vertex type for all meta-paths, no self-loops, and ReLU.
    projection_per_type,
};

inline std::vector<std::string> names_of(HanVariant /*any*/) {
    return {"gat_per_path", "projection_per_type"};
}

/// The defaults are the paper's.
struct HanOptions {
    Index classes = 0;
    Index hidden = 8;  ///< the width of one head
    Index heads = 8;
    Index semantic_width = 128;  ///< the width of q; HANConv's is hidden * heads
    Index projection = 128;      ///< for gat_per_path, where the types' features differ in width
    double dropout = 0.6;        ///< on the features
    double attention_dropout = 0.6;
    Scope scope = Scope::batch;
    HanVariant variant = HanVariant::gat_per_path;
    std::uint64_t seed = 0;  ///< of the initial weights
    RowLimit neighbors{};    ///< of one vertex on one meta-path, apart from itself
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
        visit("variant", self.variant);
        visit("neighbors", self.neighbors, self.neighbors.entries > 0);
    }
};

/// REGATHER's two levels of attention, over meta-paths that the user names.
///
///     const auto paths = named_paths(graph.schema(), {"writes/~writes"});
///     Han<float> model(paths, features.widths(), {.classes = labels.classes()});
template <Real Scalar>
class Han : public detail::TwoLevelModel<Scalar> {
public:
    using Options = HanOptions;

    static constexpr std::string_view name = "han";
    static constexpr bool reads_meta_paths = true;
    static constexpr Index planned_batch_size = 512;
    static constexpr UsualTraining usual_training = detail::attention_training;

    /// A meta-path through a hub joins nearly all pairs, and attention over them all comes out
    /// close to one mean. So a vertex reads the few that most paths lead to.
    [[nodiscard]] static Options usual_options(Options options) {
        options.attention_dropout = detail::usual_attention_dropout;
        options.max_norm = detail::usual_max_norm;
        if (options.neighbors.entries == 0) {
            options.neighbors = {8, RowChoice::most_paths, options.neighbors.seed};
        }
        return options;
    }

    Han(RelationPaths meta_paths, std::vector<Index> feature_widths, const Options& options)
        : detail::TwoLevelModel<Scalar>(std::move(meta_paths), std::move(feature_widths),
                                        stack(options), Random(options.seed)),
          options_(options) {}
    Han(const VertexShape& shape, const Options& options)
        : Han(shape.paths, shape.feature_widths, detail::with_classes(options, shape.outputs)) {}

    [[nodiscard]] const Options& options() const { return options_; }

private:
    static detail::TwoLevelOptions stack(const Options& options) {
        const bool per_path = options.variant == HanVariant::gat_per_path;
        const Index width = detail::require_width(options.hidden, "the hidden width") *
                            detail::require_width(options.heads, "the number of heads");
        return {.classes = options.classes,
                .input = {.projection = per_path ? options.projection : width,
                          .always_project = !per_path,
                          .dropout = options.dropout,
                          .max_norm = options.max_norm},
                .attention = {.heads = options.heads,
                              .head_width = options.hidden,
                              .activation = per_path ? Activation::elu : Activation::relu,
                              .bias = per_path,
                              .project = per_path,
                              .attention_dropout = options.attention_dropout},
                .semantic_width = options.semantic_width,
                .scope = options.scope,
                .self_loops = per_path,
                .neighbors = options.neighbors,
                .advice = options.scope == Scope::batch ? "Lower `batch_size`, sample `neighbors`"
                                                        : "Take `scope` batch, sample `neighbors`"};
    }

    Options options_;
};

}  // namespace hgnn
