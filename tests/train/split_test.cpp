#include "hgnn/train/split.hpp"

#include <set>

#include "hgnn/graph/generators.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEST_CASE("a split is stratified, seeded and complete") {
    const auto data = academic_graph<float>();
    std::vector<Relation<>::Entry> pairs;
    pairs.reserve(501);
    for (Vertex vertex = 0; vertex < 501; ++vertex) {
        pairs.push_back({vertex, vertex < 400 ? 0 : (vertex < 500 ? 1 : 2)});
    }
    const Labels labels(data.graph, "author", {"common", "rare", "single"}, pairs);
    const Split split = stratified_split(labels, {.train = 0.2, .validation = 0.1, .seed = 1});
    CHECK(split.train.size() == 100);
    CHECK(split.validation.size() == 50);
    CHECK(split.test.size() == 351);
    std::set<Vertex> all(split.train.begin(), split.train.end());
    all.insert(split.validation.begin(), split.validation.end());
    all.insert(split.test.begin(), split.test.end());
    CHECK(all.size() == 501);
    const auto of_class = [&](const std::vector<Vertex>& part, Index c) {
        return dense(labels.targets(part)).col(c).sum();
    };
    CHECK_THAT(of_class(split.train, 1), near(20, 1));
    CHECK_THAT(of_class(split.validation, 1), near(10, 1));
    CHECK(of_class(split.train, 2) == 1);
    CHECK(split == stratified_split(labels, {.seed = 1}));
    CHECK(split != stratified_split(labels, {.seed = 2}));
    CHECK_FAILS(ArgumentError, "sum at most 1", stratified_split(labels, {.train = 0.95}));
}

TEST_CASE("each item is in one test fold, and each fold has its share of every class") {
    std::vector<Vertex> classes(60, 0);
    std::fill_n(classes.begin(), 20, 1);
    const auto splits = stratified_folds(classes, {.folds = 5, .seed = 1});
    std::vector<int> tested(60);
    for (std::size_t n = 0; n < splits.size(); ++n) {
        CHECK(splits[n].train.size() == 36);
        CHECK(splits[n].validation == splits[(n + 1) % 5].test);
        CHECK(std::ranges::count_if(splits[n].test, [](Vertex item) { return item < 20; }) == 4);
        std::ranges::for_each(splits[n].test, [&](Vertex item) { ++tested[item]; });
    }
    CHECK(tested == std::vector(60, 1));
    CHECK_FALSE(splits == stratified_folds(classes, {.folds = 5, .seed = 2}));
    CHECK_FAILS(ArgumentError, "cannot make 61 folds", stratified_folds(classes, {.folds = 61}));
}

}  // namespace
}  // namespace testing
