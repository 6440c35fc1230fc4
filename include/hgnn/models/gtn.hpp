// GTN: Seongjun Yun et al., "Graph transformer networks", NeurIPS 2019. It learns its own
// meta-paths. With A_r the mean over a first-order relation, or the identity, each channel has
//
//     A = Q_L ... Q_1,   Q_l = sum_r softmax(w_l)_r A_r,   z = ReLU((X + D^-1 A X) / 2)
//
// where X is the projected features and D has the row sums of A. Two dense layers read the channels
// side by side. As in the authors' FastGTN, A is never formed: X goes through the chain, with a
// column of ones that ends as D.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/core/aggregate.hpp"
#include "hgnn/models/layered.hpp"
#include "hgnn/nn/activation.hpp"

namespace hgnn {

struct GtnOptions {
    Index classes = 0;
    Index hidden = 64;       ///< the width of one channel
    Index heads = 2;         ///< the channels
    Index layers = 4;        ///< L, the most steps in a meta-path
    double dropout = 0.5;    ///< on the features, and on the channels
    Index neighbors = 0;     ///< the most that a vertex reads in one relation; 0 is all
    std::uint64_t seed = 0;  ///< of the initial weights and the samples

    static void visit_fields(auto& self, const auto& visit) {
        detail::visit_layered_fields(self, visit);
        visit("heads", self.heads);
        visit("layers", self.layers);
    }
};

namespace detail {

template <Real Number>
class GtnNetwork {
public:
    using Scalar = Number;
    using Options = GtnOptions;
    using Blocks = std::vector<MeanBlock<Scalar>>;

    /// A row of the chain has each channel's vector, and then each one's row sum.
    struct State {
        Matrix<Scalar> choices;             // softmax(w)
        std::vector<Buffer<Scalar>> slots;  // of each layer, before the choices
        Buffer<Scalar> scaled;              // after them, or that gradient
        Buffer<Scalar> chain;
        std::vector<Vertex> own;  // for each row of the output, its row of the input
        Buffer<Scalar> channels;
        Buffer<Scalar> embeddings;
        Buffer<Scalar> logits;
        Buffer<Scalar> of_chain;
    };

    static FeatureInputOptions input_options(const Options& options) {
        return {options.hidden, true, options.dropout};
    }

    GtnNetwork(const Schema& schema, Index in, const Options& options, Random& random)
        : options_(options),
          d_(in),
          choices_("choices", require_layers(options.layers) * options.heads,
                   std::ssize(schema.steps()) + 1),
          hidden_("hidden", options.heads * in, in, random),
          classifier_("classifier", in, options.classes, random) {
        std::generate_n(choices_.value.data(), choices_.value.size(),
                        [&] { return static_cast<Scalar>(random.normal() / (2 * sharpness)); });
    }

    Blocks blocks(const HeteroGraph& graph, std::vector<Vertex> rows, const BatchRequest& request,
                  std::vector<TypedVertex>& inputs) const {
        return sampled_blocks<MeanBlock<Scalar>>(graph, std::move(rows), request, options_, inputs);
    }

    void forward(const Blocks& blocks, Buffer<Scalar>& input, const Pass& pass,
                 State& state) const {
        const Index heads = options_.heads;
        choose(state.choices);
        state.slots.resize(blocks.size());
        auto start = state.chain.resize(input.rows(), chain_width());
        parallel_rows(start.rows(), chain_width(), [&](Index i) {
            for (Index c = 0; c < heads; ++c) {
                std::copy_n(row_data(input.view(), i), d_, row_data(start, i) + c * d_);
                start(i, heads * d_ + c) = 1;
            }
        });
        state.own = first_vertices(input.rows());
        for (Index n = 0; const MeanBlock<Scalar>& block : blocks) {
            auto slots = state.slots[n].resize(block.gather.rows(), chain_width());
            aggregate(block.gather, ScaledRows<Scalar>{state.chain.view()}, RowSum<Scalar>(slots));
            auto scaled = state.scaled.resize(slots.rows(), chain_width());
            scale(block, state.choices.middleRows(n++ * heads, heads), slots, scaled);
            aggregate(block.combine, ScaledRows<Scalar>{scaled},
                      RowSum<Scalar>(state.chain.resize(block.combine.rows(), chain_width())));
            std::vector<Vertex> own(block.self.size());
            std::ranges::transform(block.self, own.begin(), [&](Vertex i) { return state.own[i]; });
            state.own = std::move(own);
        }
        const auto chain = state.chain.view();
        auto channels = state.channels.resize(chain.rows(), heads * d_);
        parallel_rows(chain.rows(), chain_width(), [&](Index i) {
            for (Index c = 0; c < heads; ++c) {
                const P share = P::all(inverse_sum(state, i, c));
                map_packs(
                    d_, row_data(channels, i) + c * d_,
                    [&](P x, P sum) {
                        return max(multiply_add(share, sum, x), P::all(0)) / P::all(2);
                    },
                    row_data(input.view(), state.own[i]), row_data(chain, i) + c * d_);
            }
        });
        dropout<Scalar>(channels, options_.dropout, pass.part(0));
        auto embeddings = state.embeddings.resize(chain.rows(), d_);
        hidden_.forward(channels, embeddings);
        activate(Activation::relu, embeddings.size(), embeddings.data());
        classifier_.forward(embeddings, state.logits.resize(chain.rows(), options_.classes));
    }

    void backward(const Blocks& blocks, const Buffer<Scalar>& input, const Pass& pass, State& state,
                  Buffer<Scalar>& gradient) {
        const Index heads = options_.heads;
        classifier_.backward(state.embeddings.view(), gradient);
        scale_by_slope(Activation::relu, state.embeddings, gradient);
        hidden_.backward(state.channels.view(), gradient);
        dropout<Scalar>(gradient.view(), options_.dropout, pass.part(0));
        scale_by_slope(Activation::relu, state.channels, gradient);
        const Matrix<Scalar> of_channels = gradient.view() / 2;
        auto of_input = gradient.resize(input.rows(), d_);
        of_input.setZero();
        auto of_last = state.of_chain.resize(of_channels.rows(), chain_width());
        parallel_rows(of_last.rows(), chain_width(), [&](Index i) {
            for (Index c = 0; c < heads; ++c) {
                const Scalar* g = row_data(of_channels, i) + c * d_;
                const Scalar share = inverse_sum(state, i, c);
                add_scaled(d_, row_data(of_input, state.own[i]), Scalar{1}, g);
                map_packs(
                    d_, row_data(of_last, i) + c * d_, [&](P x) { return x * P::all(share); }, g);
                of_last(i, heads * d_ + c) =
                    -dot(d_, g, row_data(state.chain.view(), i) + c * d_) * share * share;
            }
        });
        for (Index n = options_.layers; n-- > 0;) {
            const MeanBlock<Scalar>& block = blocks[n];
            auto of_slots = state.scaled.resize(block.gather.rows(), chain_width());
            aggregate(block.combine_back, ScaledRows<Scalar>{state.of_chain.view()},
                      RowSum<Scalar>(of_slots));
            choices_backward(n, block, state);
            scale(block, state.choices.middleRows(n * heads, heads), of_slots, of_slots);
            aggregate(block.gather_back, ScaledRows<Scalar>{of_slots},
                      RowSum<Scalar>(state.of_chain.resize(block.gather.cols(), chain_width())));
        }
        parallel_rows(of_input.rows(), chain_width(), [&](Index i) {
            for (Index c = 0; c < heads; ++c) {
                add_scaled(d_, row_data(of_input, i), Scalar{1},
                           row_data(state.of_chain.view(), i) + c * d_);
            }
        });
    }

    static void visit_parameters(auto& self, const auto& visit) {
        visit(self.choices_);
        Linear<Scalar>::visit_parameters(self.hidden_, visit);
        Linear<Scalar>::visit_parameters(self.classifier_, visit);
    }

private:
    using P = Pack<Scalar>;
    /// w is this multiple of what is learned. The authors give w a higher learning rate instead.
    static constexpr Scalar sharpness = 10;

    [[nodiscard]] Index chain_width() const { return options_.heads * (d_ + 1); }

    /// All the loops are the identity.
    [[nodiscard]] Index choice_of(const SlotRange& range) const {
        return std::min(range.kind, choices_.value.cols() - 1);
    }

    /// A vertex whose every path is all but ruled out gets nothing from them.
    [[nodiscard]] Scalar inverse_sum(const State& state, Index row, Index channel) const {
        const Scalar sum = state.chain.view()(row, options_.heads * d_ + channel);
        return sum > std::sqrt(std::numeric_limits<Scalar>::min()) ? 1 / sum : 0;
    }

    void choose(Matrix<Scalar>& choices) const {
        choices = choices_.value;
        for (Index row = 0; row < choices.rows(); ++row) {
            const Scalar top = choices.row(row).maxCoeff();
            Scalar sum = 0;
            for (Scalar& choice : choices.row(row)) {
                sum += choice = std::exp(sharpness * (choice - top));
            }
            choices.row(row) /= sum;
        }
    }

    /// `to` may be `from`.
    void scale(const MeanBlock<Scalar>& block, const ConstMatrixRef<Scalar>& choices,
               const ConstMatrixRef<Scalar>& from, MatrixRef<Scalar> to) const {
        const Index sums = options_.heads * d_;
        for (const SlotRange& range : block.ranges) {
            parallel_rows(range.count, chain_width(), [&](Index n) {
                const Scalar* in = row_data(from, range.first + n);
                Scalar* out = row_data(to, range.first + n);
                for (Index c = 0; c < options_.heads; ++c) {
                    const Scalar factor = choices(c, choice_of(range));
                    map_packs(
                        d_, out + c * d_, [&](P x) { return x * P::all(factor); }, in + c * d_);
                    out[sums + c] = factor * in[sums + c];
                }
            });
        }
    }

    /// State::scaled has the gradient of the layer's scaled slots.
    void choices_backward(Index layer, const MeanBlock<Scalar>& block, const State& state) {
        const Index heads = options_.heads;
        Matrix<Scalar> terms(block.gather.rows(), heads);
        parallel_rows(terms.rows(), chain_width(), [&](Index slot) {
            const Scalar* x = row_data(state.slots[layer].view(), slot);
            const Scalar* g = row_data(state.scaled.view(), slot);
            for (Index c = 0; c < heads; ++c) {
                terms(slot, c) =
                    dot(d_, x + c * d_, g + c * d_) + x[heads * d_ + c] * g[heads * d_ + c];
            }
        });
        for (Index c = 0; c < heads; ++c) {
            std::vector<Scalar> of_choices(choices_.value.cols());
            for (const SlotRange& range : block.ranges) {
                for (const Scalar term : range.of(terms).col(c)) {
                    of_choices[choice_of(range)] += term;
                }
            }
            const Scalar* chosen = row_data(state.choices, layer * heads + c);
            const Scalar mean = dot(std::ssize(of_choices), chosen, of_choices.data());
            for (Index r = 0; r < std::ssize(of_choices); ++r) {
                choices_.gradient(layer * heads + c, r) +=
                    sharpness * chosen[r] * (of_choices[r] - mean);
            }
        }
    }

    Options options_;
    Index d_;
    Parameter<Scalar> choices_;  // by layer and then by channel x the relations and the identity
    Linear<Scalar> hidden_;
    Linear<Scalar> classifier_;
};

}  // namespace detail

///     Gtn<float> model(graph.schema(), features.widths(), {.classes = labels.classes()});
template <Real Scalar>
class Gtn : public detail::LayeredModel<detail::GtnNetwork<Scalar>> {
public:
    using detail::LayeredModel<detail::GtnNetwork<Scalar>>::LayeredModel;

    static constexpr std::string_view name = "gtn";
};

}  // namespace hgnn
