#include "hgnn/tasks/links/link_exam.hpp"
#include "support/bookshop.hpp"
#include "support/catch.hpp"

namespace testing {
namespace {

using namespace hgnn;

LinkScores ranked(const std::vector<float>& scores, const std::vector<Vertex>& answers,
                  const std::vector<Vertex>& excluded = {}) {
    LinkScores sums;
    detail::add_ranking<float>(scores, answers, excluded, sums);
    return detail::mean_ranking({&sums, 1});
}

TEST_CASE("ranks leave other true answers out, and the list of 20 only the known ones") {
    std::vector<float> scores(100);
    std::ranges::generate(scores, [score = 100.0F]() mutable { return score--; });
    // Without the known 0, the answers stand at the places 1, 3 and 30 of the list.
    const LinkScores found = ranked(scores, {1, 3, 30}, {0});
    CHECK_THAT(found.mrr, near((1 + 1.0 / 2 + 1.0 / 28) / 3));
    CHECK_THAT(found.hits_1, near(1.0 / 3));
    CHECK_THAT(found.hits_10, near(2.0 / 3));
    CHECK_THAT(found.recall_20, near(2.0 / 3));
    CHECK_THAT(found.ndcg_20, near((1 + 1.0 / 2) / (1 + 1 / std::log2(3) + 1.0 / 2)));
    CHECK_THAT(found.map_10.value(), near((1 + 2.0 / 3) / 3));
    // 20 of the 100 wrong candidates are ahead: the binomial distribution's P(X <= 9; 49, 0.2).
    scores.push_back(0);
    CHECK_THAT(ranked(scores, {20}).hits_10_of_50, near(0.471704, 1e-6));
    CHECK(ranked(scores, {0}).hits_10_of_50 == 1);
    CHECK(ranked(scores, {100}).hits_10_of_50 == 0);
    CHECK_THAT(ranked({5, 5, 5, 9, 1}, {1}).mrr, near(1.0 / 3));
}

TEST_CASE("a constant score gets the MRR of the middle rank, and the recall of chance") {
    const auto data = bookshop().load();
    const LinkSplit split(data, {});
    const LinkExam exam(split.test(), split.steps());
    const LinkScores scores = exam.scores(
        {[](auto queries) -> Matrix<float> { return Matrix<float>::Ones(std::ssize(queries), 60); },
         {},
         [](const LinkQuery& /*query*/) { return true; }});
    // A reader has about 5 of the 60 books.
    CHECK_THAT(scores.mrr, near(2.0 / 56, 0.002));
    CHECK_THAT(scores.recall_20, near(20.0 / 55, 0.02));
    CHECK(scores.hits_10 == 0);
}

}  // namespace
}  // namespace testing
