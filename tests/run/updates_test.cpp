#include <set>
#include <thread>

#include "hgnn/run.hpp"
#include "hgnn/serve.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"
#include "support/memory_data.hpp"

namespace testing {
namespace {

using namespace hgnn;

/// Tables of people who visit shops and know each other, which every update is also applied to. So
/// few edges join them that a vertex's vicinity is a small part of the graph.
class Town {
public:
    explicit Town(bool rated) : rated_(rated) {
        for (int n = 0; n < size; ++n) {
            people_[name('p', n)] = {{"a", number()}, {"b", number()}, {"job", name('j', n % 200)}};
            visits_.insert({name('p', n), name('s', n / 2)});
            if (n % 3 == 0) {
                knows_.insert({name('p', n), name('p', (n + 1 + random_.below(5)) % size)});
            }
        }
        first_visits_ = visits_;
    }

    Dataset<float> load(const std::optional<FeatureEncoding>& encoding = {}) {
        Visits tables;
        tables.patch(R"({"vertices": {"person": {"features": ["a", "b", "job"]}},
            "edges": {"knows": {"file": "knows.csv", "symmetric": true,
                "from": {"type": "person", "column": "x"}, "to": {"type": "person", "column": "y"}}}})");
        if (rated_) {
            tables.patch(R"({"edges": {"visits": {"features": ["stars"]}}})");
        }
        std::string text = "person,a,b,job,group\n";
        for (auto& [id, cells] : people_) {
            text += detail::concat(id, ',', cells["a"], ',', cells["b"], ',', cells["job"], ',',
                                   "xy"[id.back() % 2], '\n');
        }
        tables.write("people.csv", std::exchange(text, "person,shop,stars\n"));
        for (const auto& visit : visits_) {
            text += detail::concat(visit.first, ',', visit.second, ',',
                                   first_visits_.contains(visit)
                                       ? visit.first.substr(visit.first.size() - 1) + ".5"
                                       : "",
                                   '\n');
        }
        tables.write("visits.csv", std::exchange(text, "x,y\n"));
        for (const auto& [x, y] : knows_) {
            text += detail::concat(x, ',', y, '\n');
        }
        LoadOptions options = tables.write("knows.csv", text).options();
        if (encoding) {
            options.encoding = *encoding;
        }
        return load_dataset("m.json", options);
    }

    /// One change of each kind in turn, all among the first few people, who are then `near`.
    GraphUpdate change(int kind) {
        const std::string person = someone();
        const std::string other = someone();
        const std::string fresh = name('n', kind);
        const std::string shop = name('s', random_.below(8));
        switch (kind % 7) {
            case 0:  // someone without features, who gets them from the nearest that have some
                visits_.insert({fresh, shop});
                return {.edges = {{"visits", fresh, shop}}};
            case 1:
                people_[person]["b"] = number();
                return {{{"person", person, {{"b", people_[person]["b"]}}}}};
            case 2:
                people_[fresh] = {{"a", number()}, {"job", "j7"}};
                knows_.insert({fresh, person});
                visits_.insert({fresh, name('t', kind)});
                return {{{"person", fresh, people_[fresh]}},
                        {{"knows", fresh, person}, {"visits", fresh, name('t', kind)}}};
            case 3: {
                const auto [x, y] = *knows_.lower_bound({"p", ""});
                knows_.erase({x, y});
                knows_.erase({y, x});
                return {.removed_edges = {{"knows", y, x}}};
            }
            case 4:
                forget(person);
                people_.erase(person);
                return {.removed_vertices = {{"person", person}}};
            case 5:  // replaced, so nothing of the old one stays
                forget(person);
                people_[person] = {{"b", number()}};
                visits_.insert({person, shop});
                return {{{"person", person, people_[person]}},
                        {{"visits", person, shop}},
                        {{"person", person}}};
            default:
                people_[other]["job"] = "j3";
                people_[other]["a"] = "";
                return {{{"person", other, {{"job", "j3"}, {"a", ""}}}}};
        }
    }

    [[nodiscard]] std::vector<std::string> near() const {
        std::set<std::string> ids{name('p', size - 1)};
        for (const auto& [person, shop] : visits_) {
            if (person[0] == 'n' || std::stoi(person.substr(1)) < 20) {
                ids.insert(person);
            }
        }
        return {ids.begin(), ids.end()};
    }

private:
    using Pairs = std::set<std::pair<std::string, std::string>>;
    static constexpr int size = 3000;

    static std::string name(char letter, int n) { return detail::concat(letter, n); }
    std::string number() { return detail::concat(random_.below(100), ".5"); }

    std::string someone() {
        for (;;) {
            if (std::string id = name('p', random_.below(16)); people_.contains(id)) {
                return id;
            }
        }
    }
    void forget(const std::string& id) {
        for (Pairs* pairs : {&visits_, &first_visits_, &knows_}) {
            std::erase_if(*pairs,
                          [&](const auto& own) { return own.first == id || own.second == id; });
        }
    }

    bool rated_;
    Random random_{5};
    std::map<std::string, std::map<std::string, std::string>> people_;
    Pairs visits_;
    Pairs first_visits_;  // which have stars
    Pairs knows_;
};

Run<float> brief_run(const Dataset<float>& data, const std::string& model) {
    detail::Json settings{{"model", model},   {"epochs", 1}, {"dimension", 4},   {"walks", 1},
                          {"walk_length", 4}, {"order", 2},  {"train_size", 0.1}};
    if (model != "logistic") {
        settings["hidden"] = 4;
    }
    RunOptions options = plan_run(data, {.settings = settings}).options;
    options.tuning = {};
    return train_run(data, options);
}

TEST_CASE("after any updates, predictions are those of the final tables", "[slow]") {
    const auto [model, rated] = GENERATE(table<std::string, bool>({{"paths", false},
                                                                   {"paths", true},
                                                                   {"regather", false},
                                                                   {"gat", false},
                                                                   {"rgcn", false},
                                                                   {"hgt", false},
                                                                   {"simple-hgn", false},
                                                                   {"gtn", false},
                                                                   {"logistic", false}}));
    INFO(model);
    Town town(rated);
    const Run<float> run = brief_run(town.load(), model);
    const Predictor<float> first(run, town.load(run.encoding));
    const auto before = first.predict("p1").probabilities;
    std::optional<Predictor<float>> latest = first;
    for (int kind = 0; kind < 14; ++kind) {
        latest = latest->updated(town.change(kind));
    }
    const Predictor<float> loaded(run, town.load(run.encoding), {.precompute = false});
    const Predictor<float> whole = latest->updated({});
    CHECK(whole.graph().vertex_count("person") == loaded.graph().vertex_count("person"));
    CHECK(whole.graph().edge_count() == loaded.graph().edge_count());
    for (const std::string& id : town.near()) {
        INFO(id);
        const auto answer = latest->predict(id);
        CHECK(answer.id == id);
        CHECK(answer.probabilities == whole.predict(id).probabilities);
        CHECK(answer.embedding == whole.predict(id).embedding);
        CHECK_THAT(answer.probabilities.at(0), near(loaded.predict(id).probabilities.at(0), 1e-5));
    }
    CHECK(first.predict("p1").probabilities == before);
}

TEST_CASE("a small update is answered without the whole graph, from any thread", "[threads]") {
    Town town(false);
    const Run<float> run = brief_run(town.load(), "paths");
    // All the channels would not fit this budget, which a predictor that is built anew would
    // notice.
    const Predictor<float> roomy(run, town.load(run.encoding));
    const auto spans = run.model->as<PathModel<float>>()->usual_input().size();
    const Predictor<float> tight(run, town.load(run.encoding), {3000 * spans * sizeof(float)});
    const GraphUpdate update = town.change(0);
    const Predictor<float> later = tight.updated(update);
    const Predictor<float> shared = roomy.updated(update);
    std::thread builder([&] { static_cast<void>(shared.graph()); });
    CHECK(later.predict("n0").probabilities == shared.predict("n0").probabilities);
    builder.join();
    CHECK_FAILS(LimitError, "channels need", later.graph());
}

TEST_CASE("an update that cannot be right is refused, and changes nothing") {
    Town town(false);
    const Run<float> run = brief_run(town.load(), "logistic");
    const auto predictor = Predictor<float>(run, town.load(run.encoding))
                               .updated({.removed_vertices = {{"person", "p5"}, {"person", "p5"}},
                                         .removed_edges = {{"visits", "p5", "s2"}}});
    CHECK_FAILS(ArgumentError, "no person with the id 'p5'", predictor.predict("p5"));
    CHECK_FAILS(ArgumentError, "no person with the id 'p5'",
                predictor.updated({.removed_vertices = {{"person", "p6"}, {"person", "p5"}}}));
    CHECK_FAILS(ArgumentError, "no 'visits' edge from 'p6' to 's9'",
                predictor.updated({.removed_edges = {{"visits", "p6", "s9"}}}));
    CHECK(predictor.predict("p6").id == "p6");
    CHECK(predictor.predict_all().size() == 2999);
}

}  // namespace
}  // namespace testing
