#include "hgnn/run.hpp"
#include "support/bookshop.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace testing {
namespace {

using namespace hgnn;

/// Small enough to train in a moment.
detail::Json quick_links(const std::string& model, Index epochs) {
    const detail::Json own = {{"walks", {{"hidden", 8}, {"shortlist", 24}}},
                              {"nbfnet", {{"hidden", 8}, {"layers", 3}, {"keep", 16}}},
                              {"complex", {{"rank", 8}, {"learning_rate", 0.05}}}};
    detail::Json settings = own.value(
        model,
        detail::Json{{"rank", 8}, {"dimension", 6}, {"batch_size", 16}, {"learning_rate", 0.03}});
    if (model == "regather" || model == "han") {
        settings.update({{"hidden", 8}, {"heads", 1}, {"projection", 8}, {"semantic_width", 4}});
    } else if (model == "gat" || model == "paths" || model == "rgcn") {
        settings["hidden"] = model == "gat" ? 2 : 8;
    }
    settings.update({{"model", model}, {"epochs", epochs}});
    return settings;
}

LinkRun<float> link_run(Visits tables, const RunRequest& request) {
    const LinkDataset data(tables.load());
    return train_planned(data, plan_run(data, request));
}

std::string link_weights(const LinkRun<float>& run) { return encode_parameters(*run.model); }

Recommender<float> recommender_on(const LinkRun<float>& run, Visits tables,
                                  const PredictorOptions& options = {}) {
    return {run, load_data_for(run, "m.json", tables.options()), options};
}

int genre_of(const std::string& id) { return std::stoi(id.substr(1)) % 6; }

TEST_CASE("every link model learns the genres, and its saved run serves a new reader") {
    const std::string model = GENERATE("walks", "nbfnet", "complex", "regather", "gat", "han",
                                       "paths", "logistic", "rgcn");
    INFO(model);
    const detail::Json epochs = {{"nbfnet", 4}, {"paths", 30}, {"logistic", 40}, {"rgcn", 30}};
    const TemporaryFolder folder;
    const auto trained =
        link_run(bookshop(), {quick_links(model, epochs.value(model, 8)), folder.path()});
    const LinkScores& test = trained.result.test;
    CHECK(test.hits_10 > 0.75);
    CHECK(leading_figure(test.baseline, "hits_10").value < 0.4);
    CHECK_THAT(detail::read_file(folder / "report.html"), has("Some validation queries"));

    const auto run = load_link_run(folder.path());
    Visits tables = bookshop();
    CHECK(encode_fields(
              evaluate_run(run, load_labelled_for(run, "m.json", tables.options())).scores) ==
          encode_fields(test));
    const auto recommender =
        recommender_on(run, tables)
            .updated({{{"reader", "idle"}}, {{"bought", "new", "b2"}, {"bought", "new", "b8"}}});
    const std::vector<std::string> ids = {"r0", "idle", "new", "unheard of"};
    const auto all = recommender.recommend_all(ids, {.top = 3});
    for (const ScoredTarget& target : all[2].targets) {
        CHECK((genre_of(target.id) == 2 && target.id != "b2" && target.id != "b8"));
        const ScoredTarget alone = recommender.score("new", target.id);
        CHECK((alone.score == target.score && alone.rank == target.rank));
    }
    CHECK(recommender.score("new", "b2").rank == 0);
    CHECK((!all[0].popular && all[1].popular && !all[2].popular && all[3].popular));
    const auto returned = recommender.updated(
        {.removed_vertices = {{"reader", "r1"}}, .removed_edges = {{"bought", "new", "b2"}}});
    CHECK(returned.score("new", "b2").rank > 0);
    CHECK(returned.graph().vertex_count() == recommender.graph().vertex_count() - 1);
    const Relation<>& buyers = recommender.graph().edges({0, true});
    for (Vertex book = 0; book < buyers.rows(); ++book) {
        CHECK(static_cast<double>(buyers.row(book).size()) <= all[1].targets[0].score);
    }

    const LinkExplanation explanation = recommender.explain("new");
    CHECK(explanation.from_model == (model == "walks" || model == "nbfnet"));
    REQUIRE(!explanation.paths.empty());
    const auto edges = named_edges(recommender.graph());
    for (const ExplainedPath& path : explanation.paths) {
        CHECK((path.ids.front() == "new" && path.ids.back() == all[2].targets[0].id));
        for (std::size_t n = 0; n < path.edges.size(); ++n) {
            const std::size_t back = path.edges[n].starts_with('~') ? 1 : 0;
            CHECK(std::ranges::count(
                      edges, detail::concat(path.edges[n].substr(back), ' ', path.ids[n + back],
                                            ' ', path.ids[n + 1 - back])) == 1);
        }
    }
}

TEST_CASE("a book that has only a genre is ranked by it, from the table or from an update") {
    const std::string model = GENERATE("walks", "nbfnet", "complex");
    INFO(model);
    Visits tables = bookshop().patch(R"({"edges": {"genre": null},
        "vertices": {"book": {"features": [{"column": "genre", "type": "categorical"}]}}})");
    detail::Json settings = quick_links(model, 8);
    if (model == "walks") {
        settings.erase("hidden");  // a narrow network ends near its random start in so few steps
    }
    const auto run = link_run(tables, {settings});
    const auto updated =
        recommender_on(run, tables)
            .updated({{{"book", "b61", {{"genre", "g1"}}}, {"book", "b62", {{"genre", "g2"}}}}});
    const auto swapped =
        updated.updated({{{"book", "b61", {{"genre", "g2"}}}, {"book", "b62", {{"genre", "g1"}}}}});
    tables.write("more.csv", "book,genre,pages\nb61,g1,100\nb62,g2,100\n")
        .patch(R"({"vertices": {"book": {"file": ["books.csv", "more.csv"]}}})");
    const auto loaded = recommender_on(run, tables);
    for (const auto& [reader, own, other] :
         {std::tuple("r1", "b61", "b62"), std::tuple("r2", "b62", "b61")}) {
        CHECK(loaded.score(reader, own).rank < loaded.score(reader, other).rank);
        CHECK(loaded.score(reader, own).rank < 15);
        CHECK_THAT(updated.score(reader, own).score, near(loaded.score(reader, own).score, 0.05));
        CHECK(swapped.score(reader, own).rank > swapped.score(reader, other).rank);
    }
}

TEST_CASE("on random edges no model beats chance, so no held-out edge leaks") {
    const std::string model = GENERATE("walks", "nbfnet", "complex", "regather");
    INFO(model);
    detail::Json settings = quick_links(model, 2);
    settings["train_size"] = 0.55;
    const TaskResult<LinkScores> result = link_run(bookshop(1, true), {settings}).result;
    // A random order of 56 books has the MRR 0.082, give or take 0.013 on this many links.
    CHECK(result.test.links > 120);
    CHECK(result.test.mrr < 0.125);
}

TEST_CASE("test edges and the future change no bit of a link model") {
    const std::string model = GENERATE("walks", "nbfnet", "complex", "regather");
    INFO(model);
    const RunRequest request{quick_links(model, 1)};
    Visits tables = bookshop().patch(R"({"links": {"test": "test.csv"}})");
    CHECK(link_weights(link_run(tables.write("test.csv", "reader,book\nr1,b2\n"), request)) ==
          link_weights(
              link_run(tables.write("test.csv", "reader,book\na,b3\nr2,b99\nr3,b4\n"), request)));

    tables = bookshop().patch(
        R"({"edges": {"bought": {"time": "day"}}, "split": {"validation": 60, "test": 80}})");
    const auto run = link_run(tables, request);
    Visits other = tables;
    other.write("first.csv", "reader,book,day\nr59,b0,80\na,b1,90\nr1,b99,85\n");
    other.patch(R"({"edges": {"bought": {"file": ["first.csv", "bought.csv"]}}})");
    CHECK(link_weights(link_run(other, request)) == link_weights(run));
    CHECK(recommender_on(run, other).score("r59", "b0").rank == 0);
    CHECK(recommender_on(run, other, {.at = 80}).score("r59", "b0").rank > 0);
}

TEST_CASE("a link model that is stopped and resumed on other threads ends with the same bits") {
    const std::string model = GENERATE("walks", "nbfnet", "complex", "paths");
    INFO(model);
    const TemporaryFolder folder;
    RunRequest request{quick_links(model, 2)};
    const std::string unbroken = link_weights(link_run(bookshop(), request));
    const ScopedThreads threads(3);
    request.folder = folder.path();
    request.progress = [](const Progress& progress) { return progress.stage != "training"; };
    CHECK_THROWS_AS(link_run(bookshop(), request), Cancelled);
    request.progress = [](const Progress& progress) {
        return progress.stage != "training" || progress.done == 2;
    };
    CHECK(link_weights(link_run(bookshop(), request)) == unbroken);
}

TEST_CASE("a recommendation has no vertex from the future, and none without a reason") {
    Visits tables = bookshop().patch(R"({"edges": {"bought": {"time": "day"}}})");
    const auto run = link_run(tables, {quick_links("walks", 1)});
    tables.write("books.csv", "book,genre,pages,out\nb1,g1,100,0\nb7,g1,100,50\nb8,g2,100,0\n")
        .write("bought.csv", "reader,book,day\nann,b1,1\nbo,b8,2\ncy,b8,3\ncy,b7,90\nbo,b1,95\n")
        .patch(R"({"vertices": {"book": {"time": "out"}}})");
    const auto early = recommender_on(run, tables, {.at = 50});
    CHECK(early.recommend("ann").targets.size() == 1);
    CHECK(early.recommend("ann").popular);  // every walk leads back to b1
    const auto late = recommender_on(run, tables, {.at = 51});
    CHECK(late.recommend("ann").targets.size() == 2);
    CHECK(!late.recommend(" ann ").popular);
}

TEST_CASE("scores that say nothing about a link model come with a warning") {
    Visits tables = bookshop();
    const auto run = link_run(tables, {quick_links("complex", 1)});
    tables.patch(R"({"links": {"test": "test.csv"}})").write("test.csv", "reader,book\nr1,b2\n");
    CHECK_THAT(
        detail::join(evaluate_run(run, load_labelled_for(run, "m.json", tables.options())).notes),
        has("the scores are too good"));

    tables = bookshop().patch(
        R"({"edges": {"bought": {"time": "day"}}, "split": {"validation": 200, "test": 300}})");
    const auto unchecked = link_run(tables, {quick_links("complex", 1)});
    CHECK_THAT(unchecked.settings["decisions"].dump(),
               has("the last epoch is kept") && has("no edge for the test"));
    CHECK_FAILS(ArgumentError, "the data has no test edge from the time",
                evaluate_run(unchecked, load_labelled_for(run, "m.json", tables.options())));

    LinkScores perfect = run.result.test;
    perfect.mrr = 1;
    CHECK_THAT(detail::join(doubts(perfect)), has("gives the links away"));
}

TEST_CASE("a vertex model that encodes all vertices is not advised to take smaller batches") {
    const std::string model = GENERATE("rgcn", "regather");
    detail::Json settings = quick_links(model, 1);
    settings["memory_budget"] = 100;
    CHECK_THROWS_WITH(link_run(bookshop(), {settings}), has("`neighbors`") && !has("`batch_size`"));
}

TEST_CASE("NBFNet learns a rule from triples, and applies it to strangers") {
    const MemoryFiles files = family_triples(15);
    const LinkDataset data(load_dataset("kg", {.files = &files}));
    CHECK(plan_run(data).model == "nbfnet");
    const auto run = train_planned(data, plan_run(data, {quick_links("nbfnet", 4)}));
    const MemoryFiles strangers = family_triples(10, "s");
    CHECK(evaluate_run(run, load_labelled_for(run, "kg", {.files = &strangers})).scores.mrr > 0.9);
    const Recommender recommender(run, load_data_for(run, "kg", {.files = &strangers}));
    CHECK(recommender.recommend("s7", {.edge = "~grandparent", .top = 1}).targets[0].id == "s10");
    CHECK(recommender.score("s10", "s8", "has/parent").rank == 0);
    CHECK_FAILS(ArgumentError, "it predicts grandparent, ~grandparent, has:parent",
                recommender.recommend("s7"));
    CHECK_FAILS(ArgumentError, "the test edges have a table",
                plan_run(data, {{{"train_size", 0.5}}}));
    CHECK_FAILS(ArgumentError, "`model` gin is not for links",
                plan_run(data, {{{"model", "gin"}}}));
}

TEST_CASE("the default completes UMLS and Kinship", "[data]") {
    SKIP_WITHOUT_DATA();
    for (const auto& [name, least] : {std::pair("kg/umls", 0.92), std::pair("kg/kinship", 0.83)}) {
        const LinkDataset data(load_dataset((data_dir() / name).string()));
        CHECK(train_planned(data, plan_run(data)).result.test.mrr > least);
    }
}

}  // namespace
}  // namespace testing
