// Makes a link model of any vertex model. The vertex model's output is a vector z for each vertex,
// and a link u -s-> v scores sum(z_u w_s z_v): DistMult (Yang et al., ICLR 2015), which starts as
// the dot product.
//
//     using Model = Decoded<Regather<float>>;
//     const auto run = train_run<Linking<float>, Model>(data, {}, options);
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/core/digest.hpp"
#include "hgnn/inputs/edge_summary.hpp"
#include "hgnn/models/decoded/spectral_start.hpp"
#include "hgnn/models/encoder.hpp"
#include "hgnn/models/link_module.hpp"
#include "hgnn/models/stored_rows.hpp"

namespace hgnn {

/// What a decoder adds to the options of its vertex model.
struct DecoderOptions {
    Index rank = 64;  ///< the width of z
    Index dimension =
        64;  ///< of the vector from the graph's spectrum that joins a vertex's features
    /// The most steps in a relation. Without it 2, or 1 where that would be too many relations.
    std::optional<int> order{};
    /// For a model that reads meta-paths. Without any, those that return to their vertex type.
    std::vector<std::string> meta_paths{};

    static void visit_fields(auto& self, const auto& visit) {
        visit("rank", self.rank);
        visit("dimension", self.dimension);
        visit("order", self.order, self.order.has_value());
        visit("meta_paths", self.meta_paths, !self.meta_paths.empty());
    }
};

/// The vertex model's options, with less dropout, since every edge is an example.
template <HasFields Own>
struct DecodedOptions : Own, DecoderOptions {
    DecodedOptions() : DecodedOptions(Own()) {}
    explicit DecodedOptions(const Own& usual) : Own(usual) {
        const auto members = detail::members_of<Own>(*this);
        detail::set_member(members, "dropout", 0.1);
        detail::set_member(members, "attention_dropout", 0.0);
        detail::set_member(members, "hidden_dropout", 0.0);
    }

    static void visit_fields(auto& self, const auto& visit) {
        Own::visit_fields(self, visit);
        DecoderOptions::visit_fields(self, visit);
    }
};

namespace detail {

inline RelationPaths paths_where(const RelationPaths& paths,
                                 const std::predicate<Index> auto& wanted) {
    std::vector<RelationPath> kept;
    for (Index n = 0; n < paths.size(); ++n) {
        if (wanted(n)) {
            kept.push_back(paths[n]);
        }
    }
    return {paths.schema(), std::move(kept)};
}

/// The relation set from the ends of the steps.
inline RelationPaths paths_from_ends(const HeteroGraph& graph, std::span<const Step> steps,
                                     std::optional<int> order, bool only_returning) {
    constexpr std::size_t few_steps = 12;
    const std::vector<Index> types = end_types(graph.schema(), steps);
    const bool first_order = !only_returning && graph.schema().steps().size() > few_steps;
    const RelationPaths all = relation_paths(graph, {.order = order.value_or(first_order ? 1 : 2)});
    return paths_where(all, [&](Index n) {
        return std::ranges::count(types, all.from(n)) > 0 &&
               (!only_returning || all.from(n) == all.to(n));
    });
}

/// The graph's features, followed by the stored vectors. A vertex that has none gets the direction
/// of its neighbours' sum.
template <Real Scalar>
Features<Scalar> with_stored_vectors(const LinkGraph<Scalar>& graph, const LinkShape& shape,
                                     const Matrix<Scalar>& stored) {
    Matrix<Scalar> own = Matrix<Scalar>::Zero(graph.graph().vertex_count(), stored.cols());
    for (Index vertex = 0; const Vertex row : stored_rows(graph.graph(), shape.ids)) {
        if (row >= 0) {
            own.row(vertex) = stored.row(row);
        }
        ++vertex;
    }
    Matrix<Scalar> around(own.rows(), own.cols());
    aggregate(undirected_edges(graph.graph()), ScaledRows<Scalar>{own}, RowSum<Scalar>(around));
    equalise_rows(around);
    Features<Scalar> features(graph.graph());
    for (Index type = 0; type < features.types(); ++type) {
        const auto [first, count] = graph.vertices(type);
        const Index width = shape.feature_widths[type];
        require_shape(graph.features()[type], count, width,
                      "the matrix of features of " + shape.schema().vertex_types()[type]);
        Matrix<Scalar> rows(count, width + own.cols());
        rows.leftCols(width) = graph.features()[type];
        for (Vertex v = 0; v < count; ++v) {
            rows.row(v).tail(own.cols()) =
                (own.row(first + v).isZero(0) ? around : own).row(first + v);
        }
        features.set(type, std::move(rows));
    }
    const auto& [tables, dates] = graph.rows();
    set_edge_features(graph.graph(), tables, features, dates ? (*dates ? seconds_in_day : 1) : 0);
    return features;
}

/// It has one vertex model for each type at an end of the links. A step encodes all their vertices.
template <Real Number>
class Decoder {
public:
    using Scalar = Number;
    using Options = DecodedOptions<EncoderOptions<Scalar>>;

    std::string_view name;  ///< the vertex model's

    static constexpr LinkLesson lesson = LinkLesson::hide_share;
    static constexpr bool learns_vertices = true;
    static constexpr Index usual_batch_size = 1024;
    static constexpr UsualTraining usual_training{
        .patience = 10, .learning_rate = 0.005, .weight_decay = 0, .epochs = 30};

    /// Its members are internal.
    struct View {
        struct Kept {
            std::mutex lock;
            std::vector<Opaque> training;  // by encoder
            std::uint64_t weights = 0;     // the digest of those that gave `vectors`
            std::shared_ptr<const Matrix<Scalar>> vectors;
        };

        const LinkGraph<Scalar>* graph = nullptr;
        std::vector<Features<Scalar>> inputs{};  // by encoder
        std::unique_ptr<Kept> kept = std::make_unique<Kept>();
    };

    struct Batch {
        const View* view = nullptr;
        std::vector<LinkQuery> queries{};
        std::size_t memory_budget = 0;
    };

    struct State {
        std::vector<typename Module<Scalar>::State> encoders;
        std::shared_ptr<const Matrix<Scalar>> vectors;  ///< z, by global number
        Buffer<Scalar> asked;                           ///< z_u w_s
        Buffer<Scalar> scores;
    };

    Decoder(const LinkShape& shape, const Options& options)
        : name(options.kind->name),
          shape_(shape),
          options_(options),
          types_(end_types(shape.schema(), shape.steps)),
          start_("start", stored_count(shape.ids), require_width(options.dimension, "`dimension`")),
          steps_("steps", 2 * shape.schema().edge_type_count(),
                 require_width(options.rank, "`rank`")) {
        start_.learned = false;
        steps_.value.setOnes();
        std::vector<Index> widths = shape.feature_widths;
        std::ranges::for_each(widths, [&](Index& width) { width += options.dimension; });
        EncoderOptions<Scalar> own = options;
        if (own.kind->drop_labels != nullptr) {
            own.kind->drop_labels(own.own);
        }
        for (const Index type : types_) {
            const auto paths =
                paths_where(shape.paths, [&](Index n) { return shape.paths.from(n) == type; });
            encoders_.emplace_back(VertexShape{paths,
                                               widths,
                                               shape.schema().vertex_types()[type],
                                               options.rank,
                                               {},
                                               shape.edge_widths},
                                   own);
            for (Parameter<Scalar>* parameter : encoders_.back()->weights()) {
                parameter->name = concat("encoder.", type, '.', parameter->name);
            }
        }
    }

    static RelationPaths paths_for(const Options& options, const HeteroGraph& graph,
                                   std::span<const Step> steps) {
        const ModelTraits& traits = options.kind->traits;
        if (!options.meta_paths.empty()) {
            require(traits.reads_meta_paths, "`meta_paths` does not apply to `model` ",
                    options.kind->name);
            return named_paths(graph.schema(), options.meta_paths);
        }
        return traits.keeps_paths
                   ? paths_from_ends(graph, steps, options.order, traits.reads_meta_paths)
                   : RelationPaths(graph.schema(), {});
    }

    [[nodiscard]] const Options& options() const { return options_; }
    [[nodiscard]] const LinkShape& shape() const { return shape_; }

    void study(const LinkGraph<Scalar>& graph) {
        require_shape(start_.value, graph.graph().vertex_count(), options_.dimension,
                      "the model's vectors");
        start_.value = spectral_start<Scalar>(graph.graph(), options_.dimension);
        if (options_.kind->traits.calibrates) {
            const View own = view(graph);
            for (std::size_t n = 0; n < encoders_.size(); ++n) {
                encoders_[n]->calibrate(
                    whole_batch(own, n, Purpose::inference, default_memory_budget));
            }
        }
    }

    [[nodiscard]] View view(const LinkGraph<Scalar>& graph) const {
        require_schema(graph.graph(), shape_.schema());
        View made{&graph};
        made.inputs.assign(encoders_.size(), with_stored_vectors(graph, shape_, start_.value));
        if (options_.kind->traits.propagates) {
            for (std::size_t n = 0; n < encoders_.size(); ++n) {
                made.inputs[n] = encoders_[n]->propagate(graph.graph(), made.inputs[n],
                                                         KnownLabels(), default_memory_budget);
            }
        }
        return made;
    }

    [[nodiscard]] Batch batch(const View& view, const LinkRequest& request) const {
        const std::scoped_lock lock(view.kept->lock);
        for (auto& kept = view.kept->training;
             request.purpose == Purpose::training && kept.size() < encoders_.size();) {
            kept.push_back(
                whole_batch(view, kept.size(), Purpose::training, request.memory_budget));
        }
        return {&view, {request.queries.begin(), request.queries.end()}, request.memory_budget};
    }

    ConstMatrixRef<Scalar> forward(const Batch& batch, const Pass& pass, State& state) const {
        const LinkGraph<Scalar>& graph = *batch.view->graph;
        state.vectors = pass.training ? encode(batch, pass, state) : kept_vectors(batch, state);
        auto asked = state.asked.resize(std::ssize(batch.queries), options_.rank);
        for (Index n = 0; const LinkQuery& query : batch.queries) {
            asked.row(n++) = state.vectors->row(graph.source(query))
                                 .cwiseProduct(steps_.value.row(step_number(query.step)));
        }
        const auto [first, count] = graph.candidates();
        auto scores = state.scores.resize(asked.rows(), count);
        multiply<Scalar>(scores, asked, state.vectors->middleRows(first, count),
                         {.transpose_right = true});
        return scores;
    }

    void backward(const Batch& batch, State& state, const ConstMatrixRef<Scalar>& score_gradient) {
        const LinkGraph<Scalar>& graph = *batch.view->graph;
        const Matrix<Scalar>& vectors = *state.vectors;
        const auto [first, count] = graph.candidates();
        Matrix<Scalar> of_vectors = Matrix<Scalar>::Zero(vectors.rows(), vectors.cols());
        Matrix<Scalar> of_asked(state.asked.rows(), vectors.cols());
        multiply<Scalar>(of_vectors.middleRows(first, count), score_gradient, state.asked.view(),
                         {.transpose_left = true});
        multiply<Scalar>(of_asked, score_gradient, vectors.middleRows(first, count));
        for (Index n = 0; const LinkQuery& query : batch.queries) {
            const Index step = step_number(query.step);
            of_vectors.row(graph.source(query)) +=
                of_asked.row(n).cwiseProduct(steps_.value.row(step));
            steps_.gradient.row(step) +=
                of_asked.row(n++).cwiseProduct(vectors.row(graph.source(query)));
        }
        for (std::size_t n = 0; n < encoders_.size(); ++n) {
            const VertexRange own = graph.vertices(types_[n]);
            encoders_[n]->backward(batch.view->kept->training[n], state.encoders[n],
                                   of_vectors.middleRows(own.first, own.count));
        }
    }

    void after_step(State& state) {
        for (std::size_t n = 0; n < encoders_.size(); ++n) {
            encoders_[n]->after_step(state.encoders[n]);
        }
    }

    static void visit_parameters(auto& self, const auto& visit) {
        visit(self.start_);
        visit(self.steps_);
        for (auto& encoder : self.encoders_) {
            Module<Scalar>::visit_parameters(*encoder, visit);
        }
    }

private:
    [[nodiscard]] Opaque whole_batch(const View& view, std::size_t n, Purpose purpose,
                                     std::size_t budget) const {
        const HeteroGraph& graph = view.graph->graph();
        return encoders_[n]->batch(graph, view.inputs[n],
                                   {.type = graph.schema().vertex_types()[types_[n]],
                                    .vertices = first_vertices(graph.vertex_count(types_[n])),
                                    .purpose = purpose,
                                    .memory_budget = budget,
                                    .divisible = false});
    }

    std::shared_ptr<const Matrix<Scalar>> encode(const Batch& batch, const Pass& pass,
                                                 State& state) const {
        const View& view = *batch.view;
        auto vectors = std::make_shared<Matrix<Scalar>>(
            Matrix<Scalar>::Zero(view.graph->graph().vertex_count(), options_.rank));
        state.encoders.resize(encoders_.size());
        for (std::size_t n = 0; n < encoders_.size(); ++n) {
            const auto fill = [&](const Opaque& own) {
                const VertexRange rows = view.graph->vertices(types_[n]);
                vectors->middleRows(rows.first, rows.count) =
                    encoders_[n]->forward(own, pass.part(static_cast<Index>(n)), state.encoders[n]);
            };
            pass.training ? fill(view.kept->training.at(n))
                          : fill(whole_batch(view, n, Purpose::inference, batch.memory_budget));
        }
        return vectors;
    }

    /// Many batches of queries are answered between two changes of the weights.
    std::shared_ptr<const Matrix<Scalar>> kept_vectors(const Batch& batch, State& state) const {
        tools::Digest weights;
        for (const Encoder<Scalar>& encoder : encoders_) {
            for (const Parameter<Scalar>* parameter : encoder->weights()) {
                weights.add(std::span(parameter->value.data(), parameter->value.size()));
            }
        }
        typename View::Kept& kept = *batch.view->kept;
        const std::scoped_lock lock(kept.lock);
        if (!kept.vectors || kept.weights != weights.value()) {
            kept.vectors = encode(batch, Pass{}, state);
            kept.weights = weights.value();
        }
        return kept.vectors;
    }

    LinkShape shape_;
    Options options_;
    std::vector<Index> types_;  // of the encoders
    Parameter<Scalar> start_;   // for the vertices of training
    Parameter<Scalar> steps_;   // w, by step_number
    std::vector<Encoder<Scalar>> encoders_;
};

}  // namespace detail

/// The link model that is made of the vertex model M.
template <SavedVertexModel M>
class Decoded : public detail::Decoder<typename M::Scalar> {
    using Base = detail::Decoder<typename M::Scalar>;

public:
    using Options = DecodedOptions<typename M::Options>;

    static constexpr std::string_view name = M::name;

    Decoded(const LinkShape& shape, const Options& options)
        : Base(shape, erased(options)), options_(options) {}

    static RelationPaths paths_for(const Options& options, const HeteroGraph& graph,
                                   std::span<const Step> steps) {
        return Base::paths_for(erased(options), graph, steps);
    }

    [[nodiscard]] const Options& options() const { return options_; }

private:
    static typename Base::Options erased(const Options& options) {
        typename Base::Options all;
        all.kind = vertex_kind<M, typename M::Scalar>();
        all.own = static_cast<const typename M::Options&>(options);
        static_cast<DecoderOptions&>(all) = options;
        return all;
    }

    Options options_;
};

}  // namespace hgnn
