#include <set>

#include "hgnn/tasks/links/link_split.hpp"
#include "support/bookshop.hpp"
#include "support/catch.hpp"

namespace testing {
namespace {

using namespace hgnn;

std::set<std::string> named_links(const HeteroGraph& graph, std::span<const Link> links) {
    std::set<std::string> all;
    for (const Link link : links) {
        const EdgeType& type = graph.schema().edge_types()[link.edge_type];
        all.insert(detail::concat(type.name, ' ', graph.ids(type.from)[link.from], ' ',
                                  graph.ids(type.to)[link.to]));
    }
    return all;
}

std::set<std::string> named_links(const LinkPart<float>& part) {
    return named_links(part.graph.graph(), part.links);
}

Visits asking_for_visits(const std::string& patch = "{}") {
    Visits tables;
    tables.patch(R"({"labels": null, "links": {"edge": "visits"}})").patch(patch);
    return tables;
}

TEST_CASE("tables of held-out edges give vertices and no edges") {
    Visits tables = asking_for_visits(
        R"({"links": {"test": "later.csv", "validation": {"file": "soon.txt", "separator": ";"}}})");
    tables.write("later.csv", "shop,person\n102,1\n104,2\n")
        .write("soon.txt", "person;shop\n3;103\n");
    const auto data = tables.load();
    CHECK(named_edges(data.graph) == named_edges(Visits().load().graph));
    const LinkTargets& links = data.links.value();
    CHECK(named_links(data.graph, links.test.value()) ==
          std::set<std::string>{"visits 1 102", "visits 2 104"});
    CHECK(named_links(data.graph, links.validation.value()) ==
          std::set<std::string>{"visits 3 103"});
    const LinkSplit split(data, {});
    CHECK(split.validation().graph.graph().vertex_count("shop") == 3);
    CHECK(split.test().graph.graph().vertex_count("shop") == 4);
    CHECK(split.test().graph.graph().edge_count() == 5);
    CHECK(split.test().also_true.size() == 1);
}

TEST_CASE("a manifest's links are refused with their cause") {
    const auto refused = [](const std::string& patch, const std::string& part) {
        Visits tables = asking_for_visits(patch);
        tables.write("other.csv", "person,shop\n1,S1\n2,S2\n3,S3\n");
        CHECK_FAILS(DataError, part, tables.load());
    };
    refused(R"({"links": {"edge": "visit"}})", R"(is not under "edges", which has visits)");
    refused(R"({"links": {"test": "visits.csv"}})", "would show the model its answers");
    refused(R"({"links": {"test": "other.csv"}})", "none of its 3 shop ids");
    refused(R"({"split": {"test": 5}})", "the 'visits' edges have no times");
    refused(R"({"split": {"test": 5}, "links": {"test": "other.csv"}})", "cannot have a time too");
    CHECK_FAILS(DataError, R"(either "labels" or "links")",
                Visits().patch(R"({"links": {"edge": "visits"}})").load());
}

TEST_CASE("a folder of triples asks for every relation, both ways") {
    const MemoryFiles files = family_triples(5);
    const auto data = load_dataset("kg", {.files = &files});
    const LinkTargets& links = data.links.value();
    CHECK(links.steps(data.graph.schema()).size() == 4);
    CHECK(named_links(data.graph, links.test.value()) ==
          std::set<std::string>{"grandparent p10 p7", "grandparent p26 p21"});
    CHECK(links.validation.value().size() == 2);
    CHECK(data.graph.edge_count() == 5 * 10 - 4);
}

TEST_CASE("a random split keeps an edge in its part when rows are added") {
    Visits tables = bookshop();
    const auto data = tables.load();
    const LinkSplit split(data, {});
    const auto test = named_links(split.test());
    const auto validation = named_links(split.validation());
    const Index all = data.graph.edge_count("bought");
    CHECK_THAT(static_cast<double>(test.size()) / static_cast<double>(all), near(0.1, 0.04));
    CHECK(split.test().graph.graph().edge_count("bought") + std::ssize(test) == all);
    for (const std::string& edge : named_edges(split.validation().graph.graph())) {
        CHECK(test.count(edge) + validation.count(edge) == 0);
    }
    const LinkPart<float> lesson = split.lesson(0.25);
    CHECK(lesson.graph.graph().edge_count() + std::ssize(lesson.links) ==
          split.validation().graph.graph().edge_count());

    tables.write("first.csv", "reader,book,day\nr99,b7,1\nr98,b3,1\n");
    const auto more =
        tables.patch(R"({"edges": {"bought": {"file": ["first.csv", "bought.csv"]}}})").load();
    CHECK(std::ranges::includes(named_links(LinkSplit(more, {}).test()), test));
    CHECK(named_links(LinkSplit(data, {.seed = 1}).test()) != test);
}

TEST_CASE("with times, a link belongs to the part in which it first appears") {
    Visits tables = asking_for_visits(
        R"({"edges": {"visits": {"time": "day"}}, "split": {"validation": 10, "test": 20}})");
    tables.write(
        "visits.csv",
        "person,shop,day\n1,101,25\n1,101,1\n2,102,2\n3,101,9\n1,102,10\n2,101,20\n4,103,\n");
    const auto data = tables.load();
    const LinkSplit split(data, {});
    CHECK(named_links(split.validation()) == std::set<std::string>{"visits 1 102"});
    CHECK(named_links(split.test()) == std::set<std::string>{"visits 2 101"});
    CHECK(named_links(split.lesson(0.3)) == std::set<std::string>{"visits 3 101"});
    CHECK(split.validation().graph.graph().edge_count() == 3);
    CHECK(split.test().graph.graph().edge_count() == 4);
    CHECK_THAT(tables.patch(R"({"split": null})").notes(),
               has("validation from 10, the test from 20"));
}

}  // namespace
}  // namespace testing
