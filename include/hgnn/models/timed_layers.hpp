// A layered vertex model for examples with times. It reads each example's own tree of what came
// before it, in which every path has weights of its own; see past_tree.hpp.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/graph/past_tree.hpp"
#include "hgnn/models/timed_model.hpp"
#include "hgnn/nn/activation.hpp"

namespace hgnn {

/// The vertex model's options, with `neighbors` as the latest edges that a vertex follows. There
/// are many examples, and few features that all matter, so it has little dropout.
template <HasFields Own>
struct TimedOptions : Own {
    TimedOptions() {
        this->layers = 2;
        this->neighbors = 16;
        this->dropout = 0.1;
        if constexpr (requires { this->attention_dropout; }) {
            this->attention_dropout = 0.1;
        }
    }
};

template <SavedVertexModel M>
    requires requires(typename M::Options options) { options.layers + options.neighbors; }
class Timed {
public:
    using Scalar = typename M::Scalar;
    using Options = TimedOptions<typename M::Options>;
    using State = typename M::State;

    static constexpr std::string_view name = M::name;
    static constexpr UsualTraining usual_training{
        .patience = 10, .learning_rate = 0.002, .weight_decay = 0.001};

    struct Batch {
        std::shared_ptr<const Features<Scalar>> features{};  ///< which `inner` refers to
        typename M::Batch inner{};
    };

    Timed(HistoryShape shape, const Options& options)
        : options_(options),
          shape_(std::move(shape)),
          tree_(shape_, options.layers, options.neighbors),
          inner_(VertexShape{{tree_.schema(), {}}, tree_.widths(), root(), shape_.outputs},
                 reading_all(options)) {}

    [[nodiscard]] const Options& options() const { return options_; }
    [[nodiscard]] const HistoryShape& shape() const { return shape_; }

    [[nodiscard]] Batch batch(const TimedInputs<Scalar>& inputs, std::span<const Vertex> chosen,
                              Purpose purpose) const {
        std::vector<Example> examples;
        for (const Vertex example : chosen) {
            detail::require_in_range(example, std::ssize(inputs.examples), "example");
            examples.push_back(inputs.examples[example]);
        }
        auto [graph, values] = tree_.grow(*inputs.history, examples);
        auto features = std::make_shared<Features<Scalar>>(graph);
        for (Index type = 0; type < features->types(); ++type) {
            detail::soft_limit(values[type].size(), values[type].data());
            features->set(type, std::move(values[type]));
        }
        return {features,
                inner_.batch(graph, *features,
                             {root(), detail::first_vertices(std::ssize(chosen)), purpose})};
    }

    /// Examples asked for x outputs. They live in `state`.
    auto forward(const Batch& batch, const Pass& pass, State& state) const {
        return inner_.forward(batch.inner, pass, state);
    }

    /// Adds to the parameters' gradients, after a training pass over the same batch.
    void backward(const Batch& batch, State& state, const ConstMatrixRef<Scalar>& output_gradient) {
        inner_.backward(batch.inner, state, output_gradient);
    }

    /// The learned vectors of the examples asked for, after forward.
    [[nodiscard]] auto embeddings(const State& state) const
        requires hooks::Embeds<M>
    {
        return inner_.embeddings(state);
    }

    static void visit_parameters(auto& self, const auto& visit) {
        M::visit_parameters(self.inner_, visit);
    }

private:
    [[nodiscard]] const std::string& root() const { return tree_.schema().vertex_types()[0]; }

    static typename M::Options reading_all(typename M::Options options) {
        options.neighbors = 0;
        return options;
    }

    Options options_;
    HistoryShape shape_;
    detail::PastTree tree_;
    M inner_;
};

}  // namespace hgnn
