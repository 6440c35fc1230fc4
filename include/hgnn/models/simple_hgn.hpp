// Simple-HGN: Qingsong Lv et al., "Are we really making much progress?", KDD 2021. It is GAT over
// all the edges and a self-loop, with a learned number e_r for each kind of edge and head:
//
//     u = h W,   a_ij = softmax over all the edges of i of LeakyReLU(u_i . a1 + u_j . a2 + e_r)
//     alpha = 0.95 a + 0.05 (the alpha of the layer before),   h_i' = ELU(sum_j alpha_ij u_j + h_i)
//
// The last h is scaled to length 1, and a linear layer gives the logits.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/models/layered.hpp"
#include "hgnn/nn/activation.hpp"

namespace hgnn {

struct SimpleHgnOptions {
    Index classes = 0;
    Index hidden = 16;  ///< the width of one head
    Index heads = 4;
    Index layers = 3;
    double dropout = 0.5;  ///< on the features, and on the input of every layer
    double attention_dropout = 0.5;
    Index neighbors = 0;     ///< the most that a vertex reads in one relation; 0 is all
    std::uint64_t seed = 0;  ///< of the initial weights and the samples
    double max_norm = 0;     ///< see FeatureInputOptions; plan_run sets it

    static void visit_fields(auto& self, const auto& visit) {
        detail::visit_layered_fields(self, visit);
        visit("heads", self.heads);
        visit("layers", self.layers);
        visit("max_norm", self.max_norm, self.max_norm > 0);
        visit("attention_dropout", self.attention_dropout);
    }
};

namespace detail {

template <Real Number>
class SimpleHgnLayer {
public:
    using Scalar = Number;

    struct State {
        Buffer<Scalar> input;    // after dropout
        Buffer<Scalar> vectors;  // u
        Buffer<Scalar> scorers;  // a1 and a2, as a matrix of width x 2 heads
        Buffer<Scalar> ends;     // u . a1 and u . a2
        Buffer<Scalar> values;   // u, by slot
        Buffer<Scalar> softmax;  // a
        Buffer<Scalar> alpha;    // and in backward what the next layer adds to its gradient
        Buffer<Scalar> dropped;  // alpha after dropout
        Buffer<Scalar> output;
        bool mixed_into_next = false;
    };

    struct Scratch {
        Buffer<Scalar> of_alpha;
        Buffer<Scalar> of_vectors;
        Buffer<Scalar> of_ends;
        Buffer<Scalar> of_input;
    };

    SimpleHgnLayer(const std::string& name, Index steps, const SimpleHgnOptions& options,
                   Random& random)
        : options_(options),
          width_(options.heads * options.hidden),
          weight_(glorot<Scalar>(name + ".weight", width_, width_, random)),
          attention_(
              glorot<Scalar>(name + ".attention", 2 * options.heads, options.hidden, random)),
          kinds_(name + ".kinds", steps + 1, options.heads) {}

    /// `before` is the block and the state of the layer before, or null.
    void forward(const SlotBlock& block, const ConstMatrixRef<Scalar>& input, const Pass& pass,
                 State& state, const SlotBlock* block_before, State* before) const {
        const Index heads = options_.heads;
        const Index entries = block.edges.entries();
        auto dropped_input = state.input.resize(input.rows(), width_);
        dropped_input = input;
        dropout<Scalar>(dropped_input, options_.dropout, pass.part(0));
        auto vectors = state.vectors.resize(input.rows(), width_);
        multiply<Scalar>(vectors, dropped_input, weight_.value);
        auto scorers = state.scorers.resize(width_, 2 * heads);
        scorers.setZero();
        for (Index n = 0; n < 2 * heads; ++n) {
            of_head(scorers, n) = attention_.value.row(n).transpose();
        }
        multiply<Scalar>(state.ends.resize(input.rows(), 2 * heads), vectors, scorers);
        gather_rows<Scalar>(vectors, block.sources, state.values);

        state.softmax.resize(entries, heads);
        for_each_score(block, state, [scores = state.softmax.view().data()](Index at, Scalar x) {
            scores[at] = std::max(x, slope * x);
        });
        entry_softmax(block.edges, state.softmax);
        auto alpha = state.alpha.resize(entries, heads);
        alpha = state.softmax.view();
        state.mixed_into_next = false;
        if (before != nullptr) {
            before->mixed_into_next = true;
            for_each_row_before(block, *block_before, [&](Index at, Index at_before, Index size) {
                map_packs(
                    size, alpha.data() + at,
                    [](P own, P old) { return multiply_add(P::all(memory), old - own, own); },
                    alpha.data() + at, before->alpha.view().data() + at_before);
            });
        }
        auto dropped = state.dropped.resize(entries, heads);
        dropped = alpha;
        drop_entries(state.dropped, pass);
        auto output = state.output.resize(block.edges.rows(), width_);
        entry_sums<Scalar>(block.edges, dropped, state.values.view(), output);
        parallel_rows(output.rows(), width_, [&](Index i) {
            add_scaled(width_, row_data(output, i), Scalar{1},
                       row_data(dropped_input, block.self[i]));
            activate(Activation::elu, width_, row_data(output, i));
        });
    }

    /// Turns the gradient of the output into that of the input.
    void backward(const SlotBlock& block, const Pass& pass, State& state,
                  const SlotBlock* block_before, State* before, Buffer<Scalar>& gradient,
                  Scratch& scratch) {
        scale_by_slope(Activation::elu, state.output, gradient);
        auto of_alpha = scratch.of_alpha.resize(block.edges.entries(), options_.heads);
        entry_dots<Scalar>(block.edges, gradient.view(), state.values.view(), of_alpha);
        drop_entries(scratch.of_alpha, pass);
        if (state.mixed_into_next) {
            of_alpha += state.alpha.view();
        }
        if (before != nullptr) {
            before->alpha.view().setZero();
            for_each_row_before(block, *block_before, [&](Index at, Index at_before, Index size) {
                add_scaled(size, before->alpha.view().data() + at_before, memory,
                           of_alpha.data() + at);
            });
            of_alpha *= 1 - memory;
        }
        entry_softmax_backward(block.edges, state.softmax, scratch.of_alpha);
        for_each_score(block, state, [of_scores = of_alpha.data()](Index at, Scalar x) {
            of_scores[at] *= x > 0 ? 1 : slope;
        });
        ends_backward(block, of_alpha, scratch);

        auto of_vectors = scratch.of_vectors.resize(block.inputs, width_);
        multiply<Scalar>(of_vectors, scratch.of_ends.view(), state.scorers.view(),
                         {.transpose_right = true});
        auto of_scorers = state.scorers.view();
        multiply<Scalar>(of_scorers, state.vectors.view(), scratch.of_ends.view(),
                         {.transpose_left = true});
        for (Index n = 0; n < of_scorers.cols(); ++n) {
            attention_.gradient.row(n) += of_head(of_scorers, n).transpose();
        }
        auto of_values = state.values.view();
        entry_sums<Scalar>(block.by_slot, state.dropped.view(), gradient.view(), of_values);
        for (const SlotRange& range : block.ranges) {
            add_to_rows<Scalar>(of_vectors, block.sources_of(range), range.of(of_values));
        }
        multiply<Scalar>(weight_.gradient, state.input.view(), of_vectors,
                         {.transpose_left = true, .accumulate = true});
        auto of_input = scratch.of_input.resize(block.inputs, width_);
        multiply<Scalar>(of_input, of_vectors, weight_.value, {.transpose_right = true});
        add_to_rows<Scalar>(of_input, block.self, gradient.view());
        dropout<Scalar>(of_input, options_.dropout, pass.part(0));
        std::swap(gradient, scratch.of_input);
    }

    static void visit_parameters(auto& self, const auto& visit) {
        visit(self.weight_);
        visit(self.attention_);
        visit(self.kinds_);
    }

private:
    using P = Pack<Scalar>;
    static constexpr auto slope = static_cast<Scalar>(0.05);
    static constexpr auto memory = static_cast<Scalar>(0.05);

    /// Where the n-th row of attention_ lies in State::scorers.
    [[nodiscard]] auto of_head(Eigen::Map<Matrix<Scalar>>& scorers, Index n) const {
        return scorers.col(n).segment(n % options_.heads * options_.hidden, options_.hidden);
    }

    /// All the loops are one kind.
    [[nodiscard]] Index kind_row(const SlotRange& range) const {
        return std::min(range.kind, kinds_.value.rows() - 1);
    }

    /// Dropout is quick on long rows, and an entry has only a few numbers.
    void drop_entries(Buffer<Scalar>& numbers, const Pass& pass) const {
        dropout<Scalar>(
            Eigen::Map<Matrix<Scalar>>(numbers.view().data(), numbers.cols(), numbers.rows()),
            options_.attention_dropout, pass.part(1));
    }

    /// Calls visit(place among the entries' numbers, what LeakyReLU takes there).
    void for_each_score(const SlotBlock& block, const State& state, const auto& visit) const {
        const Index heads = options_.heads;
        const auto ends = state.ends.view();
        for_each_row(block.edges.offsets(), [&](Index i, int /*worker*/) {
            const Scalar* own = row_data(ends, block.self[i]);
            const SlotRange* range = block.ranges.data();
            for (Index at = block.edges.offsets()[i] * heads;
                 const Vertex slot : block.edges.row(i)) {
                while (slot >= range->first + range->count) {
                    ++range;
                }
                const Scalar* other = row_data(ends, block.sources[slot]) + heads;
                const Scalar* kind = row_data(kinds_.value, kind_row(*range));
                for (Index head = 0; head < heads; ++head) {
                    visit(at++, own[head] + other[head] + kind[head]);
                }
            }
        });
    }

    /// A row has the same edges in both layers. Calls visit(its first number, that in the layer
    /// before, how many it has).
    void for_each_row_before(const SlotBlock& block, const SlotBlock& before,
                             const auto& visit) const {
        const auto offsets = block.edges.offsets();
        for_each_row(offsets, [&](Index i, int /*worker*/) {
            visit(offsets[i] * options_.heads,
                  before.edges.offsets()[block.self[i]] * options_.heads,
                  (offsets[i + 1] - offsets[i]) * options_.heads);
        });
    }

    /// A score is a sum of three terms, so each gets the sum of its scores' gradients.
    void ends_backward(const SlotBlock& block, const ConstMatrixRef<Scalar>& of_scores,
                       Scratch& scratch) {
        const Index heads = options_.heads;
        const Matrix<Scalar> ones = Matrix<Scalar>::Ones(block.edges.cols(), heads);
        Matrix<Scalar> of_rows(block.edges.rows(), heads);
        Matrix<Scalar> of_slots(block.edges.cols(), heads);
        entry_sums<Scalar>(block.edges, of_scores, ones, of_rows);
        entry_sums<Scalar>(block.by_slot, of_scores, ones.topRows(of_rows.rows()), of_slots);
        auto of_ends = scratch.of_ends.resize(block.inputs, 2 * heads);
        of_ends.setZero();
        add_to_rows<Scalar>(of_ends.leftCols(heads), block.self, of_rows);
        for (const SlotRange& range : block.ranges) {
            add_to_rows<Scalar>(of_ends.rightCols(heads), block.sources_of(range),
                                range.of(of_slots));
            add_column_sums<Scalar>(row_data(kinds_.gradient, kind_row(range)), range.of(of_slots));
        }
    }

    SimpleHgnOptions options_;
    Index width_;
    Parameter<Scalar> weight_;
    Parameter<Scalar> attention_;  // a1 for each head, and then a2
    Parameter<Scalar> kinds_;      // e: the relations and the loop x heads
};

template <Real Number>
class SimpleHgnNetwork {
public:
    using Scalar = Number;
    using Options = SimpleHgnOptions;
    using Blocks = std::vector<SlotBlock>;

    struct State {
        std::vector<typename SimpleHgnLayer<Scalar>::State> layers;
        typename SimpleHgnLayer<Scalar>::Scratch scratch;
        std::vector<Scalar> inverse_lengths;
        Buffer<Scalar> logits;
        Buffer<Scalar> embeddings;
    };

    static FeatureInputOptions input_options(const Options& options) {
        return {options.heads * options.hidden, true, options.dropout, options.max_norm};
    }

    SimpleHgnNetwork(const Schema& schema, Index in, const Options& options, Random& random)
        : options_(options), classifier_("classifier", in, options.classes, random) {
        require_dropout_rate(options.attention_dropout);
        for (Index n = 0; n < require_layers(options.layers); ++n) {
            layers_.emplace_back(concat("layer.", n), std::ssize(schema.steps()), options, random);
        }
    }

    Blocks blocks(const HeteroGraph& graph, std::vector<Vertex> rows, const BatchRequest& request,
                  std::vector<TypedVertex>& inputs) const {
        return sampled_blocks<SlotBlock>(graph, std::move(rows), request, options_, inputs,
                                         std::numeric_limits<Index>::max());
    }

    void forward(const Blocks& blocks, Buffer<Scalar>& input, const Pass& pass,
                 State& state) const {
        state.layers.resize(layers_.size());
        for (Index n = 0; n < options_.layers; ++n) {
            auto* before = n > 0 ? &state.layers[n - 1] : nullptr;
            layers_[n].forward(blocks[n], (n > 0 ? before->output : input).view(), pass.part(n),
                               state.layers[n], n > 0 ? &blocks[n - 1] : nullptr, before);
        }
        const auto last = state.layers.back().output.view();
        auto unit = state.embeddings.resize(last.rows(), last.cols());
        state.inverse_lengths.resize(last.rows());
        for (Index i = 0; i < last.rows(); ++i) {
            const Scalar length = std::sqrt(dot(last.cols(), row_data(last, i), row_data(last, i)));
            state.inverse_lengths[i] = length > 0 ? 1 / length : 0;
            unit.row(i) = last.row(i) * state.inverse_lengths[i];
        }
        classifier_.forward(unit, state.logits.resize(last.rows(), options_.classes));
        state.logits.view() *= gain();
    }

    void backward(const Blocks& blocks, const Buffer<Scalar>& /*input*/, const Pass& pass,
                  State& state, Buffer<Scalar>& gradient) {
        const auto unit = state.embeddings.view();
        gradient.view() *= gain();
        classifier_.backward(unit, gradient);
        for (Index i = 0; i < unit.rows(); ++i) {
            Scalar* g = row_data(gradient.view(), i);
            add_scaled(unit.cols(), g, -dot(unit.cols(), g, row_data(unit, i)), row_data(unit, i));
            gradient.view().row(i) *= state.inverse_lengths[i];
        }
        for (Index n = options_.layers; n-- > 0;) {
            layers_[n].backward(blocks[n], pass.part(n), state.layers[n],
                                n > 0 ? &blocks[n - 1] : nullptr,
                                n > 0 ? &state.layers[n - 1] : nullptr, gradient, state.scratch);
        }
    }

    static void visit_parameters(auto& self, const auto& visit) {
        for (auto& layer : self.layers_) {
            SimpleHgnLayer<Scalar>::visit_parameters(layer, visit);
        }
        Linear<Scalar>::visit_parameters(self.classifier_, visit);
    }

private:
    /// Makes up for the small elements of a unit vector, on which a layer would learn slowly.
    [[nodiscard]] Scalar gain() const { return std::sqrt(static_cast<Scalar>(classifier_.in())); }

    Options options_;
    Linear<Scalar> classifier_;
    std::vector<SimpleHgnLayer<Scalar>> layers_;
};

}  // namespace detail

///     SimpleHgn<float> model(graph.schema(), features.widths(), {.classes = labels.classes()});
template <Real Scalar>
class SimpleHgn : public detail::LayeredModel<detail::SimpleHgnNetwork<Scalar>> {
public:
    using detail::LayeredModel<detail::SimpleHgnNetwork<Scalar>>::LayeredModel;

    static constexpr std::string_view name = "simple-hgn";
};

}  // namespace hgnn
