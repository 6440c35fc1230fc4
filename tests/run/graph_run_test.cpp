#include "hgnn/run.hpp"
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
    GraphRunOptions options{.model = GENERATE(ModelOptions(GinOptions{.hidden = 4, .layers = 1}),
                                              ModelOptions(KGnnOptions{.hidden = 4, .layers = 1})),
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

    const GraphPredictor<float> loaded(load_graph_run(folder.path()), triangles_and_paths(2));
    CHECK(loaded.predict("2").labels == std::vector<std::string>{"path"});
    CHECK(loaded.predict("1").probabilities ==
          GraphPredictor<float>(unbroken, data).predict_all()[6].probabilities);
    if (options.model.get_if<KGnnOptions>() != nullptr) {
        CHECK_FAILS(LimitError, "`memory_budget`",
                    GraphPredictor<float>(unbroken, data, {10}).predict("1"));
    }
    CHECK_FAILS(ArgumentError, "they count from 1 to 2", loaded.predict("0"));
    CHECK_FAILS(DataError, "is for graphs, and is not for vertices", load_run(folder.path()));
    CHECK_FAILS(DataError, "is not for graphs", load_graph_run(fixture("v1/gat")));
}

TEST_CASE("graphs are shown and looked up by their own numbers") {
    const TemporaryFolder folder;
    GraphDataset data = triangles_and_paths();
    for (Index graph = 0; graph < data.graphs.size(); ++graph) {
        data.numbers.push_back(7770000 + 2 * graph);
    }
    const GraphRunOptions options{.model = GinOptions{.hidden = 4, .layers = 1},
                                  .fit = {.epochs = 1},
                                  .folder = folder.path()};
    const GraphRun<float> run = train_graph_run(data, options);
    CHECK_THAT(detail::read_file(folder / "report.html"), has("77700"));
    CHECK_THAT(detail::read_file(folder / "run.json"), !has("edge_label_values"));
    const GraphPredictor<float> predictor(run, data);
    CHECK(predictor.predict_all()[3].id == "7770006");
    CHECK(predictor.serving().example("7770006") == 3);
    for (const char* absent : {"7770001", "1", "7770040", "x"}) {
        CHECK_FAILS(ArgumentError, "from 7770000 to 7770038, with gaps", predictor.predict(absent));
    }
    data.numbers[1] = data.numbers[0];
    CHECK_FAILS(ArgumentError, "must be ascending", GraphPredictor<float>(run, data));
    data.numbers.pop_back();
    CHECK_FAILS(ArgumentError, "19 numbers for 20 graphs", train_graph_run(data));
}

TEST_CASE("prediction numbers edge labels as training did") {
    const TemporaryFolder folder;
    // Each graph is one edge.
    const auto write_graphs = [&](const std::vector<int>& labels) {
        std::string edges;
        std::string graph_of;
        std::string edge_labels;
        for (int graph = 1; const int label : labels) {
            edges += detail::concat(2 * graph - 1, ", ", 2 * graph, '\n');
            graph_of += detail::concat(graph, '\n', graph, '\n');
            edge_labels += detail::concat(label, '\n');
            ++graph;
        }
        folder.write("tu/T_A.txt", edges);
        folder.write("tu/T_graph_indicator.txt", graph_of);
        folder.write("tu/T_edge_labels.txt", edge_labels);
        folder.write("tu/T_graph_labels.txt", edge_labels);
    };
    const std::vector<int> known = GENERATE(std::vector{-1, 5, 1000}, std::vector{0, 2, 5});
    const bool directed = GENERATE(false, true);
    std::vector<int> labels(30);
    std::ranges::generate(labels, [&, n = 0]() mutable { return known[n++ % 3]; });
    write_graphs(labels);
    train_graph_run(
        read_tu(folder / "tu", {.edge_labels = true, .directed = directed}),
        {.model = GinOptions{.layers = 1}, .fit = {.epochs = 2}, .folder = folder / "run"});
    const GraphRun<float> run = load_graph_run(folder / "run");
    const auto predict = [&](const std::vector<int>& later) {
        write_graphs(later);
        return make_predictor(run, load_data_for(run, (folder / "tu").string())).predict_all();
    };
    const auto together = predict(known);
    for (std::size_t n = 0; n < known.size(); ++n) {
        CHECK(together[n].probabilities != together[(n + 1) % 3].probabilities);
        CHECK(predict({known[n]})[0].probabilities == together[n].probabilities);
    }
    for (const int unseen : {-2, 1, 6, 999}) {
        CHECK_FAILS(ArgumentError,
                    detail::concat("the label ", unseen, ", which training never saw"),
                    predict({5, unseen}));
    }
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
    const auto limit = planned({{"neighbors", 3}, {"most_paths", true}, {"seed", 5}})
                           .options.model.get<RegatherOptions>()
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
