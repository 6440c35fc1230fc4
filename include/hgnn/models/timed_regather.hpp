// REGATHER for examples with times. What a relation holds depends on the example's time, so each
// batch is a graph of its own: every example, joined by one edge type for each path to the latest
// things that the path leads it to.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/graph/graph_builder.hpp"
#include "hgnn/models/regather.hpp"
#include "hgnn/models/timed_model.hpp"
#include "hgnn/time/visit_values.hpp"

namespace hgnn {

struct TimedRegatherOptions {
    Index hidden = 32;  ///< the width of one head, and of the features' projection
    Index heads = 1;
    double dropout = 0.1;  ///< on the features
    double attention_dropout = 0.1;
    Index neighbors = 16;    ///< the latest edges of a vertex that a path follows
    std::uint64_t seed = 0;  ///< of the initial weights

    static void visit_fields(auto& self, const auto& visit) {
        visit("hidden", self.hidden);
        visit("heads", self.heads);
        visit("dropout", self.dropout);
        visit("attention_dropout", self.attention_dropout);
        visit("neighbors", self.neighbors);
        visit("seed", self.seed);
    }
};

template <Real Number>
class TimedRegather {
public:
    using Scalar = Number;
    using Options = TimedRegatherOptions;
    using State = typename Regather<Scalar>::State;

    static constexpr std::string_view name = "regather";
    static constexpr UsualTraining usual_training{
        .patience = 10, .learning_rate = 0.002, .weight_decay = 0.001};

    struct Batch {
        std::shared_ptr<const Features<Scalar>> features{};  ///< which `inner` refers to
        typename Regather<Scalar>::Batch inner{};
    };

    TimedRegather(HistoryShape shape, const Options& options)
        : options_(options), shape_(std::move(shape)), walks_(make_walks()), inner_(make_inner()) {}

    [[nodiscard]] const Options& options() const { return options_; }
    [[nodiscard]] const HistoryShape& shape() const { return shape_; }

    /// Each path's name and beta.
    [[nodiscard]] std::vector<std::pair<std::string, double>> channel_weights() const {
        std::vector<std::pair<std::string, double>> weights;
        for (const double beta : inner_.relation_weights()) {
            weights.emplace_back(shape_.paths.name(std::ssize(weights)), beta);
        }
        return weights;
    }

    [[nodiscard]] Batch batch(const TimedInputs<Scalar>& inputs, std::span<const Vertex> chosen,
                              Purpose purpose) const {
        GraphBuilder builder(inner_.schema());
        std::vector<Matrix<Scalar>> values(walks_.size());
        std::vector<Vertex> rows;
        for (const Vertex example : chosen) {
            detail::require_in_range(example, std::ssize(inputs.examples), "example");
            rows.push_back(builder.add_vertex(0, std::to_string(rows.size())));
        }
        std::vector<std::vector<Vertex>> owners(walks_.size());
        detail::parallel_tasks(std::ssize(walks_), [&](Index type, int /*worker*/) {
            values[type] = neighbor_values(type, inputs, chosen, owners[type]);
        });
        for (Index type = 1; type < std::ssize(walks_); ++type) {
            for (Index n = 0; const Vertex owner : owners[type]) {
                builder.add_edge(type - 1, owner, builder.add_vertex(type, std::to_string(n++)));
            }
        }
        const HeteroGraph graph = std::move(builder).build();
        auto features = std::make_shared<Features<Scalar>>(graph);
        for (Index type = 0; type < features->types(); ++type) {
            features->set(type, std::move(values[type]));
        }
        return {features,
                inner_.batch(graph, *features, {inner_.schema().vertex_types()[0], rows, purpose})};
    }

    /// Examples asked for x outputs. They live in `state`.
    Eigen::Map<const Matrix<Scalar>> forward(const Batch& batch, const Pass& pass,
                                             State& state) const {
        return inner_.forward(batch.inner, pass, state);
    }

    /// Adds to the parameters' gradients, after a training pass over the same batch.
    void backward(const Batch& batch, State& state, const ConstMatrixRef<Scalar>& output_gradient) {
        inner_.backward(batch.inner, state, output_gradient);
    }

    /// Keeps the beta of the training pass in `state` for inference.
    void after_step(const State& state) { inner_.after_step(state); }

    /// The learned vectors of the examples asked for, after forward.
    [[nodiscard]] static Eigen::Map<const Matrix<Scalar>> embeddings(const State& state) {
        return Regather<Scalar>::embeddings(state);
    }

    static void visit_parameters(auto& self, const auto& visit) {
        Regather<Scalar>::visit_parameters(self.inner_, visit);
    }

private:
    /// The first is the empty path, to the example's own vertex.
    [[nodiscard]] std::vector<std::pair<detail::PastWalk, detail::VisitValues>> make_walks() const {
        detail::require_between(options_.neighbors, 1, 10'000, "`neighbors`");
        std::vector<std::pair<detail::PastWalk, detail::VisitValues>> walks;
        for (Index path = -1; path < shape_.paths.size(); ++path) {
            const detail::PastWalk walk(shape_, path < 0 ? RelationPath() : shape_.paths[path],
                                        options_.neighbors);
            walks.emplace_back(walk, detail::VisitValues(shape_, walk));
        }
        return walks;
    }

    [[nodiscard]] Regather<Scalar> make_inner() const {
        Schema schema;
        std::vector<RelationPath> paths;
        std::vector<Index> widths;
        for (const auto& walk : walks_) {
            const Index type = schema.add_vertex_type(detail::concat("path.", widths.size()));
            widths.push_back(walk.second.width() + detail::VisitValues::added);
            if (type > 0) {
                paths.push_back({{schema.add_edge_type({detail::concat(type), 0, type}), false}});
            }
        }
        return {{std::move(schema), std::move(paths)},
                std::move(widths),
                {.classes = shape_.outputs,
                 .hidden = options_.hidden,
                 .heads = options_.heads,
                 .semantic_width = 16,
                 .projection = options_.hidden,
                 .dropout = options_.dropout,
                 .attention_dropout = options_.attention_dropout,
                 .seed = options_.seed}};
    }

    /// A row for each neighbour of the examples, and in `owners` whose it is. Along the empty path
    /// each example has one row, which is zero if its vertex does not exist yet.
    Matrix<Scalar> neighbor_values(Index type, const TimedInputs<Scalar>& inputs,
                                   std::span<const Vertex> chosen,
                                   std::vector<Vertex>& owners) const {
        detail::PastWalk walk = walks_[type].first;
        const detail::VisitValues& values = walks_[type].second;
        std::vector<std::vector<detail::Visit>> visits(chosen.size());
        std::vector<double> counts(chosen.size());
        for (Vertex n = 0; n < std::ssize(chosen); ++n) {
            counts[n] = walk.walk(*inputs.history, inputs.examples[chosen[n]], visits[n]);
            owners.insert(owners.end(), type == 0 ? 1 : visits[n].size(), n);
        }
        Matrix<Scalar> rows =
            Matrix<Scalar>::Zero(std::ssize(owners), values.width() + detail::VisitValues::added);
        for (Index n = 0, row = 0; n < std::ssize(chosen); ++n) {
            row = type == 0 ? n : row;
            values.gather_aged<Scalar>(*inputs.history, visits[n], inputs.examples[chosen[n]].time,
                                       walk.pace(), counts[n],
                                       rows.middleRows(row, std::ssize(visits[n])));
            row += std::ssize(visits[n]);
        }
        detail::soft_limit(rows.size(), rows.data());
        return rows;
    }

    Options options_;
    HistoryShape shape_;
    std::vector<std::pair<detail::PastWalk, detail::VisitValues>> walks_;
    Regather<Scalar> inner_;
};

}  // namespace hgnn
