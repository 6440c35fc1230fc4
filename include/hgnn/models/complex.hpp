// ComplEx with reverse relations and the N3 penalty: Timothee Lacroix, Nicolas Usunier and
// Guillaume Obozinski, "Canonical tensor decomposition for knowledge base completion", ICML 2018.
// Each vertex and each step has a complex vector, and a link u -s-> v scores Re sum(e_u w_s
// conj(e_v)).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "hgnn/models/link_model.hpp"
#include "hgnn/models/stored_rows.hpp"
#include "hgnn/nn/ranking_loss.hpp"
#include "hgnn/ops/dense.hpp"

namespace hgnn {

struct ComplexOptions {
    /// Complex numbers in a vector. 0 is 512, or on large graphs as few as 64.
    Index rank = 0;
    double penalty = 0.02;  ///< the weight of N3: the cubes of the moduli in a link's three vectors
    /// The weight of a second loss, which asks for the step between the two ends of a link (Chen et
    /// al., AKBC 2021).
    double step_loss = 1;
    std::uint64_t seed = 0;  ///< of the initial weights

    static void visit_fields(auto& self, const auto& visit) {
        visit("rank", self.rank);
        visit("penalty", self.penalty);
        visit("step_loss", self.step_loss);
        visit("seed", self.seed);
    }
};

/// A row holds the real parts, and then the imaginary ones.
template <Real Number>
class Complex {
public:
    using Scalar = Number;
    using Options = ComplexOptions;

    static constexpr std::string_view name = "complex";
    static constexpr LinkLesson lesson = LinkLesson::memorise;
    static constexpr bool learns_vertices = true;
    static constexpr Index usual_batch_size = 512;
    static constexpr UsualTraining usual_training{
        .patience = 10, .learning_rate = 0.01, .weight_decay = 0, .epochs = 30};

    struct View {
        const LinkGraph<Scalar>* graph = nullptr;
        std::vector<bool> linked{};  ///< by global number: it has a vector that means something
        Matrix<Scalar> vectors{};    ///< empty if the graph has just the vertices of training
    };

    struct Batch {
        const View* view = nullptr;
        std::vector<LinkQuery> queries{};
    };

    struct State {
        Buffer<Scalar> asked;  ///< e_u w_s
        Buffer<Scalar> of_asked;
        Buffer<Scalar> scores;
    };

    Complex(const LinkShape& shape, const Options& options)
        : shape_(shape),
          options_(with_rank(options, detail::stored_count(shape.ids))),
          vertices_("vertices", detail::stored_count(shape.ids),
                    2 * detail::require_width(options_.rank, "`rank`")),
          steps_("steps", 2 * shape.schema().edge_type_count(), 2 * options_.rank),
          taught_("taught", vertices_.value.rows(), 1) {
        detail::require(options.penalty >= 0 && options.step_loss >= 0,
                        "`penalty` and `step_loss` must not be negative");
        taught_.learned = false;
        Random random(options.seed);
        for (Matrix<Scalar>* values : {&vertices_.value, &steps_.value}) {
            std::generate_n(values->data(), values->size(),
                            [&] { return static_cast<Scalar>(0.05 * random.normal()); });
        }
    }

    [[nodiscard]] const Options& options() const { return options_; }
    [[nodiscard]] const LinkShape& shape() const { return shape_; }

    void study(const LinkGraph<Scalar>& graph) {
        detail::require_shape(taught_.value, graph.graph().vertex_count(), 1,
                              "the model's list of vertices");
        for_each_link(graph, [&](Vertex from, Step /*step*/, Vertex to) {
            taught_.value(from, 0) = taught_.value(to, 0) = 1;
        });
    }

    /// A vertex that training did not see gets the direction in which its edges score most, and the
    /// usual length of its type.
    [[nodiscard]] View view(const LinkGraph<Scalar>& graph) const {
        detail::require_schema(graph.graph(), shape_.schema());
        const std::vector<Vertex> rows = detail::stored_rows(graph.graph(), shape_.ids);
        View made{&graph};
        for (const Vertex row : rows) {
            made.linked.push_back(row >= 0 && taught_.value(row, 0) > 0);
        }
        const std::vector<bool> taught = made.linked;
        Matrix<Scalar> vectors = Matrix<Scalar>::Zero(std::ssize(rows), width());
        for_each_link(graph, [&](Vertex from, Step step, Vertex to) {
            if (taught[from] != taught[to]) {
                const Vertex fresh = taught[from] ? to : from;
                add_product(detail::row_data(vectors, fresh),
                            detail::row_data(vertices_.value, rows[from + to - fresh]),
                            detail::row_data(steps_.value, step_number(step)), taught[to]);
                made.linked[fresh] = true;
            }
        });
        if (made.linked != taught || rows != detail::first_vertices(vertices_.value.rows())) {
            for (Index type = 0; type < shape_.schema().vertex_type_count(); ++type) {
                complete(graph.vertices(type), rows, taught, vectors);
            }
            made.vectors = std::move(vectors);
        }
        return made;
    }

    [[nodiscard]] bool knows(const View& view, const LinkQuery& query) const {
        return view.linked[view.graph->source(query)];
    }

    [[nodiscard]] Batch batch(const View& view, const LinkRequest& request) const {
        detail::require(request.purpose == Purpose::inference || view.vectors.size() == 0,
                        "the model can train only on the graph that it was made for");
        return {&view, {request.queries.begin(), request.queries.end()}};
    }

    ConstMatrixRef<Scalar> forward(const Batch& batch, const Pass& pass, State& state) const {
        const View& view = *batch.view;
        const Matrix<Scalar>& vectors = view.vectors.size() > 0 ? view.vectors : vertices_.value;
        const auto [first, count] = view.graph->candidates();
        auto asked = state.asked.resize(std::ssize(batch.queries), width()).setZero();
        for (Index n = 0; const LinkQuery& query : batch.queries) {
            add_product(detail::row_data(asked, n++),
                        detail::row_data(vectors, view.graph->source(query)),
                        detail::row_data(steps_.value, step_number(query.step)), false);
        }
        auto scores = state.scores.resize(asked.rows(), count);
        multiply<Scalar>(scores, asked, vectors.middleRows(first, count),
                         {.transpose_right = true});
        for (Index column = 0; !pass.training && column < count; ++column) {
            if (!view.linked[first + column]) {
                scores.col(column).setConstant(detail::unknown_score);
            }
        }
        return scores;
    }

    void backward(const Batch& batch, State& state, const ConstMatrixRef<Scalar>& score_gradient) {
        const LinkGraph<Scalar>& graph = *batch.view->graph;
        const auto [first, count] = graph.candidates();
        multiply<Scalar>(vertices_.gradient.middleRows(first, count), score_gradient,
                         state.asked.view(), {.transpose_left = true, .accumulate = true});
        auto of_asked = state.of_asked.resize(state.asked.rows(), width());
        multiply<Scalar>(of_asked, score_gradient, vertices_.value.middleRows(first, count));
        for (Index n = 0; const LinkQuery& query : batch.queries) {
            const Vertex source = graph.source(query);
            const Index step = step_number(query.step);
            const Scalar* gradient = detail::row_data(of_asked, n++);
            add_product(detail::row_data(vertices_.gradient, source), gradient,
                        detail::row_data(steps_.value, step), true);
            add_product(detail::row_data(steps_.gradient, step), gradient,
                        detail::row_data(vertices_.value, source), true);
        }
    }

    /// N3 and the step loss, as means over the batch's links.
    double penalise(const Batch& batch) {
        const LinkGraph<Scalar>& graph = *batch.view->graph;
        std::vector<Link> links;  // of steps and global numbers
        for (const LinkQuery& query : batch.queries) {
            for (const Vertex answer : query.answers) {
                links.push_back({step_number(query.step), graph.source(query),
                                 graph.vertices(shape_.schema().to(query.step)).first + answer});
            }
        }
        const double each =
            options_.penalty / static_cast<double>(std::max<std::size_t>(links.size(), 1));
        double sum = 0;
        for (const Link link : links) {
            sum += add_cubes(vertices_, link.from, each) + add_cubes(steps_, link.edge_type, each) +
                   add_cubes(vertices_, link.to, each);
        }
        return sum + (shape_.steps.size() > 1 && options_.step_loss > 0 ? add_step_loss(links) : 0);
    }

    static void visit_parameters(auto& self, const auto& visit) {
        visit(self.vertices_);
        visit(self.steps_);
        visit(self.taught_);
    }

private:
    using P = detail::Pack<Scalar>;

    static Options with_rank(Options options, Index vertices) {
        constexpr Index in_all = Index{1} << 21U;
        if (options.rank == 0) {
            options.rank = std::clamp<Index>(in_all / (vertices + 1) / 16 * 16, 64, 512);
        }
        return options;
    }

    [[nodiscard]] Index width() const { return 2 * options_.rank; }

    /// Calls visit(from, step, to) with the global numbers of each edge that it learns from.
    void for_each_link(const LinkGraph<Scalar>& graph, const auto& visit) const {
        for (const Step step : detail::with_trait_steps(shape_.schema(), shape_.steps)) {
            const VertexRange from = graph.vertices(shape_.schema().from(step));
            for (Vertex vertex = 0; vertex < from.count; ++vertex) {
                for (const Vertex to : graph.known({step, vertex})) {
                    visit(from.first + vertex, step,
                          graph.vertices(shape_.schema().to(step)).first + to);
                }
            }
        }
    }

    /// Fills in the taught vertices of one type, and scales the others to their mean length.
    void complete(VertexRange type, const std::vector<Vertex>& rows,
                  const std::vector<bool>& taught, Matrix<Scalar>& vectors) const {
        double lengths = 0;
        double count = 0;
        for (Vertex v = type.first; v < type.first + type.count; ++v) {
            if (taught[v]) {
                vectors.row(v) = vertices_.value.row(rows[v]);
                lengths += vectors.row(v).norm();
                count += 1;
            }
        }
        for (Vertex v = type.first; v < type.first + type.count; ++v) {
            if (!taught[v]) {
                vectors.row(v) = vectors.row(v).normalized() *
                                 static_cast<Scalar>(count > 0 ? lengths / count : 1);
            }
        }
    }

    /// out += a b, or a conj(b)
    void add_product(Scalar* out, const Scalar* a, const Scalar* b, bool conjugate) const {
        const Index rank = options_.rank;
        const P sign = P::all(conjugate ? -1 : 1);
        detail::map_packs(
            rank, out, [&](P sum, P x, P y, P u, P v) { return sum + x * u - sign * y * v; }, out,
            a, a + rank, b, b + rank);
        detail::map_packs(
            rank, out + rank, [&](P sum, P x, P y, P u, P v) { return sum + y * u + sign * x * v; },
            out + rank, a, a + rank, b, b + rank);
    }

    double add_cubes(Parameter<Scalar>& parameter, Index row, double weight) const {
        Eigen::Array<Scalar, Eigen::Dynamic, 1> moduli(options_.rank);
        const Scalar* z = detail::row_data(parameter.value, row);
        detail::map_packs(
            options_.rank, moduli.data(), [](P x, P y) { return sqrt(x * x + y * y); }, z,
            z + options_.rank);
        const P factor = P::all(static_cast<Scalar>(3 * weight));
        for (const Index part : {Index{0}, options_.rank}) {
            Scalar* gradient = detail::row_data(parameter.gradient, row) + part;
            detail::map_packs(
                options_.rank, gradient,
                [&](P sum, P x, P modulus) { return sum + factor * x * modulus; }, gradient,
                z + part, moduli.data());
        }
        return weight * moduli.cube().sum();
    }

    /// The score is also the product of w_s with e_v conj(e_u), so one product scores all steps.
    double add_step_loss(std::span<const Link> links) {
        const auto vector = [&](Vertex v) { return detail::row_data(vertices_.value, v); };
        Matrix<Scalar> pairs = Matrix<Scalar>::Zero(std::ssize(links), width());
        std::vector<RankingTarget> targets;
        for (const Link link : links) {
            add_product(detail::row_data(pairs, std::ssize(targets)), vector(link.to),
                        vector(link.from), true);
            targets.push_back({0, steps_.value.rows(), {static_cast<Vertex>(link.edge_type)}});
        }
        Matrix<Scalar> scores(pairs.rows(), steps_.value.rows());
        Matrix<Scalar> gradient(scores.rows(), scores.cols());
        multiply<Scalar>(scores, pairs, steps_.value, {.transpose_right = true});
        const double loss = RankingLoss<Scalar>()(scores, targets, gradient);
        gradient *= static_cast<Scalar>(options_.step_loss);
        multiply<Scalar>(steps_.gradient, gradient, pairs,
                         {.transpose_left = true, .accumulate = true});
        multiply<Scalar>(pairs, gradient, steps_.value);
        for (Index n = 0; const Link link : links) {
            const Scalar* of_pair = detail::row_data(pairs, n++);
            add_product(detail::row_data(vertices_.gradient, link.to), of_pair, vector(link.from),
                        false);
            add_product(detail::row_data(vertices_.gradient, link.from), vector(link.to), of_pair,
                        true);
        }
        return options_.step_loss * loss;
    }

    LinkShape shape_;
    Options options_;
    Parameter<Scalar> vertices_;
    Parameter<Scalar> steps_;   // by step_number
    Parameter<Scalar> taught_;  // 1 for a vertex that had an edge to train on
};

}  // namespace hgnn
