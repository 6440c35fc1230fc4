#include <set>

#include "hgnn/wl/compare.hpp"
#include "support/catch.hpp"
#include "support/graph_sets.hpp"

namespace testing {
namespace {

using namespace hgnn;

using Tuple = std::vector<Vertex>;

std::vector<Tuple> all_tuples(const GraphSet& graphs, int k) {
    std::vector<Tuple> all;
    for (Index graph = 0; graph < graphs.size(); ++graph) {
        const Index n = graphs.vertex_count(graph);
        for (Index code = 0; code < (k == 2 ? n * n : n * n * n); ++code) {
            const Tuple digits = {static_cast<Vertex>(code / n / n),
                                  static_cast<Vertex>(code / n % n), static_cast<Vertex>(code % n)};
            for (Vertex& vertex : all.emplace_back(digits.end() - k, digits.end())) {
                vertex += static_cast<Vertex>(graphs.offsets()[graph]);
            }
        }
    }
    return all;
}

/// One round of k-FWL or delta-k-LWL from the isomorphism types, by the definitions.
std::vector<Vertex> naive_tuple_round(const GraphSet& graphs, int k, bool folklore) {
    using Numbers = std::vector<double>;
    const std::vector<Tuple> tuples = all_tuples(graphs, k);
    const auto type_of = [&](const Tuple& tuple) {
        Numbers type;
        for (const Vertex a : tuple) {
            for (const Vertex b : tuple) {
                type.insert(type.end(),
                            {static_cast<double>(graphs.labels()[a]), a == b ? 1.0 : 0.0,
                             graphs.relations()[0].at(a, b), graphs.relations()[1].at(a, b)});
            }
        }
        return type;
    };
    std::vector<std::pair<Numbers, std::multiset<std::vector<Numbers>>>> signatures;
    for (const Tuple& tuple : tuples) {
        signatures.push_back({type_of(tuple), {}});
        const auto next = std::ranges::upper_bound(graphs.offsets(), tuple[0]);
        for (auto w = static_cast<Vertex>(*(next - 1)); w < *next; ++w) {
            std::vector<Numbers> together;
            for (int position = 0; position < k; ++position) {
                Tuple changed = tuple;
                changed[position] = w;
                together.push_back(type_of(changed));
                for (const int r : {0, 1}) {
                    if (const double value = graphs.relations()[r].at(tuple[position], w);
                        !folklore && value != 0) {
                        signatures.back().second.insert(
                            {{1.0 * position, 1.0 * r, value}, together.back()});
                    }
                }
            }
            if (folklore) {
                signatures.back().second.insert(together);
            }
        }
    }
    return numbered(signatures);
}

TEST_CASE("a round of each higher order agrees with its definition") {
    const std::string name = GENERATE("2-fwl", "3-fwl", "2-lwl", "3-lwl");
    const int k = name[0] - '0';
    Random random(3);
    for (const int kinds : {1, 2}) {
        const GraphSet graphs = random_twins(k == 2 ? 8 : 4, k == 2 ? 5 : 2, kinds, random)
                                    .followed_by(random_twins(3, 1, kinds, random));
        const WlOptions options{.method = wl_method(name), .rounds = 1};
        CHECK(wl_colors(graphs, options).colors == naive_tuple_round(graphs, k, name[2] == 'f'));
        CHECK(wl_classes(graphs, {options.method}).colors == std::vector{0, 0, 1, 1});
    }
}

TEST_CASE("every higher order separates a 6-cycle from two triangles") {
    const WlOptions options{wl_method(GENERATE("2-fwl", "3-fwl", "2-lwl", "3-lwl"))};
    const GraphSet graphs = make_graph_set({cycles({6}), {0}, cycles({3, 3}), cycles({6}), {0}});
    CHECK(wl_classes(graphs).colors == std::vector{0, 1, 0, 0, 1});
    CHECK(wl_classes(graphs, options).colors == std::vector{0, 1, 2, 0, 1});
    const WlWitness witness = wl_witness(graphs, 0, 2, options).value();
    CHECK(std::ssize(witness.vertices) == detail::tuple_length(options.method));
    CHECK(witness.round == 3 - std::ssize(witness.vertices));  // a triple is a triangle or is not
    CHECK_FALSE(wl_witness(graphs, 0, 3, options));
}

TEST_CASE("2-FWL colours a cycle's pairs by distance, on any number of threads") {
    const ScopedThreads threads(GENERATE(1, 3));
    const Coloring pairs = wl_colors(make_graph_set({cycles({13})}), {WlMethod::fwl2});
    for (int pair = 0; pair < 13 * 13; ++pair) {
        const int gap = std::abs(pair / 13 - pair % 13);
        REQUIRE(pairs.colors[pair] == std::min(gap, 13 - gap));
    }
}

TEST_CASE("sizes past the budget are refused") {
    const GraphSet large = make_graph_set({cycles({6000}), cycles({3000, 3000})});
    const WlOptions options{wl_method(GENERATE("2-fwl", "3-fwl", "2-lwl", "3-lwl"))};
    CHECK_FAILS(LimitError, "up to 6000 vertices", wl_classes(large, options));
    CHECK_FAILS(LimitError, "budget of 4.0 GiB", wl_witness(large, 0, 1, options));
    CHECK_FAILS(LimitError, "budget of 1.0 KiB",
                wl_colors(make_graph_set({cycles({6})}), {options.method, {}, 1024}));
    CHECK_FAILS(ArgumentError, "the methods are 1-wl, 2-fwl", wl_method("2-wl"));
}

}  // namespace
}  // namespace testing
