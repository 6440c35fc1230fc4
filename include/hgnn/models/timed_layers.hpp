// A layered vertex model for examples with times. It reads each example's own tree of what came
// before it, in which every path has weights of its own; see past_tree.hpp.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/models/encoder.hpp"
#include "hgnn/models/timed_layers/past_tree.hpp"
#include "hgnn/models/timed_model.hpp"

namespace hgnn {

/// The vertex model's options, with `neighbors` as the latest edges that a vertex follows. There
/// are many examples, and few features that all matter, so it has little dropout.
template <HasFields Own>
struct TimedOptions : Own {
    TimedOptions() : TimedOptions(Own()) {}
    explicit TimedOptions(const Own& usual) : Own(usual) {
        const auto members = detail::members_of<Own>(*this);
        detail::set_member<Index>(members, "layers", 2);
        detail::set_member<Index>(members, "neighbors", 16);
        detail::set_member(members, "dropout", 0.1);
        detail::set_member(members, "attention_dropout", 0.1);
    }
};

namespace detail {

template <Real Number>
class TimedLayers {
public:
    using Scalar = Number;
    using Options = TimedOptions<EncoderOptions<Scalar>>;
    using State = typename Module<Scalar>::State;

    std::string_view name;  ///< the vertex model's
    static constexpr UsualTraining usual_training{
        .patience = 10, .learning_rate = 0.002, .weight_decay = 0.001};

    struct Batch {
        std::shared_ptr<const Features<Scalar>> features{};  ///< which `inner` refers to
        Opaque inner{};
    };

    TimedLayers(HistoryShape shape, const Options& options)
        : name(options.kind->name),
          options_(options),
          shape_(std::move(shape)),
          tree_(shape_, count(options_, "layers"), count(options_, "neighbors")),
          inner_(VertexShape{{tree_.schema(), {}},
                             tree_.widths(),
                             root(),
                             shape_.outputs,
                             {},
                             tree_.edge_widths()},
                 reading_all(options)) {}

    [[nodiscard]] const Options& options() const { return options_; }
    [[nodiscard]] const HistoryShape& shape() const { return shape_; }

    [[nodiscard]] Batch batch(const TimedInputs<Scalar>& inputs, std::span<const Vertex> chosen,
                              Purpose purpose) const {
        std::vector<Example> examples;
        for (const Vertex example : chosen) {
            require_in_range(example, std::ssize(inputs.examples), "example");
            examples.push_back(inputs.examples[example]);
        }
        auto [graph, values] = tree_.grow(*inputs.history, examples);
        const auto features = std::make_shared<const Features<Scalar>>(std::move(values));
        return {features, inner_->batch(graph, *features,
                                        {root(), first_vertices(std::ssize(chosen)), purpose})};
    }

    /// Examples asked for x outputs. They live in `state`.
    auto forward(const Batch& batch, const Pass& pass, State& state) const {
        return inner_->forward(batch.inner, pass, state);
    }

    /// Adds to the parameters' gradients, after a training pass over the same batch.
    void backward(const Batch& batch, State& state, const ConstMatrixRef<Scalar>& output_gradient) {
        inner_->backward(batch.inner, state, output_gradient);
    }

    /// The learned vectors of the examples asked for, after forward.
    [[nodiscard]] Matrix<Scalar> embeddings(const State& state) const {
        return inner_->embeddings(state);
    }

    void after_step(State& state) { inner_->after_step(state); }

    static void visit_parameters(auto& self, const auto& visit) {
        Module<Scalar>::visit_parameters(*self.inner_, visit);
    }

private:
    [[nodiscard]] const std::string& root() const { return tree_.schema().vertex_types()[0]; }

    static Index& count(EncoderOptions<Scalar>& options, const char* option) {
        auto* found = find_member<Index>(options.own.members(), option);
        if (found == nullptr) {
            fail("`model` ", options.kind->name, " has no `", option, "`, so it cannot forecast");
        }
        return *found;
    }

    static EncoderOptions<Scalar> reading_all(EncoderOptions<Scalar> options) {
        count(options, "neighbors") = 0;
        return options;
    }

    Options options_;
    HistoryShape shape_;
    PastTree tree_;
    Encoder<Scalar> inner_;
};

}  // namespace detail

/// The model of timed examples that is made of the vertex model M.
template <SavedVertexModel M>
    requires requires(typename M::Options options) { options.layers + options.neighbors; }
class Timed : public detail::TimedLayers<typename M::Scalar> {
    using Base = detail::TimedLayers<typename M::Scalar>;

public:
    using Options = TimedOptions<typename M::Options>;

    static constexpr std::string_view name = M::name;

    Timed(HistoryShape shape, const Options& options)
        : Base(std::move(shape), erased(options)), options_(options) {}

    [[nodiscard]] const Options& options() const { return options_; }

private:
    static typename Base::Options erased(const Options& options) {
        typename Base::Options all;
        all.kind = vertex_kind<M, typename M::Scalar>();
        all.own = static_cast<const typename M::Options&>(options);
        return all;
    }

    Options options_;
};

}  // namespace hgnn
