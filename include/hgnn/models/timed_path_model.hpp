// The path model for examples with times. Each path gives summaries of the past (see
// past_channels.hpp), and an ensemble of small dense networks reads them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <set>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/graph/past_channels.hpp"
#include "hgnn/graph/telling_columns.hpp"
#include "hgnn/models/timed_model.hpp"
#include "hgnn/nn/fixed_norm.hpp"
#include "hgnn/nn/table_network.hpp"

namespace hgnn {

struct TimedPathOptions {
    Index hidden = 64;
    Index members = 4;     ///< networks, whose outputs are averaged
    double dropout = 0.3;  ///< on the summaries
    double hidden_dropout = 0.2;
    std::uint64_t seed = 0;  ///< of the initial weights

    static void visit_fields(auto& self, const auto& visit) {
        visit("hidden", self.hidden);
        visit("members", self.members);
        visit("dropout", self.dropout);
        visit("hidden_dropout", self.hidden_dropout);
        visit("seed", self.seed);
    }
};

/// Each summary is standardised to z, and then becomes z / sqrt(1 + (z / 3)^2), so that no value can
/// weigh more than three deviations (Holzmueller, Grinsztajn and Steinwart, 2024).
template <Real Number>
class TimedPathModel {
public:
    using Scalar = Number;
    using Options = TimedPathOptions;

    static constexpr std::string_view name = "paths";
    static constexpr Index usual_batch_size = 256;
    static constexpr UsualTraining usual_training{.patience = 8, .learning_rate = 0.001, .weight_decay = 0.001};

    /// It refers to the summaries that it was made from.
    struct Batch {
        const Matrix<Scalar>* summaries = nullptr;
        std::vector<Vertex> rows{};
    };

    /// The activations of one pass. Its members are internal.
    struct State {
        Pass pass;
        std::vector<typename detail::TableNetwork<Scalar>::State> members;
        Buffer<Scalar> output;
    };

    TimedPathModel(HistoryShape shape, const Options& options)
        : options_(options), shape_(std::move(shape)), channels_(shape_), norm_("summaries", channels_.width()) {
        detail::require_between(options.members, 1, 100, "the number of members");
        detail::require(channels_.width() > 0, "an example sees nothing: its vertex has no feature and no earlier edge");
        Random random(options.seed);
        for (Index n = 0; n < options.members; ++n) {
            members_.emplace_back(detail::concat("member.", n), channels_.width(), shape_.outputs,
                                  detail::TableNetworkOptions{options.hidden, options.dropout, options.hidden_dropout}, random);
        }
    }

    [[nodiscard]] const Options& options() const { return options_; }
    [[nodiscard]] const HistoryShape& shape() const { return shape_; }
    [[nodiscard]] Index members() const { return options_.members; }

    [[nodiscard]] Matrix<Scalar> summarise(const History<Scalar>& history, std::span<const Example> examples) const {
        return channels_.compute(history, examples);
    }

    /// The summaries' means over the training examples: 1 x their number.
    [[nodiscard]] const Matrix<Scalar>& usual_summaries() const { return norm_.shift.value; }

    [[nodiscard]] Batch batch(const TimedInputs<Scalar>& inputs, std::span<const Vertex> chosen, Purpose /*purpose*/) const {
        detail::require(inputs.summaries != nullptr && inputs.summaries->cols() >= channels_.width(),
                        "shape mismatch: the path model reads what its summarise() returns");
        for (const Vertex example : chosen) {
            detail::require_in_range(example, inputs.summaries->rows(), "example");
        }
        return {inputs.summaries, {chosen.begin(), chosen.end()}};
    }

    /// Standardises each summary by the training examples, and silences those that are constant or
    /// repeat an earlier one. `fit` calls it.
    void calibrate(const Batch& batch) {
        const Index width = channels_.width();
        detail::Moments moments(width);
        for (const Vertex row : batch.rows) {
            moments.add<Scalar>(batch.summaries->block(row, 0, 1, width));
        }
        norm_.shift.value = moments.mean().template cast<Scalar>();
        const detail::Moments::Row variance = (moments.mean_square() - moments.mean().square()).max(0);
        const std::vector<bool> telling = detail::telling_columns<Scalar>(batch.summaries->leftCols(width), batch.rows);
        for (Index column = 0; column < width; ++column) {
            // The features have a deviation of 1, so one far below that is a rare category.
            norm_.scale.value(0, column) = static_cast<Scalar>(telling[column] ? 1 / std::sqrt(variance[column] + FLOOR) : 0);
        }
        for (Index n = 0; const auto& channel : channels_.all()) {
            const int order = n++ == 0 ? 1 : std::max(1, shape_.order(shape_.paths[n - 2]));
            norm_.scale.value.middleCols(channel.first(), channel.width()) *= Scalar(std::pow(DAMP, order - 1));
        }
    }

    /// The outputs, examples asked for x outputs. They live in `state`.
    ConstMatrixRef<Scalar> forward(const Batch& batch, const Pass& pass, State& state) const {
        detail::require(batch.summaries != nullptr, "the batch was not made by this model");
        state.pass = pass;
        state.members.resize(members_.size());
        const Index rows = std::ssize(batch.rows);
        auto output = state.output.resize(rows, shape_.outputs);
        for_each_member(pass, rows, [&](Index n, Index first, Index count) {
            auto input = state.members[n].input.resize(count, channels_.width());
            for (Index row = 0; row < count; ++row) {
                auto z = input.row(row).array();
                z = (batch.summaries->row(batch.rows[first + row]).head(input.cols()) - norm_.shift.value).array() * norm_.scale.value.array();
                z /= (1 + z.square() * Scalar(1.0 / 9)).sqrt();
            }
            members_[n].forward(pass.part(n), state.members[n]);
        });
        output.setZero();
        for (Index n = 0; n < members(); ++n) {
            const auto [first, count] = share_of(n, pass, rows);
            if (count > 0) {
                output.middleRows(first, count) += state.members[n].head.output() / static_cast<Scalar>(pass.training ? 1 : members());
            }
        }
        return std::as_const(state.output).view();
    }

    /// Adds to the parameters' gradients, after a training pass over the same batch.
    void backward(const Batch& /*batch*/, State& state, const ConstMatrixRef<Scalar>& output_gradient) {
        detail::require(state.pass.training, "backward must follow a training pass");
        for_each_member(state.pass, output_gradient.rows(), [&](Index n, Index first, Index count) {
            members_[n].backward(state.pass.part(n), state.members[n], output_gradient.middleRows(first, count));
        });
    }

    static void visit_parameters(auto& self, const auto& visit) {
        detail::FixedNorm<Scalar>::visit_parameters(self.norm_, visit);
        for (auto& member : self.members_) {
            detail::TableNetwork<Scalar>::visit_parameters(member, visit);
        }
    }

private:
    /// The first row and the number of rows that a member computes. In training each has its own,
    /// so that they err in different ways.
    [[nodiscard]] std::pair<Index, Index> share_of(Index member, const Pass& pass, Index rows) const {
        const Index first = rows * member / members();
        return pass.training ? std::pair(first, rows * (member + 1) / members() - first) : std::pair(Index{0}, rows);
    }

    void for_each_member(const Pass& pass, Index rows, const auto& body) const {
        detail::parallel_tasks(members(), [&](Index n, int /*worker*/) {
            if (const auto [first, count] = share_of(n, pass, rows); count > 0) {
                body(n, first, count);
            }
        });
    }

    Options options_;
    HistoryShape shape_;
    detail::PastChannels channels_;
    detail::FixedNorm<Scalar> norm_;
    std::vector<detail::TableNetwork<Scalar>> members_;
};

}  // namespace hgnn
