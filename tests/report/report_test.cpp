#include "hgnn/report/report.hpp"

#include <limits>
#include <locale>

#include "hgnn/report/detail/sections.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"

namespace testing {
namespace {

using namespace hgnn;

/// The parts of a classification's report.
struct ReportParts : detail::ClassResults {
    Report page;
    Schema schema;
    std::string target_type;
};

std::string render(const ReportParts& parts) {
    Report page = parts.page;
    (parts.set == "test" ? page.test : page.validation) =
        score(parts.truth, parts.predicted).figures();
    page.data =
        detail::schema_section(parts.schema, {1234567, 800}, {4000, 50, 60, 7}, parts.target_type);
    page.results = detail::class_sections(parts);
    return render_report(page);
}

/// Every name ends in `suffix`. Vertex n has class n mod `classes`, and every seventh is mistaken
/// for the next class.
ReportParts example_report(Vertex classes = 3, Vertex vertices = 21,
                           const std::string& suffix = "") {
    ReportParts data;
    data.page = {.title = "library" + suffix,
                 .settings = {{"model" + suffix, "regather" + suffix}},
                 .notes = {"2 repeated edges were merged" + suffix},
                 .history = {{1.5, 1.25}, {1, 0.75}, {0.5, 1}},
                 .best_epoch = 2,
                 .relation_weights = {{"light" + suffix, 0.25}, {"heavy", 0.75}}};
    data.target_type = "author" + suffix;
    const Index author = data.schema.add_vertex_type("author" + suffix);
    const Index paper = data.schema.add_vertex_type("paper");
    std::string edge_suffix = suffix;
    std::erase(edge_suffix, '/');
    data.schema.add_edge_type({"writes" + edge_suffix, author, paper});
    data.schema.add_edge_type({"thanks", paper, author});
    data.schema.add_edge_type({"cites", paper, paper});
    data.schema.add_edge_type({"knows", author, author, true});
    for (Vertex label = 0; label < classes; ++label) {
        data.class_names.push_back(detail::concat("area ", label, suffix));
    }
    std::vector<Relation<>::Entry> truth;
    std::vector<Relation<>::Entry> predicted;
    for (Vertex n = 0; n < vertices; ++n) {
        truth.push_back({n, n % classes});
        predicted.push_back({n, (n + (n % 7 == 0 ? 1 : 0)) % classes});
        data.ids.push_back(detail::concat("id-", n, suffix));
    }
    data.truth = {vertices, classes, truth};
    data.predicted = {vertices, classes, predicted};
    Random random(1);
    data.embeddings = random_matrix<float>(vertices, 4, random);
    return data;
}

Index count_in_page(std::string_view page, std::string_view part) {
    Index count = 0;
    for (auto at = page.find(part); at != std::string_view::npos; at = page.find(part, at + 1)) {
        ++count;
    }
    return count;
}

bool page_has_only_finite_numbers(std::string_view page) {
    const auto body = page.substr(page.find("<body>"));
    return count_in_page(body, "nan") + count_in_page(body, "inf") == 0;
}

TEST_CASE("a report shows the run, and needs nothing outside itself") {
    const std::string page = render(example_report());
    CHECK(count_in_page(page, "<section>") == 8);
    CHECK_THAT(page, has("1,234,567") && has("85.71%") && has("author \u2194 author"));
    CHECK_THAT(page, has("best epoch 2: loss 1.0000, validation 0.7500"));
    CHECK_THAT(page, has("true area 0, predicted area 1: 1 (14.3%)"));
    CHECK_THAT(page, has("<title>id-20: area 2</title>"));
    CHECK(page.find("Confusion matrix") < page.find("Settings"));
    CHECK_THAT(page, has(".best { fill: none }"));  // or a bent line is filled in black
    CHECK(page.find("heavy") < page.find("<td>light"));
    CHECK(count_in_page(page, "class=\"head\"") == 5);
    CHECK(page_has_only_finite_numbers(page));
    for (const char* outside : {"<script", "href", "src=", "url(", "http"}) {
        CHECK_THAT(page, !has(outside));
    }
}

TEST_CASE("users' text adds no markup to a report") {
    const std::string plain = render(example_report(12, 40));
    const std::string page = render(example_report(12, 40, "</svg><b a=\"'&amp;"));
    for (const char* syntax : {"<", ">", "\""}) {
        CHECK(count_in_page(page, syntax) == count_in_page(plain, syntax));
    }
    CHECK_THAT(page, has("<h1>library&#60;/svg&#62;&#60;b a=&#34;&#39;&#38;amp;</h1>"));
    CHECK(detail::Markup(std::string("a\0b", 3)).source() == "a\uFFFDb");
}

TEST_CASE("a long name in a drawing loses whole characters from its middle") {
    CHECK(detail::fitted("short", 40) == "short");
    CHECK(detail::fitted("abcdefghij", 47) == "abc\u2026ij");
    CHECK(detail::fitted("\u6771\u4EAC\u90FD\u5E81\u524D", 40) == "\u6771\u2026\u524D");
}

TEST_CASE("a report does not depend on the locale") {
    struct DecimalComma : std::numpunct<char> {
        [[nodiscard]] char do_decimal_point() const override { return ','; }
        [[nodiscard]] std::string do_grouping() const override { return "\1"; }
    };
    const std::string expected = render(example_report());
    const auto before = std::locale::global({std::locale::classic(), new DecimalComma});
    const std::string page = render(example_report());
    std::locale::global(before);
    CHECK(page == expected);
}

TEST_CASE("a report leaves out what the run does not have") {
    CHECK(count_in_page(render_report({}), "<section>") == 0);
    auto data = example_report();
    SECTION("validation, or a second epoch") {
        data.page.history = {{0, std::nullopt}};
        data.page.best_epoch = 1;
        CHECK_THAT(render(data), has("kept epoch 1") && has("<circle") && !has("validation"));
    }
    SECTION("relation weights and embeddings") {
        data.page.relation_weights.clear();
        data.embeddings.resize(21, 0);
        CHECK_THAT(render(data), !has("Relation weights") && !has("Embeddings"));
    }
    SECTION("scored vertices") {
        data = example_report(3, 0);
        CHECK_THAT(render(data), !has("Confusion") && !has("Scores by class"));
    }
    SECTION("a test set") {
        data.set = "validation";
        CHECK_THAT(render(data), has("21 vertices of the validation") && !has("test"));
    }
    SECTION("any spread of the embeddings") {
        data.embeddings.setOnes();
        CHECK_THAT(render(data), has("component 1, 0.0%"));
    }
    CHECK(page_has_only_finite_numbers(render(data)));
}

TEST_CASE("with several classes per vertex, a report counts co-occurrences") {
    auto data = example_report(3, 2);
    data.multi_label = true;
    data.truth = {2, 3, {{0, 0}, {0, 1}, {1, 0}}};
    data.predicted = {2, 3, {{0, 0}, {0, 2}, {1, 2}}};
    const std::string page = render(data);
    CHECK_THAT(page, has("Co-occurrence") && !has("Confusion") && has("id-0: area 0, area 1"));
    CHECK_THAT(page, has("true area 0, predicted area 0: 1 (50.0%)") &&
                         has("true area 0, predicted area 2: 2 (100.0%)"));
    CHECK(count_in_page(page, "<title>true ") == 4);
}

TEST_CASE("a report of many vertices and classes draws a sample and folds its tables") {
    const std::string page = render(example_report(300, 4000));
    CHECK(count_in_page(page, "<title>id-") == 3000);
    CHECK_THAT(page, has("3,000 of 4,000") && has("other classes (270)") && has("285 more") &&
                         has("<td>area 299") && has("Largest cells"));
}

TEST_CASE("the principal plane follows the two directions of most variance") {
    // The columns of `along` are centred and orthogonal, and the rows of `axes` are orthonormal.
    const Matrix<double> along{{3, 2, 1}, {3, -2, -1}, {-3, 2, -1}, {-3, -2, 1}};
    const Matrix<double> axes = Matrix<double>{{1, 2, 2}, {2, 1, -2}, {2, -2, 1}} / 3;
    const auto plane = detail::principal_plane(times(along, axes).array() + 100);
    for (Index axis = 0; axis < 2; ++axis) {
        const double sign = plane.points(0, axis) > 0 ? 1 : -1;
        CHECK_THAT((sign * plane.points.col(axis) - along.col(axis)).norm(), near(0));
    }
    CHECK_THAT(plane.variance_share[0], near(9.0 / 14));
    CHECK_THAT(plane.variance_share[1], near(4.0 / 14));
    CHECK_THAT(detail::principal_plane(along.col(0)).variance_share[1], near(0));
}

TEST_CASE("a report refuses parts that do not fit together") {
    const auto render_with = [](const std::function<void(ReportParts&)>& change) {
        auto data = example_report();
        change(data);
        return render(data);
    };
    constexpr float infinite = std::numeric_limits<float>::infinity();
    CHECK_FAILS(ArgumentError, "best epoch", render_with([](auto& d) { d.page.best_epoch = 4; }));
    CHECK_FAILS(NumericError, "embedding",
                render_with([](auto& d) { d.embeddings(0) = infinite; }));
    CHECK_FAILS(NumericError, "loss",
                render_with([](auto& d) { d.page.history[0].train_loss = infinite; }));
    CHECK_FAILS(NumericError, "'heavy'",
                render_with([](auto& d) { d.page.relation_weights[1].second = infinite; }));
}

}  // namespace
}  // namespace testing
