// The models that a forward pass on a tape stands for: one of vertices, and one of whole graphs.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/models/graph_model.hpp"
#include "hgnn/models/layered.hpp"
#include "hgnn/nn/tape/edge_block.hpp"
#include "hgnn/nn/tape/learning.hpp"
#include "hgnn/nn/tape/reshaping.hpp"

namespace hgnn::detail {

struct NamedForward {
    std::string name;
    nn::Forward forward;
};

/// A run saves the name and the fields, and the registry that loads it has the function.
struct ComposedOptions : nn::Options {
    std::shared_ptr<const NamedForward> definition{};
};

/// What the two have in common.
template <Real Number>
class TapeModel {
public:
    using Scalar = Number;
    using Options = ComposedOptions;

    std::string_view name;

    struct State {
        Tape<Scalar> tape;
        nn::Tensor output;
    };

    [[nodiscard]] const Options& options() const { return options_; }
    [[nodiscard]] Index classes() const { return layout_.outputs; }
    [[nodiscard]] bool keeps_statistics() const { return !parts_.norms.empty(); }

    void backward(const auto& /*batch*/, State& state, const ConstMatrixRef<Scalar>& gradient) {
        state.tape.backward(state.output, gradient, parameters_, parts_);
    }

    void after_step(State& state) {
        state.tape
            .template for_each_of<operations::NormalizeBatch, typename BatchNorm<Scalar>::State>(
                [&](operations::NormalizeBatch norm, const auto& kept) {
                    parts_.norms[norm.number].after_step(kept);
                });
    }

    static void visit_parameters(auto& self, const auto& visit) {
        if (self.parts_.input) {
            FeatureInput<Scalar>::visit_parameters(*self.parts_.input, visit);
        }
        std::ranges::for_each(self.parameters_, visit);
        for (auto& norm : self.parts_.norms) {
            BatchNorm<Scalar>::visit_parameters(norm, visit);
        }
    }

protected:
    /// `vertices` is null for whole graphs.
    TapeModel(const Options& options, TapeLayout layout, const TapeBatch& empty,
              const VertexShape* vertices)
        : name(options.definition->name), options_(options), layout_(std::move(layout)) {
        require(options.neighbors >= 0, "`neighbors` must not be negative, got ",
                options.neighbors);
        Recording recording;
        recording.declare(layout_, empty);
        static_cast<void>(record_pass(recording));
        Random random(options.seed);
        for (const Declaration& own : layout_.declarations) {
            if (own.what == Declaration::What::input) {
                parts_.input.emplace(vertices->schema(), vertices->feature_widths,
                                     FeatureInputOptions{own.cols, true, own.dropout}, random);
            } else if (own.what == Declaration::What::batch_norm) {
                parts_.norms.emplace_back(own.full_name, own.cols);
            } else if (own.what == Declaration::What::parameter && own.start == nn::Start::glorot) {
                parameters_.push_back(glorot<Scalar>(own.full_name, own.rows, own.cols, random));
            } else if (own.what == Declaration::What::parameter) {
                parameters_.emplace_back(own.full_name, own.rows, own.cols)
                    .value.setConstant(own.start == nn::Start::ones ? 1 : 0);
            }
        }
    }

    [[nodiscard]] const TapeNeeds& needs() const { return layout_.needs; }

    void record(const TapeBatch& batch, const Pass& pass, State& state) const {
        state.tape.begin(layout_, parameters_, parts_, batch, pass);
        state.output = record_pass(state.tape);
    }

private:
    nn::Tensor record_pass(Recording& tape) const {
        nn::Net net{&tape};
        const nn::Tensor output = net.pool(options_.definition->forward(net));
        require(output.cols() == classes(), "shape mismatch: the forward pass of '", name,
                "' returns ", output.cols(), " columns, and outputs() is ", classes());
        return output;
    }

    Options options_;
    TapeLayout layout_;
    std::vector<Parameter<Scalar>> parameters_;
    TapeParts<Scalar> parts_;
};

template <Real Scalar>
class ComposedVertices : public TapeModel<Scalar> {
    using Base = TapeModel<Scalar>;

public:
    static constexpr Index usual_batch_size = 2048;
    static constexpr UsualTraining usual_training = layered_training;

    struct Batch {
        VertexBatch<Scalar> vertices{};
        TapeBatch edges{};
        bool trainable = false;
    };

    ComposedVertices(const VertexShape& shape, const ComposedOptions& options)
        : Base(options, layout_of(shape, options),
               empty_batch(require_layers(options.layers), step_widths(shape)), &shape),
          shape_(shape),
          step_widths_(step_widths(shape)) {}

    [[nodiscard]] const Schema& schema() const { return shape_.schema(); }
    [[nodiscard]] const std::vector<Index>& feature_widths() const { return shape_.feature_widths; }

    /// A sample of neighbours goes by the vertices' numbers, and so by the whole graph.
    [[nodiscard]] std::optional<Index> reach() const {
        return this->options().neighbors == 0 ? std::optional(layers()) : std::nullopt;
    }

    [[nodiscard]] Batch batch(const HeteroGraph& graph, const Features<Scalar>& features,
                              const BatchRequest& request) const {
        require_schema(graph, schema());
        Batch made{.trainable = request.purpose == Purpose::training};
        LayerStack stack =
            LayerSampler(graph, this->options().neighbors, this->options().seed, request)
                .stack(choose_rows(graph, features, request, Scope::batch, made.vertices),
                       layers());
        made.vertices.inputs = stack.inputs;
        made.edges = vertex_batch(graph, features, std::move(stack), step_widths_, this->needs(),
                                  request.purpose);
        return made;
    }

    Eigen::Map<const Matrix<Scalar>> forward(const Batch& batch, const Pass& pass,
                                             typename Base::State& state) const {
        require(batch.trainable || !pass.training,
                "a training pass needs a batch that was made for training");
        state.tape.input = &batch.vertices;
        this->record(batch.edges, pass, state);
        const RowSpace asked{RowSpace::Of::vertices, &batch.vertices.outputs,
                             std::ssize(batch.vertices.outputs)};
        state.output = state.tape.add(operations::PickRows{batch.vertices.outputs.data(), false},
                                      {&state.output, 1}, asked, this->classes());
        state.tape.forward(state.output);
        return state.tape.value(state.output.node);
    }

private:
    [[nodiscard]] Index layers() const { return this->needs().layers ? this->options().layers : 0; }

    static TapeLayout layout_of(const VertexShape& shape, const nn::Options& options) {
        TapeLayout layout{options, shape.outputs, shape.schema().vertex_type_count()};
        for (const Step step : shape.schema().steps()) {
            layout.steps.push_back(shape.schema().name(step));
        }
        return layout;
    }

    static std::vector<Index> step_widths(const VertexShape& shape) {
        std::vector<Index> widths;
        for (const Step step : shape.schema().steps()) {
            const auto found = shape.edge_widths.find(shape.schema().type_of(step).name);
            widths.push_back(found != shape.edge_widths.end() ? found->second : 0);
        }
        return widths;
    }

    VertexShape shape_;
    std::vector<Index> step_widths_;
};

template <Real Scalar>
class ComposedGraphs : public TapeModel<Scalar> {
    using Base = TapeModel<Scalar>;

public:
    using Batch = TapeBatch;

    static constexpr UsualTraining usual_training = graph_training;

    ComposedGraphs(const GraphShape& shape, const ComposedOptions& options)
        : Base(options, layout_of(shape, options), empty_of(shape), nullptr), shape_(shape) {}

    [[nodiscard]] Batch batch(const GraphSet& graphs, const Matrix<Scalar>& features,
                              Purpose purpose) const {
        require_features(graphs, features, shape_.feature_width);
        require(std::ssize(graphs.relations()) == shape_.relations,
                "shape mismatch: the graphs have ", graphs.relations().size(),
                " relations and the model reads ", shape_.relations);
        return graphs_batch(graphs, features.template cast<float>(), this->needs(), purpose);
    }

    Eigen::Map<const Matrix<Scalar>> forward(const Batch& batch, const Pass& pass,
                                             typename Base::State& state) const {
        require(!pass.training || batch.members.by_source.relation.rows() == batch.types.rows(),
                "a training pass needs a batch that was made for training");
        this->record(batch, pass, state);
        state.tape.forward(state.output);
        return state.tape.value(state.output.node);
    }

private:
    static TapeLayout layout_of(const GraphShape& shape, const nn::Options& options) {
        require_layers(options.layers);
        TapeLayout layout{options, shape.outputs};
        for (Index n = 0; n < shape.relations; ++n) {
            layout.steps.push_back(concat("relation.", n));
        }
        return layout;
    }

    static TapeBatch empty_of(const GraphShape& shape) {
        TapeBatch empty = empty_batch(1, std::vector<Index>(shape.relations));
        empty.whole_graphs = true;
        empty.features.resize(0, shape.feature_width);
        return empty;
    }

    GraphShape shape_;
};

}  // namespace hgnn::detail
