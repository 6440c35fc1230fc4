// R-GCN: Michael Schlichtkrull et al., "Modeling relational data with graph convolutional
// networks", ESWC 2018. A layer has a matrix for each first-order relation r:
//
//     h_i' = h_i W_0 + b + sum_r (the mean of h_j over the neighbours j of i in r) W_r
//
// ReLU lies between the layers, and the last one gives the logits.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "hgnn/core/aggregate.hpp"
#include "hgnn/models/layered.hpp"
#include "hgnn/nn/activation.hpp"

namespace hgnn {

struct RgcnOptions {
    Index classes = 0;
    Index hidden = 64;  ///< also the common width, where the types' features differ in width
    Index layers = 3;
    Index bases = 0;       ///< every W_r is a learned mix of so many matrices; with 0 each is free
    bool sage = false;     ///< a W_0 and b for each vertex type, which is heterogeneous GraphSAGE
    double dropout = 0.5;  ///< on the features, and between the layers
    Index neighbors = 0;   ///< the most that a vertex reads in one relation; 0 is all
    std::uint64_t seed = 0;  ///< of the initial weights and the samples

    static void visit_fields(auto& self, const auto& visit) {
        detail::visit_layered_fields(self, visit);
        visit("layers", self.layers);
        visit("bases", self.bases);
        visit("sage", self.sage);
    }
};

namespace detail {

template <Real Number>
class RgcnNetwork {
public:
    using Scalar = Number;
    using Options = RgcnOptions;
    using Blocks = std::vector<MeanBlock<Scalar>>;

    struct State {
        std::vector<Buffer<Scalar>> slots;    // of each layer, before its matrices
        std::vector<Buffer<Scalar>> mixed;    // each layer's W_r, if it has bases
        std::vector<Buffer<Scalar>> outputs;  // of the layers before the last
        Buffer<Scalar> logits;
        Buffer<Scalar> embeddings;
        Buffer<Scalar> products;  // the slots after the matrices, or their gradient
        Buffer<Scalar> of_mixed;
    };

    static FeatureInputOptions input_options(const Options& options) {
        return {.projection = options.hidden, .dropout = options.dropout};
    }

    RgcnNetwork(const Schema& schema, Index in, const Options& options, Random& random)
        : options_(options), steps_(std::ssize(schema.steps())) {
        require_between(options.bases, 0, 1024, "`bases`");
        const Index roots = options.sage ? schema.vertex_type_count() : 1;
        for (Index n = 0; n < require_layers(options.layers); ++n) {
            const Index out = n + 1 == options.layers ? options.classes : options.hidden;
            const auto name = [&](const char* part) { return concat("layer.", n, '.', part); };
            layers_.push_back({
                glorot_stack<Scalar>(name("weight"), options.bases > 0 ? options.bases : steps_, in,
                                     out, random),
                glorot<Scalar>(name("mix"), steps_, options.bases, random),
                glorot_stack<Scalar>(name("root"), roots, in, out, random),
                {name("bias"), roots, out},
            });
            in = out;
        }
    }

    Blocks blocks(const HeteroGraph& graph, std::vector<Vertex> rows, const BatchRequest& request,
                  std::vector<TypedVertex>& inputs) const {
        return sampled_blocks<MeanBlock<Scalar>>(graph, std::move(rows), request, options_, inputs);
    }

    void forward(const Blocks& blocks, Buffer<Scalar>& input, const Pass& pass,
                 State& state) const {
        for (auto* list : {&state.slots, &state.mixed, &state.outputs}) {
            list->resize(layers_.size());
        }
        for (Index n = 0; n < options_.layers; ++n) {
            const Layer& layer = layers_[n];
            const MeanBlock<Scalar>& block = blocks[n];
            const auto below = (n == 0 ? input : state.outputs[n - 1]).view();
            if (options_.bases > 0) {
                state.mixed[n].resize(steps_ * below.cols(), layer.out());
                multiply<Scalar>(flat(state.mixed[n].view(), steps_), layer.mix.value,
                                 flat(layer.weight.value, options_.bases));
            }
            auto slots = state.slots[n].resize(block.gather.rows(), below.cols());
            aggregate(block.gather, ScaledRows<Scalar>{below}, RowSum<Scalar>(slots));
            auto products = state.products.resize(slots.rows(), layer.out());
            for (const SlotRange& range : block.ranges) {
                multiply_with_bias<Scalar>(
                    range.of(products), range.of(slots), matrix(n, range.kind, state),
                    range.kind >= steps_ ? row_data(layer.bias.value, root_of(range.kind))
                                         : nullptr);
            }
            const bool last = n + 1 == options_.layers;
            auto output =
                (last ? state.logits : state.outputs[n]).resize(block.combine.rows(), layer.out());
            aggregate(block.combine, ScaledRows<Scalar>{products}, RowSum<Scalar>(output));
            if (last) {
                gather_rows<Scalar>(below, block.self, state.embeddings);
            } else {
                activate(Activation::relu, state.outputs[n]);
                dropout<Scalar>(output, options_.dropout, pass.part(n));
            }
        }
    }

    void backward(const Blocks& blocks, const Buffer<Scalar>& /*input*/, const Pass& pass,
                  State& state, Buffer<Scalar>& gradient) {
        for (Index n = options_.layers; n-- > 0;) {
            Layer& layer = layers_[n];
            const MeanBlock<Scalar>& block = blocks[n];
            if (n + 1 < options_.layers) {
                dropout<Scalar>(gradient.view(), options_.dropout, pass.part(n));
                scale_by_slope(Activation::relu, state.outputs[n], gradient);
            }
            auto slots = state.slots[n].view();
            const Index in = slots.cols();
            auto of_products = state.products.resize(slots.rows(), layer.out());
            aggregate(block.combine_back, ScaledRows<Scalar>{gradient.view()},
                      RowSum<Scalar>(of_products));
            auto of_mixed = state.of_mixed.resize(state.mixed[n].rows(), layer.out());
            of_mixed.setZero();
            MatrixRef<Scalar> of_steps = options_.bases > 0
                                             ? MatrixRef<Scalar>(of_mixed)
                                             : MatrixRef<Scalar>(layer.weight.gradient);
            for (const SlotRange& range : block.ranges) {
                const auto own = range.of(of_products);
                const auto add_gradient = [&](MatrixRef<Scalar> stack, Index number) {
                    multiply<Scalar>(stack.middleRows(number * in, in), range.of(slots), own,
                                     {.transpose_left = true, .accumulate = true});
                };
                if (range.kind < steps_) {
                    add_gradient(of_steps, range.kind);
                } else {
                    add_gradient(layer.root.gradient, root_of(range.kind));
                    add_column_sums<Scalar>(row_data(layer.bias.gradient, root_of(range.kind)),
                                            own);
                }
                // The slots are not needed again, so their gradient takes their place.
                multiply<Scalar>(range.of(slots), own, matrix(n, range.kind, state),
                                 {.transpose_right = true});
            }
            if (options_.bases > 0) {
                multiply<Scalar>(layer.mix.gradient, flat(of_mixed, steps_),
                                 flat(layer.weight.value, options_.bases),
                                 {.transpose_right = true, .accumulate = true});
                multiply<Scalar>(flat(layer.weight.gradient, options_.bases), layer.mix.value,
                                 flat(of_mixed, steps_),
                                 {.transpose_left = true, .accumulate = true});
            }
            aggregate(block.gather_back, ScaledRows<Scalar>{slots},
                      RowSum<Scalar>(gradient.resize(block.gather.cols(), in)));
        }
    }

    static void visit_parameters(auto& self, const auto& visit) {
        for (auto& layer : self.layers_) {
            visit(layer.weight);
            if (self.options_.bases > 0) {
                visit(layer.mix);
            }
            visit(layer.root);
            visit(layer.bias);
        }
    }

private:
    struct Layer {
        Parameter<Scalar> weight;  // the W_r or the bases, one below the other
        Parameter<Scalar> mix;     // relations x bases
        Parameter<Scalar> root;    // the W_0, likewise
        Parameter<Scalar> bias;

        [[nodiscard]] Index out() const { return bias.value.cols(); }
    };

    /// A stack of `count` matrices, with each as one row.
    static auto flat(auto&& stack, Index count) {
        constexpr bool fixed = std::is_const_v<std::remove_pointer_t<decltype(stack.data())>>;
        using Flat = std::conditional_t<fixed, const Matrix<Scalar>, Matrix<Scalar>>;
        return Eigen::Map<Flat>(stack.data(), count, stack.size() / std::max<Index>(count, 1));
    }

    [[nodiscard]] Index root_of(Index kind) const { return options_.sage ? kind - steps_ : 0; }

    [[nodiscard]] Eigen::Map<const Matrix<Scalar>> matrix(Index n, Index kind,
                                                          const State& state) const {
        const Layer& layer = layers_[n];
        const Index in = state.slots[n].cols();
        const Scalar* steps =
            options_.bases > 0 ? state.mixed[n].view().data() : layer.weight.value.data();
        return {kind < steps_ ? steps + kind * in * layer.out()
                              : row_data(layer.root.value, root_of(kind) * in),
                in, layer.out()};
    }

    Options options_;
    Index steps_;
    std::vector<Layer> layers_;
};

}  // namespace detail

///     Rgcn<float> model(graph.schema(), features.widths(), {.classes = labels.classes()});
template <Real Scalar>
class Rgcn : public detail::LayeredModel<detail::RgcnNetwork<Scalar>> {
public:
    using detail::LayeredModel<detail::RgcnNetwork<Scalar>>::LayeredModel;

    static constexpr std::string_view name = "rgcn";
};

}  // namespace hgnn
