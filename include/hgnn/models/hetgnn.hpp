// HetGNN: Chuxu Zhang et al., "Heterogeneous graph neural network", KDD 2019. A vertex's neighbours
// of each type are those that a random walk with restart visits most. With x the projected
// features,
//
//     f_t = the mean state of type t's BiLSTM over those neighbours' x,   f_0 = the vertex's own x
//     z = sum_t alpha_t f_t,   alpha = softmax_t LeakyReLU(f_0 . a1 + f_t . a2)
//
// and a linear layer gives the logits. The paper first trains z without labels, and joins several
// kinds of content by another BiLSTM. Here the labels train it, and a vertex has one vector.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/models/hetgnn/lstm.hpp"
#include "hgnn/models/hetgnn/restart_walks.hpp"
#include "hgnn/models/layered.hpp"
#include "hgnn/nn/graph_attention.hpp"

namespace hgnn {

struct HetGnnOptions {
    Index classes = 0;
    Index hidden = 32;       ///< the width of each direction of a BiLSTM
    double dropout = 0.5;    ///< on the features, and on z
    Index neighbors = 25;    ///< of each vertex type
    std::uint64_t seed = 0;  ///< of the initial weights and the walks

    static void visit_fields(auto& self, const auto& visit) {
        detail::visit_layered_fields(self, visit);
    }
};

namespace detail {

template <Real Number>
class HetGnnNetwork {
public:
    using Scalar = Number;
    using Options = HetGnnOptions;

    /// The f are the rows of one matrix: all f_0, and then each type's in the order of its
    /// sequences.
    struct Blocks {
        std::vector<Vertex> self{};          // for each row, its row of the input
        std::vector<Sequences> sequences{};  // by vertex type, forwards and backwards
        Block summaries{};                   // rows x the f
    };

    struct State {
        std::vector<typename Lstm<Scalar>::State> lstms;
        Buffer<Scalar> summaries;
        Buffer<Scalar> of_summaries;
        typename GraphAttention<Scalar>::State attention;
        typename GraphAttention<Scalar>::Scratch scratch;
        Buffer<Scalar> embeddings;
        Buffer<Scalar> logits;
    };

    static FeatureInputOptions input_options(const Options& options) {
        return {2 * options.hidden, true, options.dropout};
    }

    HetGnnNetwork(const Schema& schema, Index in, const Options& options, Random& random)
        : options_(options),
          attention_("types", in,
                     {.head_width = in, .activation = Activation::identity, .project = false},
                     random),
          classifier_("classifier", in, options.classes, random) {
        require_between(options.neighbors, 1, 1000, "`neighbors`");
        for (const std::string& type : schema.vertex_types()) {
            for (const char* direction : {"forwards.", "backwards."}) {
                lstms_.emplace_back(direction + type, in, options.hidden, random);
            }
        }
    }

    Blocks blocks(const HeteroGraph& graph, std::vector<Vertex> rows, const BatchRequest& request,
                  std::vector<TypedVertex>& inputs) const {
        const std::vector<Step> steps = graph.schema().steps();
        std::vector<std::vector<std::vector<Vertex>>> found(rows.size());  // by row and type
        parallel_rows(std::ssize(rows), 100 * options_.neighbors, [&](Index i) {
            found[i] = most_visited(graph, steps, rows[i], options_.neighbors,
                                    Random(derive_seed(options_.seed, request.seed, rows[i])));
        });
        VertexRanks ranks(graph.vertex_count());
        const auto for_each_read = [&](const auto& visit) {
            std::ranges::for_each(rows, visit);
            for (auto& lists : found) {
                std::ranges::for_each(lists,
                                      [&](auto& list) { std::ranges::for_each(list, visit); });
            }
        };
        for_each_read([&](Vertex vertex) { ranks.insert(vertex); });
        for (const Vertex global : ranks.close()) {
            inputs.push_back(graph.locate(global));
        }
        for_each_read([&](Vertex& vertex) { vertex = ranks.rank(vertex); });

        Blocks made{std::move(rows)};
        const std::vector<Vertex> all = first_vertices(std::ssize(found));
        std::vector<Relation<>::Entry> entries;
        const auto add_summary = [&](Vertex row) {
            entries.push_back({row, static_cast<Vertex>(entries.size())});
        };
        std::ranges::for_each(all, add_summary);
        for (Index type = 0; type < graph.schema().vertex_type_count(); ++type) {
            std::vector<Vertex> order = all;
            std::erase_if(order, [&](Vertex row) { return found[row][type].empty(); });
            std::ranges::sort(order, {}, [&](Vertex row) {
                return std::pair(-std::ssize(found[row][type]), row);
            });
            std::vector<std::vector<Vertex>> lists;
            for (const Vertex row : order) {
                add_summary(row);
                lists.push_back(std::move(found[row][type]));
            }
            made.sequences.emplace_back(lists, false);
            made.sequences.emplace_back(lists, true);
        }
        const Relation<> relation(std::ssize(all), std::ssize(entries), entries);
        made.summaries = {relation, transpose(relation), first_vertices(relation.cols()), all};
        return made;
    }

    void forward(const Blocks& blocks, Buffer<Scalar>& input, const Pass& pass,
                 State& state) const {
        require(blocks.sequences.size() == lstms_.size(), "the batch was not made by this model");
        auto summaries = state.summaries.resize(blocks.summaries.relation.cols(), input.cols());
        for (Index i = 0; const Vertex own : blocks.self) {
            summaries.row(i++) = input.view().row(own);
        }
        state.lstms.resize(lstms_.size());
        for_each_lstm(blocks, summaries, [&](std::size_t n, const MatrixRef<Scalar>& means) {
            lstms_[n].forward(blocks.sequences[n], input.view(), state.lstms[n], means);
        });
        attention_.forward(blocks.summaries, summaries, pass, state.attention);
        auto z = state.embeddings.resize(std::ssize(blocks.self), input.cols());
        z = state.attention.output.view();
        dropout<Scalar>(z, options_.dropout, pass.part(0));
        classifier_.forward(z, state.logits.resize(z.rows(), options_.classes));
    }

    void backward(const Blocks& blocks, const Buffer<Scalar>& input, const Pass& pass, State& state,
                  Buffer<Scalar>& gradient) {
        classifier_.backward(state.embeddings.view(), gradient);
        dropout<Scalar>(gradient.view(), options_.dropout, pass.part(0));
        auto of_summaries = state.of_summaries.resize(state.summaries.rows(), input.cols());
        of_summaries.setZero();
        attention_.backward(blocks.summaries, state.summaries.view(), state.attention,
                            gradient.view(), state.scratch, of_summaries);
        auto of_input = gradient.resize(input.rows(), input.cols());
        of_input.setZero();
        add_to_rows<Scalar>(of_input, blocks.self, of_summaries.topRows(std::ssize(blocks.self)));
        for_each_lstm(blocks, of_summaries, [&](std::size_t n, const MatrixRef<Scalar>& of_means) {
            lstms_[n].backward(blocks.sequences[n], input.view(), state.lstms[n], of_means,
                               of_input);
        });
    }

    static void visit_parameters(auto& self, const auto& visit) {
        for (auto& lstm : self.lstms_) {
            Lstm<Scalar>::visit_parameters(lstm, visit);
        }
        GraphAttention<Scalar>::visit_parameters(self.attention_, visit);
        Linear<Scalar>::visit_parameters(self.classifier_, visit);
    }

private:
    /// Calls visit(n, the n-th LSTM's part of a matrix with a row for each f).
    void for_each_lstm(const Blocks& blocks, MatrixRef<Scalar> summaries, const auto& visit) const {
        Index first = std::ssize(blocks.self);
        for (std::size_t n = 0; n < lstms_.size(); ++n) {
            const Index count = std::ssize(blocks.sequences[n].lengths);
            const bool backwards = n % 2 == 1;
            if (count > 0) {
                visit(n, summaries.block(first, backwards ? options_.hidden : 0, count,
                                         options_.hidden));
            }
            first += backwards ? count : 0;
        }
    }

    Options options_;
    GraphAttention<Scalar> attention_;
    Linear<Scalar> classifier_;
    std::vector<Lstm<Scalar>> lstms_;  // by vertex type, forwards and backwards
};

}  // namespace detail

///     HetGnn<float> model(graph.schema(), features.widths(), {.classes = labels.classes()});
template <Real Scalar>
class HetGnn : public detail::LayeredModel<detail::HetGnnNetwork<Scalar>> {
public:
    using detail::LayeredModel<detail::HetGnnNetwork<Scalar>>::LayeredModel;

    static constexpr std::string_view name = "hetgnn";
    static constexpr UsualTraining usual_training{.patience = 30, .weight_decay = 0.001};
};

}  // namespace hgnn
