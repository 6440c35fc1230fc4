// Times one REGATHER training step, doing the work of regather_step.py: forward, loss, backward
// and Adam, without dropout, on random 128-wide features, with every row of the scope in the loss.
#include <CLI/CLI.hpp>
#include <iostream>
#include <nlohmann/json.hpp>

#include "hgnn/models/regather.hpp"
#include "hgnn/nn/adam.hpp"
#include "hgnn/nn/loss.hpp"
#include "hgnn/relations/relation_set.hpp"
#include "measure.hpp"
#include "support/command_line.hpp"
#include "support/datasets.hpp"

int main(int argc, char** argv) try {
    std::string dataset;
    std::string scope = "target";
    hgnn::Index hidden = 64;
    int steps = 3;
    int threads = hgnn::thread_count();
    CLI::App app("Time one REGATHER training step", "hgnn_bench_step");
    app.add_option("DATASET", dataset)->required();
    app.add_option("--scope", scope)->check(CLI::IsMember({"all", "target"}));
    app.add_option("--hidden", hidden);
    app.add_option("--steps", steps)->check(CLI::PositiveNumber);
    app.add_option("--threads", threads);
    app.add_flag("--json")->description("The output is always JSON");
    if (const auto code = examples::parse(app, argc, argv)) {
        return *code;
    }
    const hgnn::ScopedThreads scoped(threads);
    constexpr hgnn::Index width = 128;
    constexpr hgnn::Vertex classes = 4;

    const auto data = examples::load_dataset(dataset);
    hgnn::Random random(0);
    hgnn::Features<float> features(data.graph);
    for (hgnn::Index type = 0; type < features.types(); ++type) {
        features.set(type,
                     hgnn::Matrix<float>::NullaryExpr(data.graph.vertex_count(type), width, [&] {
                         return static_cast<float>(random.normal());
                     }));
    }
    const bool all = scope == "all";
    const auto paths = hgnn::relation_paths(data.graph, {.from = all ? "" : data.labels.type()});
    hgnn::Regather<float> model(paths, features.widths(),
                                {.classes = classes,
                                 .hidden = hidden,
                                 .dropout = 0,
                                 .attention_dropout = 0,
                                 .scope = all ? hgnn::Scope::all : hgnn::Scope::target});
    auto batch = model.batch(
        data.graph, features,
        {.type = data.labels.type(), .purpose = hgnn::Purpose::training, .compact = true});
    const hgnn::Index rows = batch.blocks[0].relation.rows();
    std::vector<hgnn::Relation<>::Entry> labels;
    for (hgnn::Vertex row = 0; row < rows; ++row) {
        batch.outputs.push_back(row);
        labels.push_back({row, random.below(classes)});
    }
    const hgnn::Relation<> targets(rows, classes, labels);
    hgnn::Index entries = 0;
    for (const hgnn::Block& block : batch.blocks) {
        entries += block.entries();
    }

    const auto weights = hgnn::parameters(model);
    const hgnn::SoftmaxLoss<float> loss;
    hgnn::Regather<float>::State state;
    hgnn::AdamState<float> adam;
    hgnn::Matrix<float> gradient(rows, classes);
    const double seconds = benchmarks::median_seconds(steps, [&] {
        loss(model.forward(batch, {.training = true}, state), targets, gradient);
        model.backward(batch, state, gradient);
        hgnn::adam_step(weights, {}, adam);
    });
    std::cout << nlohmann::ordered_json{{"peer", "hgnn"},
                                        {"relations", paths.size()},
                                        {"entries", entries},
                                        {"threads", hgnn::thread_count()},
                                        {"step_seconds", seconds},
                                        {"peak_mib", benchmarks::peak_mib()}}
              << '\n';
} catch (const std::exception& error) {
    std::cerr << "hgnn_bench_step: " << error.what() << '\n';
    return 2;
}
