#include <hgnn/graph.hpp>
#include <hgnn/models/regather.hpp>
#include <hgnn/train.hpp>
#include <string>
#include <utility>
#include <vector>

namespace consumer {

/// All authors have the same features, so only the graph tells an author's field.
hgnn::FitResult classify_authors() {
    constexpr int authors = 40;
    const std::vector<std::string> fields{"databases", "learning"};

    hgnn::GraphBuilder builder;
    builder.add_edge_type("publishes_in", "author", "venue");
    std::vector<hgnn::Relation<>::Entry> author_fields;
    for (int author = 0; author < authors; ++author) {
        const int field = author % 2;
        builder.add_edge("publishes_in", std::to_string(author), fields[field]);
        author_fields.push_back({author, field});
    }
    const hgnn::HeteroGraph graph = std::move(builder).build();
    const hgnn::Labels labels(graph, "author", fields, author_fields);

    hgnn::Features<float> features(graph);
    features.set("author", hgnn::Matrix<float>::Zero(authors, 2));
    features.set("venue", hgnn::Matrix<float>::Identity(2, 2));

    const auto paths = hgnn::relation_paths(graph, {.order = 2, .from = "author"});
    hgnn::Regather<float> model(
        paths, features.widths(),
        {.classes = 2, .hidden = 8, .semantic_width = 8, .dropout = 0, .attention_dropout = 0});
    const hgnn::VertexTask task(graph, features, labels, {.train = 0.4});
    return hgnn::fit(model, task, {.epochs = 20, .learning_rate = 0.05});
}

}  // namespace consumer
