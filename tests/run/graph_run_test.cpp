#include "hgnn/run/any_run.hpp"
#include "hgnn/run/plan_run.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"
#include "support/files.hpp"
#include "support/shop.hpp"

namespace testing {
namespace {

using namespace hgnn;

/// Triangles and paths, without labels.
GraphDataset triangles_and_paths(Index count = 20) {
    std::vector<EdgeList> lists;
    GraphDataset data{.class_names = {"triangle", "path"}};
    for (Vertex n = 0; n < count; ++n) {
        lists.push_back({3, {{0, 1}, {1, 2}, {n % 2, 2}}});
        data.classes.push_back(n % 2);
    }
    data.graphs = make_graph_set(lists);
    return data;
}

TEST_CASE("a run on graphs resumes, loads and predicts") {
    const TemporaryFolder folder;
    const GraphDataset data = triangles_and_paths();
    GraphRunOptions options{
        .model = GENERATE(GraphModelOptions(GinOptions{.hidden = 4, .layers = 1}),
                          GraphModelOptions(KGnnOptions{.hidden = 4, .layers = 1})),
        .task = {.batch_size = 8},
        .fit = {.epochs = 12, .learning_rate = 0.05}};
    const GraphRun<float> unbroken = train_graph_run(data, options);
    CHECK(unbroken.result.test.micro_f1 == 100);

    options.folder = folder.path();
    options.fit.progress = [](const Progress& progress) { return progress.done < 5; };
    CHECK_THROWS_AS(train_graph_run(data, options), Cancelled);
    options.fit.progress = nullptr;
    GraphDataset other = data;
    other.graphs = data.graphs.select(std::vector<Vertex>(20, 0));
    CHECK_FAILS(DataError, "other data or settings", train_graph_run(other, options));
    train_graph_run(data, options);
    CHECK(files_in(folder.path()) ==
          std::vector<std::string>{"model.safetensors", "report.html", "run.json"});
    CHECK_THAT(detail::read_file(folder / "report.html"), has("2 graphs of the test set"));

    const GraphPredictor<float> loaded(std::get<GraphRun<float>>(load_any_run(folder.path())),
                                       triangles_and_paths(2));
    CHECK(loaded.predict("2").labels == std::vector<std::string>{"path"});
    CHECK(loaded.predict("1").probabilities ==
          GraphPredictor<float>(unbroken, data).predict_all()[6].probabilities);
    if (std::holds_alternative<KGnnOptions>(options.model)) {
        CHECK_FAILS(LimitError, "`memory_budget`",
                    GraphPredictor<float>(unbroken, data, {10}).predict("1"));
    }
    CHECK_FAILS(ArgumentError, "they count from 1 to 2", loaded.predict("0"));
    CHECK_FAILS(DataError, "is for graphs, and is not for vertices", load_run(folder.path()));
    CHECK_FAILS(DataError, "is not for graphs", load_graph_run(fixture("v1/gat")));
}

TEST_CASE("later graphs are encoded as the training graphs were") {
    GraphDataset data{.graphs = make_graph_set({{2, {{0, 1}}, {7, 9}}}),
                      .attributes = Matrix<double>{{1}, {5}}};
    const GraphEncoding encoding = graph_encoding(data);
    data.graphs = make_graph_set({{2, {{0, 1}}, {9, 8}}});
    data.attributes = Matrix<double>{{7}, {3}};
    std::vector<std::string> notes;
    CHECK(graph_features<double>(data, encoding, notes) == Matrix<double>{{0, 1, 2}, {0, 0, 0}});
    CHECK_THAT(notes.at(0), has("a label that training never saw, which counts as blank: 1"));
    data.attributes = {};
    CHECK_FAILS(ArgumentError, "trained on 1 attributes", graph_features(data, encoding, notes));
    data.lacks_vertex_labels = true;
    CHECK_FAILS(ArgumentError, "these graphs have none", graph_features(data, encoding, notes));

    const GraphDataset star{.graphs = make_graph_set({{5, {{0, 1}, {0, 2}, {0, 3}}}})};
    CHECK(graph_features<double>(star, graph_encoding(triangles_and_paths()), notes) ==
          Matrix<double>{{0, 1}, {1, 0}, {1, 0}, {1, 0}, {1, 0}});
}

TEST_CASE("settings by name choose the model, its defaults and the split") {
    auto data = shop();
    const auto planned = [&](const nlohmann::ordered_json& settings) {
        return plan_run(data, {.settings = settings});
    };
    CHECK(planned({{"hidden", 4}}).options.fit.patience == path_model_patience);
    CHECK(planned({{"labels", false}, {"patience", 7}}).options.fit.patience == 7);
    CHECK(planned({{"heads", 2}}).model == "regather");
    CHECK(planned({{"heads", 2}, {"layers", 1}}).model == "gat");
    CHECK(planned({{"meta_paths", {"buys"}}}).model == "han");
    CHECK_FALSE(planned({{"model", "just"}}).options.use_features);
    const auto limit =
        std::get<RegatherOptions>(
            planned({{"neighbors", 3}, {"most_paths", true}, {"seed", 5}}).options.model)
            .neighbors;
    CHECK((limit.entries == 3 && limit.choice == RowChoice::most_paths && limit.seed == 5));
    CHECK_FAILS(ArgumentError, "`k` does not apply to `model` paths", planned({{"k", 2}}));
    CHECK_FAILS(ArgumentError, "gin is not for vertices", planned({{"model", "gin"}}));
    CHECK_FAILS(ArgumentError, "`epochs` must be a whole number", planned({{"epochs", 2.5}}));
    CHECK_FAILS(ArgumentError, "`dropout`: ", planned({{"dropout", "high"}}));

    data.split = Split{.train = {0, 1, 2}};
    CHECK_FALSE(planned({{"epochs", 1}}).options.task.split.has_value());
    CHECK(planned({{"train_size", 0.5}}).options.task.split.value().train.size() == 18);

    const GraphDataset graphs = triangles_and_paths();
    CHECK(plan_run(graphs).model == "gin");
    CHECK(plan_run(graphs).options.task.split.value().train.size() == 16);
    CHECK(plan_run(graphs, {.settings = {{"k", 3}}}).model == "k-gnn");
    CHECK_FAILS(ArgumentError, "`order` does not apply",
                plan_run(graphs, {.settings = {{"order", 2}}}));
}

}  // namespace
}  // namespace testing
