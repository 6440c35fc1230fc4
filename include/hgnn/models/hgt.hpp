// HGT: Ziniu Hu, Yuxiao Dong, Kuansan Wang and Yizhou Sun, "Heterogeneous graph transformer", WWW
// 2020, as PyG's HGTConv has it. A vertex type has its own keys k, queries q and values v, and a
// first-order relation r has, for each head of width d, matrices A_r and M_r and a number mu_r:
//
//     alpha_ij = softmax over all the edges of i of  q_i . (k_j A_r) mu_r / sqrt(d)
//     h_i' = s linear(GELU(sum_j alpha_ij v_j M_r)) + (1 - s) h_i,   s = sigmoid(the type's skip)
//
// A_r, mu_r and M_r are multiplied into the source type's weights first, so that one product gives
// a relation's keys and values. A linear layer and ReLU come before the layers, and one after.
#pragma once

#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/models/hgt/affine.hpp"
#include "hgnn/models/layered.hpp"
#include "hgnn/nn/activation.hpp"

namespace hgnn {

struct HgtOptions {
    Index classes = 0;
    Index hidden = 16;  ///< the width of one head
    Index heads = 4;
    Index layers = 3;
    double dropout = 0.7;    ///< on the features, their projection, and each layer's messages
    Index neighbors = 0;     ///< the most that a vertex reads in one relation; 0 is all
    std::uint64_t seed = 0;  ///< of the initial weights and the samples
    double max_norm = 0;     ///< see FeatureInputOptions; plan_run sets it

    static void visit_fields(auto& self, const auto& visit) {
        detail::visit_layered_fields(self, visit);
        visit("heads", self.heads);
        visit("layers", self.layers);
        visit("max_norm", self.max_norm, self.max_norm > 0);
    }
};

namespace detail {

template <Real Number>
class HgtLayer {
public:
    using Scalar = Number;

    struct State {
        Buffer<Scalar> folded;       // for each range of slots, (width + 1) x 2 width, bias last
        Buffer<Scalar> keys_values;  // slots x 2 width
        Buffer<Scalar> queries;
        Buffer<Scalar> alpha;
        Buffer<Scalar> messages;  // after GELU and dropout
        Buffer<Scalar> slopes;    // of those
        Buffer<Scalar> output;
    };

    struct Scratch {
        Buffer<Scalar> of_rows;
        Buffer<Scalar> of_alpha;
        Buffer<Scalar> of_folded;
        Buffer<Scalar> of_input;
    };

    HgtLayer(const std::string& name, const Schema& schema, const HgtOptions& options,
             Random& random)
        : heads_(options.heads),
          d_(options.hidden),
          width_(heads_ * d_),
          dropout_(options.dropout),
          key_matrices_(glorot_stack<Scalar>(name + ".keys", std::ssize(schema.steps()) * heads_,
                                             d_, d_, random)),
          value_matrices_(glorot_stack<Scalar>(
              name + ".values", std::ssize(schema.steps()) * heads_, d_, d_, random)),
          priors_(name + ".priors", std::ssize(schema.steps()), heads_),
          skips_(name + ".skips", 1, schema.vertex_type_count()) {
        priors_.value.setOnes();
        skips_.value.setOnes();
        for (const Step step : schema.steps()) {
            source_types_.push_back(schema.to(step));
        }
        for (const std::string& type : schema.vertex_types()) {
            own_.push_back(
                glorot<Scalar>(concat(name, ".kqv.", type), width_ + 1, 3 * width_, random));
            own_.back().value.row(width_).setZero();
            outputs_.emplace_back(concat(name, ".output.", type), width_, width_, random);
        }
    }

    void forward(const SlotBlock& block, const ConstMatrixRef<Scalar>& input, const Pass& pass,
                 State& state) const {
        const Index rows = std::ssize(block.self);
        auto keys_values = state.keys_values.resize(block.edges.cols(), 2 * width_);
        state.folded.resize(std::ssize(block.ranges) * (width_ + 1), 2 * width_);
        for (Index n = 0; const SlotRange& range : block.ranges) {
            auto folded = state.folded.view().middleRows(n++ * (width_ + 1), width_ + 1);
            fold(range.kind, folded);
            affine<Scalar>(input, block.sources_of(range), folded, range.of(keys_values));
        }
        auto queries = state.queries.resize(rows, width_);
        for (const SlotRange& type : block.left_out) {
            affine<Scalar>(input, selves(block, type),
                           own_[type.kind].value.middleCols(width_, width_), type.of(queries));
        }
        entry_dots<Scalar>(block.edges, queries, keys_values.leftCols(width_),
                           state.alpha.resize(block.edges.entries(), heads_));
        entry_softmax(block.edges, state.alpha);
        auto messages = state.messages.resize(rows, width_);
        entry_sums<Scalar>(block.edges, state.alpha.view(), keys_values.rightCols(width_),
                           messages);
        gelu(state.messages, state.slopes);
        dropout<Scalar>(messages, dropout_, pass);
        auto output = state.output.resize(rows, width_);
        for (const SlotRange& type : block.left_out) {
            outputs_[type.kind].forward(type.of(messages), type.of(output));
            const P s = P::all(gate(type.kind));
            parallel_rows(type.count, width_, [&](Index n) {
                Scalar* row = row_data(output, type.first + n);
                map_packs(
                    width_, row, [&](P fresh, P old) { return multiply_add(s, fresh - old, old); },
                    row, row_data(input, block.self[type.first + n]));
            });
        }
    }

    /// Turns the gradient of the output into that of the input. What forward saved gives way to its
    /// gradient as soon as it is not needed.
    void backward(const SlotBlock& block, const ConstMatrixRef<Scalar>& input, const Pass& pass,
                  State& state, Buffer<Scalar>& gradient, Scratch& scratch) {
        auto of_input = scratch.of_input.resize(block.inputs, width_);
        parallel_rows(block.inputs, width_, [&](Index i) { of_input.row(i).setZero(); });
        auto of_rows = scratch.of_rows.resize(gradient.rows(), width_);
        for (const SlotRange& type : block.left_out) {
            skip_backward(type, selves(block, type), input, state, gradient.view(), of_input);
            outputs_[type.kind].backward(type.of(state.messages.view()), type.of(gradient.view()),
                                         type.of(of_rows));
        }
        dropout<Scalar>(of_rows, dropout_, pass);
        parallel_rows(of_rows.rows(), width_, [&](Index i) {
            of_rows.row(i).array() *= state.slopes.view().row(i).array();
        });

        auto keys = state.keys_values.view().leftCols(width_);
        auto values = state.keys_values.view().rightCols(width_);
        auto of_scores = scratch.of_alpha.resize(block.edges.entries(), heads_);
        entry_dots<Scalar>(block.edges, of_rows, values, of_scores);
        entry_softmax_backward(block.edges, state.alpha, scratch.of_alpha);
        entry_sums<Scalar>(block.by_slot, state.alpha.view(), of_rows, values);
        entry_sums<Scalar>(block.edges, of_scores, keys, of_rows);  // now that of the queries
        entry_sums<Scalar>(block.by_slot, of_scores, state.queries.view(), keys);

        for (const SlotRange& type : block.left_out) {
            Parameter<Scalar>& own = own_[type.kind];
            affine_backward<Scalar>(input, selves(block, type),
                                    own.value.middleCols(width_, width_), type.of(of_rows),
                                    own.gradient.middleCols(width_, width_), of_input);
        }
        for (Index n = 0; const SlotRange& range : block.ranges) {
            auto of_folded = scratch.of_folded.resize(width_ + 1, 2 * width_);
            of_folded.setZero();
            affine_backward<Scalar>(input, block.sources_of(range),
                                    state.folded.view().middleRows(n++ * (width_ + 1), width_ + 1),
                                    range.of(state.keys_values.view()), of_folded, of_input);
            fold_backward(range.kind, of_folded);
        }
        std::swap(gradient, scratch.of_input);
    }

    static void visit_parameters(auto& self, const auto& visit) {
        for (auto* part :
             {&self.key_matrices_, &self.value_matrices_, &self.priors_, &self.skips_}) {
            visit(*part);
        }
        for (std::size_t type = 0; type < self.own_.size(); ++type) {
            visit(self.own_[type]);
            Linear<Scalar>::visit_parameters(self.outputs_[type], visit);
        }
    }

private:
    using P = Pack<Scalar>;

    static std::span<const Vertex> selves(const SlotBlock& block, const SlotRange& type) {
        return std::span(block.self).subspan(type.first, type.count);
    }

    [[nodiscard]] Scalar gate(Index type) const {
        return 1 / (1 + std::exp(-skips_.value(0, type)));
    }
    [[nodiscard]] Scalar root_of_d() const { return std::sqrt(static_cast<Scalar>(d_)); }

    /// Calls visit(head, its columns of the source type's weights, its columns of the folded
    /// weights, its rows of the relation's matrices).
    void for_each_head(Index step, bool keys, const auto& visit) const {
        for (Index head = 0; head < heads_; ++head) {
            visit(head, (keys ? 0 : 2 * width_) + head * d_, (keys ? 0 : width_) + head * d_,
                  (step * heads_ + head) * d_);
        }
    }

    void fold(Index step, MatrixRef<Scalar> folded) const {
        const Matrix<Scalar>& own = own_[source_types_[step]].value;
        for (const bool keys : {true, false}) {
            for_each_head(step, keys, [&](Index head, Index from, Index to, Index row) {
                multiply<Scalar>(
                    folded.middleCols(to, d_), own.middleCols(from, d_),
                    (keys ? key_matrices_ : value_matrices_).value.middleRows(row, d_));
                folded.middleCols(to, d_) *= keys ? priors_.value(step, head) / root_of_d() : 1;
            });
        }
    }

    void fold_backward(Index step, MatrixRef<Scalar> of_folded) {
        Parameter<Scalar>& own = own_[source_types_[step]];
        Matrix<Scalar> of_scaled(d_, d_);
        for (const bool keys : {true, false}) {
            Parameter<Scalar>& matrices = keys ? key_matrices_ : value_matrices_;
            for_each_head(step, keys, [&](Index head, Index from, Index to, Index row) {
                auto part = of_folded.middleCols(to, d_);
                multiply<Scalar>(of_scaled, own.value.middleCols(from, d_), part,
                                 {.transpose_left = true});
                const Scalar scale = keys ? priors_.value(step, head) / root_of_d() : 1;
                if (keys) {
                    priors_.gradient(step, head) +=
                        dot(d_ * d_, of_scaled.data(), row_data(matrices.value, row)) / root_of_d();
                }
                add_scaled(d_ * d_, row_data(matrices.gradient, row), scale, of_scaled.data());
                part *= scale;
                multiply<Scalar>(own.gradient.middleCols(from, d_), part,
                                 matrices.value.middleRows(row, d_),
                                 {.transpose_right = true, .accumulate = true});
            });
        }
    }

    /// Leaves in `gradient` that of the linear layer. dh'/d(skip) is (1 - s) (h' - h).
    void skip_backward(const SlotRange& type, std::span<const Vertex> own,
                       const ConstMatrixRef<Scalar>& input, const State& state,
                       MatrixRef<Scalar> gradient, MatrixRef<Scalar> of_input) {
        const Scalar s = gate(type.kind);
        std::vector<Scalar> terms(type.count);
        parallel_rows(type.count, width_, [&](Index n) {
            Scalar* g = row_data(gradient, type.first + n);
            terms[n] = dot(width_, g, row_data(state.output.view(), type.first + n)) -
                       dot(width_, g, row_data(input, own[n]));
            add_scaled(width_, row_data(of_input, own[n]), 1 - s, g);
            map_packs(width_, g, [&](P x) { return x * P::all(s); }, g);
        });
        skips_.gradient(0, type.kind) +=
            (1 - s) * static_cast<Scalar>(std::accumulate(terms.begin(), terms.end(), 0.0));
    }

    Index heads_;
    Index d_;
    Index width_;
    double dropout_;
    std::vector<Index> source_types_;     // by relation
    Parameter<Scalar> key_matrices_;      // A, by relation and then by head, one below the other
    Parameter<Scalar> value_matrices_;    // M, likewise
    Parameter<Scalar> priors_;            // mu: relations x heads
    Parameter<Scalar> skips_;             // by vertex type
    std::vector<Parameter<Scalar>> own_;  // by vertex type: the weights of k, q and v, bias last
    std::vector<Linear<Scalar>> outputs_;
};

template <Real Number>
class HgtNetwork {
public:
    using Scalar = Number;
    using Options = HgtOptions;
    using Blocks = std::vector<SlotBlock>;

    struct State {
        std::vector<typename HgtLayer<Scalar>::State> layers;
        typename HgtLayer<Scalar>::Scratch scratch;
        Buffer<Scalar> logits;
        Buffer<Scalar> embeddings;
    };

    static FeatureInputOptions input_options(const Options& options) {
        return {options.heads * options.hidden, true, options.dropout, options.max_norm};
    }

    HgtNetwork(const Schema& schema, Index in, const Options& options, Random& random)
        : options_(options), classifier_("classifier", in, options.classes, random) {
        for (Index n = 0; n < require_layers(options.layers); ++n) {
            layers_.emplace_back(concat("layer.", n), schema, options, random);
        }
    }

    Blocks blocks(const HeteroGraph& graph, std::vector<Vertex> rows, const BatchRequest& request,
                  std::vector<TypedVertex>& inputs) const {
        return sampled_blocks<SlotBlock>(graph, std::move(rows), request, options_, inputs,
                                         std::ssize(graph.schema().steps()));
    }

    void forward(const Blocks& blocks, Buffer<Scalar>& input, const Pass& pass,
                 State& state) const {
        activate(Activation::relu, input);
        dropout<Scalar>(input.view(), options_.dropout, pass.part(-2));
        state.layers.resize(layers_.size());
        for (Index n = 0; n < options_.layers; ++n) {
            layers_[n].forward(blocks[n], (n == 0 ? input : state.layers[n - 1].output).view(),
                               pass.part(n), state.layers[n]);
        }
        const auto last = state.layers.back().output.view();
        state.embeddings.resize(last.rows(), last.cols()) = last;
        classifier_.forward(last, state.logits.resize(last.rows(), options_.classes));
    }

    void backward(const Blocks& blocks, const Buffer<Scalar>& input, const Pass& pass, State& state,
                  Buffer<Scalar>& gradient) {
        classifier_.backward(state.embeddings.view(), gradient);
        for (Index n = options_.layers; n-- > 0;) {
            layers_[n].backward(blocks[n], (n == 0 ? input : state.layers[n - 1].output).view(),
                                pass.part(n), state.layers[n], gradient, state.scratch);
        }
        dropout<Scalar>(gradient.view(), options_.dropout, pass.part(-2));
        scale_by_slope(Activation::relu, input, gradient);
    }

    static void visit_parameters(auto& self, const auto& visit) {
        for (auto& layer : self.layers_) {
            HgtLayer<Scalar>::visit_parameters(layer, visit);
        }
        Linear<Scalar>::visit_parameters(self.classifier_, visit);
    }

private:
    Options options_;
    Linear<Scalar> classifier_;
    std::vector<HgtLayer<Scalar>> layers_;
};

}  // namespace detail

///     Hgt<float> model(graph.schema(), features.widths(), {.classes = labels.classes()});
template <Real Scalar>
class Hgt : public detail::LayeredModel<detail::HgtNetwork<Scalar>> {
public:
    using detail::LayeredModel<detail::HgtNetwork<Scalar>>::LayeredModel;

    static constexpr std::string_view name = "hgt";
};

}  // namespace hgnn
