// The branching policy of Gasse et al. (NeurIPS 2019): standardised features, an MLP for each kind
// of vertex, one pass to the constraints and one back, and a score for each candidate.
//
// Only the candidates are scored, so the second pass and the head run on their rows alone. Linear
// maps that follow each other in the published model are one map here.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "hgnn/core/algebra.hpp"
#include "hgnn/models/model.hpp"
#include "hgnn/nn/entry_conv.hpp"
#include "hgnn/nn/fixed_norm.hpp"
#include "hgnn/opt/branching_sample.hpp"

namespace hgnn {

struct BranchingGnnOptions {
    Index hidden = 64;
    std::uint64_t seed = 0;

    static void visit_fields(auto& self, const auto& visit) {
        visit("hidden", self.hidden);
        visit("seed", self.seed);
    }
};

template <Real Number>
class BranchingGnn {
public:
    using Scalar = Number;
    using Batch = BranchingNode;
    using Options = BranchingGnnOptions;

    static constexpr std::string_view name = "branching_gnn";

    struct State {
        Buffer<Scalar> variables;  // standardised
        Buffer<Scalar> constraints;
        std::shared_ptr<const Relation<Weighted<float>>> source;  // of the next two
        Relation<Weighted<Scalar>> entries;
        Relation<Weighted<Scalar>> transposed;
        Relation<Weighted<Scalar>> candidate_entries;  // candidates x constraints
        typename Mlp<Scalar>::State variable_encoder, constraint_encoder, head;
        typename EntryConv<Scalar>::State to_constraints, to_candidates;
        Buffer<Scalar> candidates;
        Buffer<Scalar> variable_gradient, constraint_gradient, updated_gradient, candidate_gradient;
    };

    explicit BranchingGnn(const BranchingGnnOptions& options = {})
        : BranchingGnn(options, Random(options.seed)) {}

    [[nodiscard]] const BranchingGnnOptions& options() const { return options_; }

    /// Fits the fixed normalisations, one after another, to up to 200 of these nodes. Call it once,
    /// before training.
    void calibrate(std::span<const BranchingNode> nodes) {
        const auto measure = [&](Index width, const auto& add) {
            detail::Moments moments(width);
            for (Index n = 0; n < std::ssize(nodes);
                 n += detail::divide_up(std::ssize(nodes), 200)) {
                add(moments, nodes[n]);
            }
            return moments;
        };
        variable_norm_.fit(measure(Batch::variable_width, [](auto& moments, const Batch& node) {
            moments.template add<float>(node.variables);
        }));
        constraint_norm_.fit(measure(Batch::constraint_width, [](auto& moments, const Batch& node) {
            moments.template add<float>(node.constraints);
        }));
        State state;
        const auto fit_sums = [&](EntryConv<Scalar>& conv, const auto& conv_state) {
            conv.calibrate(measure(options_.hidden, [&](auto& moments, const Batch& node) {
                forward(node, {}, state);
                moments.template add<Scalar>(conv.sums(conv_state));
            }));
        };
        fit_sums(to_constraints_, state.to_constraints);
        fit_sums(to_candidates_, state.to_candidates);
    }

    /// candidates x 1
    ConstMatrixRef<Scalar> forward(const Batch& node, const Pass& /*pass*/, State& state) const {
        detail::require_valid(node);
        const auto standardize = [](const auto& norm, const Matrix<float>& in,
                                    Buffer<Scalar>& out) {
            norm.forward(out.resize(in.rows(), in.cols()) = in.cast<Scalar>());
        };
        standardize(variable_norm_, node.variables, state.variables);
        standardize(constraint_norm_, node.constraints, state.constraints);
        prepare_entries(node, state);
        const auto v = variable_encoder_.forward(state.variables.view(), state.variable_encoder);
        const auto c =
            constraint_encoder_.forward(state.constraints.view(), state.constraint_encoder);
        const auto updated = to_constraints_.forward(state.entries, c, v, state.to_constraints);
        auto candidates = state.candidates.resize(node.outputs(), options_.hidden);
        candidates = v(node.candidates, Eigen::indexing::all);
        return head_.forward(to_candidates_.forward(state.candidate_entries, candidates, updated,
                                                    state.to_candidates),
                             state.head);
    }

    void backward(const Batch& node, State& state, const ConstMatrixRef<Scalar>& score_gradient) {
        const auto zero = [&](Buffer<Scalar>& buffer, Index rows) {
            return buffer.resize(rows, options_.hidden).setZero();
        };
        auto v = zero(state.variable_gradient, node.variables.rows());
        auto c = zero(state.constraint_gradient, node.constraints.rows());
        auto updated = zero(state.updated_gradient, node.constraints.rows());
        auto candidates = zero(state.candidate_gradient, node.outputs());
        to_candidates_.backward(
            state.candidate_entries, transpose(state.candidate_entries),
            state.to_constraints.output(), state.to_candidates,
            head_.backward(state.to_candidates.output(), state.head, score_gradient), candidates,
            updated);
        for (Index n = 0; n < node.outputs(); ++n) {
            v.row(node.candidates[n]) += candidates.row(n);
        }
        to_constraints_.backward(state.entries, state.transposed, state.variable_encoder.output(),
                                 state.to_constraints, updated, c, v);
        variable_encoder_.backward(state.variables.view(), state.variable_encoder, v);
        constraint_encoder_.backward(state.constraints.view(), state.constraint_encoder, c);
    }

    static void visit_parameters(auto& self, const auto& visit) {
        detail::FixedNorm<Scalar>::visit_parameters(self.variable_norm_, visit);
        detail::FixedNorm<Scalar>::visit_parameters(self.constraint_norm_, visit);
        Mlp<Scalar>::visit_parameters(self.variable_encoder_, visit);
        Mlp<Scalar>::visit_parameters(self.constraint_encoder_, visit);
        EntryConv<Scalar>::visit_parameters(self.to_constraints_, visit);
        EntryConv<Scalar>::visit_parameters(self.to_candidates_, visit);
        Mlp<Scalar>::visit_parameters(self.head_, visit);
    }

private:
    BranchingGnn(const BranchingGnnOptions& options, Random random)
        : options_(options),
          variable_norm_("variable_norm", Batch::variable_width),
          constraint_norm_("constraint_norm", Batch::constraint_width),
          variable_encoder_("variables", {Batch::variable_width, options.hidden, options.hidden},
                            Activation::relu, random),
          constraint_encoder_("constraints",
                              {Batch::constraint_width, options.hidden, options.hidden},
                              Activation::relu, random),
          to_constraints_("to_constraints", {.width = options.hidden}, random),
          to_candidates_("to_candidates", {.width = options.hidden}, random),
          head_("head", {options.hidden, options.hidden, 1}, Activation::identity, random) {}

    /// The nodes of a tree mostly share their entries, which then are transposed once.
    static void prepare_entries(const Batch& node, State& state) {
        if (state.source != node.entries) {
            state.entries = map_values<Weighted<Scalar>>(
                *node.entries, [](Index, Index, float entry) { return Scalar{entry}; });
            state.transposed = transpose(state.entries);
            state.source = node.entries;
        }
        state.candidate_entries = select_rows(state.transposed, node.candidates);
    }

    BranchingGnnOptions options_;
    detail::FixedNorm<Scalar> variable_norm_;
    detail::FixedNorm<Scalar> constraint_norm_;
    Mlp<Scalar> variable_encoder_;
    Mlp<Scalar> constraint_encoder_;
    EntryConv<Scalar> to_constraints_;
    EntryConv<Scalar> to_candidates_;
    Mlp<Scalar> head_;
};

}  // namespace hgnn
