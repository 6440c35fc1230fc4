// Times a training step of the example's composed model, on generated ratings. With a file, it also
// saves the data, the weights, the outputs and the gradients there, for composed_step.py.
// Usage: hgnn_bench_composed [FILE]
#include "hgnn/models/composed.hpp"

#include <iostream>

#include "gated_network.hpp"
#include "hgnn/formats/detail/safetensors.hpp"
#include "hgnn/formats/file.hpp"
#include "hgnn/graph/graph_builder.hpp"
#include "hgnn/nn/adam.hpp"
#include "hgnn/nn/loss.hpp"
#include "measure.hpp"
#include "support/json_output.hpp"

namespace {

using namespace hgnn;

constexpr Vertex rating_people = 20'000;
constexpr Vertex rated_films = 5'000;

HeteroGraph generated_ratings(Random& random) {
    GraphBuilder builder;
    builder.add_edge_type("rates", "person", "film");
    for (Vertex n = 0; n < rating_people; ++n) {
        builder.add_vertex(0, std::to_string(n));
        builder.add_vertex(1, std::to_string(n % rated_films));
    }
    for (Vertex n = 0; n < 25 * rating_people; ++n) {
        const auto film = static_cast<Vertex>(std::pow(random.uniform(), 2) * rated_films);
        builder.add_edge(0, n % rating_people, film, 1 + random.below(5));
    }
    return std::move(builder).build();
}

void save_graph(const HeteroGraph& graph, detail::TensorWriter& writer) {
    const auto ratings = graph.relation<Weighted<float>>({});
    const std::vector<Vertex> offsets(ratings.offsets().begin(), ratings.offsets().end());
    writer.add_integers("offsets", offsets);
    writer.add_integers("films", ratings.columns());
    writer.add<float>(
        "ratings", Eigen::Map<const Matrix<float>>(ratings.values().data(), 1, ratings.entries()));
}

}  // namespace

int main(int argc, char** argv) try {
    constexpr Index classes = 4;
    Random random(1);
    const HeteroGraph graph = generated_ratings(random);
    Features<float> features(graph);
    for (const Index type : {0, 1}) {
        Matrix<float> rows(graph.vertex_count(type), 32 + 16 * type);
        std::generate_n(rows.data(), rows.size(),
                        [&] { return static_cast<float>(random.normal()); });
        features.set(type, std::move(rows));
    }
    detail::ComposedVertices<float> model(
        {{graph.schema(), {}}, features.widths(), "person", classes},
        {{.dropout = 0},
         std::make_shared<const detail::NamedForward>(
             detail::NamedForward{"gated", gated_network})});
    const auto batch = model.batch(
        graph, features, {"person", detail::first_vertices(rating_people), Purpose::training});
    const Relation<> targets = detail::build_rows<Pattern, Vertex>(
        rating_people, classes, [](Index row, auto emit) { emit(row % classes, true); });
    decltype(model)::State state;
    Matrix<float> gradient(rating_people, classes);
    const auto passes = [&] {
        const auto outputs = model.forward(batch, {.training = true}, state);
        SoftmaxLoss<float>()(outputs, targets, gradient);
        model.backward(batch, state, gradient);
        return outputs;
    };
    if (argc > 1) {
        detail::TensorWriter writer;
        const Matrix<float> outputs = passes();
        writer.add("outputs", outputs);
        for (const Parameter<float>* parameter : parameters(model)) {
            writer.add(parameter->name, parameter->value);
            writer.add("gradient." + parameter->name, parameter->gradient);
        }
        writer.add("x.person", features[0]);
        writer.add("x.film", features[1]);
        save_graph(graph, writer);
        detail::write_bytes(argv[1], writer.bytes());
    }
    AdamState<float> adam;
    const double seconds = benchmarks::median_seconds(20, [&] {
        passes();
        adam_step(parameters(model), {}, adam);
    });
    examples::print({{"step_seconds", seconds}, {"peak_mib", benchmarks::peak_mib()}});
} catch (const std::exception& error) {
    std::cerr << "hgnn_bench_composed: " << error.what() << '\n';
    return 2;
}
