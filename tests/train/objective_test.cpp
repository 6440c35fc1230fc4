#include "hgnn/train/objective.hpp"

#include "hgnn/report/result_sections.hpp"
#include "hgnn/train/doubts.hpp"
#include "hgnn/train/split.hpp"
#include "support/catch.hpp"

namespace testing {
namespace {

using namespace hgnn;

Labels two_class_rows(const std::vector<Vertex>& classes) {
    std::vector<Relation<>::Entry> pairs(classes.size());
    for (Vertex row = 0; row < std::ssize(classes); ++row) {
        pairs[row] = {row, classes[row]};
    }
    return Labels::of_classes("row", std::ssize(classes), {"no", "yes"}, pairs);
}

Matrix<double> logits_with_odds(const std::vector<double>& odds) {
    Matrix<double> logits = Matrix<double>::Zero(std::ssize(odds), 2);
    logits.col(1) = Eigen::Map<const Eigen::VectorXd>(odds.data(), logits.rows());
    return logits;
}

// The expected values are those of scikit-learn 1.9.1.
TEST_CASE("the scores of two classes are scikit-learn's, also with ties") {
    const Labels labels = two_class_rows({0, 1, 1, 0, 1, 0, 0, 1, 0, 0, 1, 0});
    const auto logits = logits_with_odds({-1.5, 0.5, 2, 0.5, -0.25, -2, 1, 3, -0.25, -1, 0.5, -3});
    const auto& rows = labels.labelled();
    const Scores scores = Objective::fit(labels, rows).scores<double>(labels, rows, logits);
    CHECK_THAT(scores.auc.value_or(0), near(84.28571428571429));
    CHECK_THAT(scores.average_precision.value_or(0), near(79.16666666666665));
    CHECK_THAT(scores.log_loss.value_or(0), near(0.45858976421255276));
    CHECK_THAT(scores.macro_f1, near(74.82517482517483));
    const auto trivial = [&](const char* key) {
        return leading_figure(scores.baseline, key).value.value_or(0);
    };
    CHECK_THAT(trivial("auc"), near(50));
    CHECK_THAT(trivial("average_precision"), near(41.66666666666667));
    CHECK_THAT(trivial("log_loss"), near(0.6791932659915257));
    CHECK_THAT(Objective::fit(labels, rows, 0.7).scores<double>(labels, rows, logits).macro_f1,
               near(62.5));
    CHECK(doubts(scores).empty());
    CHECK_FAILS(ArgumentError, "they have loss, macro_f1", leading_figure(scores.figures(), "mae"));

    const auto flat = doubts(
        Objective::fit(labels, rows).scores<double>(labels, rows, Matrix<double>::Zero(12, 2)));
    REQUIRE(flat.size() == 2);
    CHECK_THAT(flat[0], has("no better than the trivial predictor") && has("AUC is 50 against 50"));
    CHECK_THAT(flat[1], has("one class for all 12"));
}

TEST_CASE("the scores of numbers are scikit-learn's") {
    const std::vector<double> truth = {3, -0.5, 2, 7, 120, 0};
    const Scores scores = score_numbers(truth, {2.5, 0, 2, 8, 90, 1});
    CHECK_THAT(scores.mae.value_or(0), near(5.5));
    CHECK_THAT(scores.rmse.value_or(0), near(12.264447262990153));
    CHECK_THAT(scores.r2.value_or(0), near(0.9220653053881442));
    const Labels labels = Labels::of_numbers("row", truth);
    const Scores median =
        Objective::fit(labels, labels.labelled())
            .scores<double>(labels, labels.labelled(), Matrix<double>::Zero(6, 1));
    CHECK_THAT(median.baseline.at(0).value.value_or(0), near(21.416666666666668));
    CHECK_THAT(median.baseline.at(2).value.value_or(0), near(-0.1953368714581274));
    CHECK(doubts(median).size() == 1);
}

TEST_CASE("numbers are split evenly by quantile") {
    std::vector<double> values(200);
    std::ranges::generate(values, [n = 0]() mutable { return std::exp(n++ / 10.0); });
    const Labels labels = Labels::of_numbers("row", values);
    for (const auto& part :
         {stratified_split(labels, {0.7, 0.1, 5}).test, stratified_folds(labels, {5, 1})[2].test}) {
        std::vector<int> tenths(10);
        for (const Vertex row : part) {
            ++tenths[row / 20];
        }
        CHECK(tenths == std::vector<int>(10, 4));
    }
}

TEST_CASE("the report has the charts that suit the labels, and with times the score by period") {
    std::vector<Vertex> classes(120);
    std::vector<double> odds(120);
    ResultOptions options{.format_time = [](double time) { return detail::concat("day ", time); }};
    for (Vertex row = 0; row < 120; ++row) {
        classes[row] = row % 2;
        odds[row] = row % 2 + row % 5 * 0.5;
        options.times.push_back(row);
    }
    const std::vector<std::string> ids(120, "<id>");
    const auto page = [&](const Labels& labels, const Matrix<double>& outputs) {
        return result_sections<double>(Objective::fit(labels, labels.labelled()), labels,
                                       labels.labelled(), ids, {outputs}, options)
            .source();
    };
    CHECK_THAT(page(two_class_rows(classes), logits_with_odds(odds)),
               has("ROC curve") && has("Precision and recall") && has("Calibration") &&
                   has(">day 15<") && !has("nan"));
    options.times.clear();
    CHECK_THAT(page(Labels::of_numbers("row", odds), Matrix<double>::Zero(120, 1)),
               has("Residuals") && !has("over time") && !has("<id>") && !has("nan"));
}

}  // namespace
}  // namespace testing
