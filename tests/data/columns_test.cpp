#include <array>
#include <limits>

#include "hgnn/core/parallel.hpp"
#include "hgnn/core/random.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/timed_shop.hpp"

namespace testing {
namespace {

using namespace hgnn;

ColumnTable frame_of(std::vector<std::string> header, std::size_t rows,
                     std::vector<TypedColumn> columns) {
    return {std::move(header), rows,
            [columns = std::move(columns)](std::size_t place) { return columns.at(place); }};
}

/// The people of Visits.
struct PeopleColumns {
    std::array<double, 4> ids = {1, 2, 3, 4};
    std::array<float, 4> a = {0.5, 1.5, -2, 0};
    std::array<std::uint64_t, 4> b = {7, 3, 4, 0};
    std::array<std::int64_t, 5> offsets = {1, 2, 4, 5, 6};
    std::vector<TypedColumn> columns = {{ids}, {a}, {b}, {TypedColumn::Texts{"-x yxy", offsets}}};

    [[nodiscard]] Visits tables() const {
        Visits own;
        own.files["people.csv"] = frame_of({"person", "a", "b", "group", "never read"}, 4, columns);
        return own;
    }
};

TEST_CASE("typed columns give what a file gives") {
    PeopleColumns people;
    Visits tables = people.tables();
    const std::array<std::int64_t, 6> who = {1, 2, 3, 4, 4, 9};
    const std::array<bool, 6> missing = {false, false, false, false, false, true};
    const std::array<std::int64_t, 3> shops = {103, 101, 102};
    const std::array<std::int32_t, 6> codes = {1, 2, 1, 2, 0, -1};
    tables.files["visits.csv"] =
        frame_of({"person", "shop"}, 6, {{who, {}, missing}, {shops, codes}});
    check_same_visits(tables.load());
    CHECK_THAT(tables.notes(), has("(first at row 6)"));
    check_same_visits(tables.patch(R"({"decimal": ","})").load());

    people.a = {0.1F, 3.3e10F, std::numeric_limits<float>::quiet_NaN(), 1e-7F};
    const auto file = Visits()
                          .write("people.csv",
                                 "person,a,b,group\n1,0.1,7,x\n2,33000000000.0,3,y\n3,,4,x\n"
                                 "4,1e-07,0,y\n")
                          .load();
    CHECK(people.tables().load().encoding == file.encoding);
    CHECK(people.tables().load().features["person"] == file.features["person"]);
}

TEST_CASE("edges from whole columns are those from rows") {
    constexpr std::size_t rows = 1000;
    Random random(1);
    std::vector<std::int64_t> narrow;
    std::vector<std::int64_t> wide;
    std::vector<std::int32_t> codes;
    std::vector<double> reals;
    std::array<bool, rows> missing{};
    std::string bytes;
    std::vector<std::int64_t> offsets = {0};
    for (bool& blank : missing) {
        blank = random.below(20) == 0;
        narrow.push_back(static_cast<std::int64_t>(random.below(300)) - 50);
        wide.push_back(narrow.back() % 2 == 0 ? narrow.back()
                                              : std::numeric_limits<std::int64_t>::min());
        codes.push_back(static_cast<std::int32_t>(random.below(200)) - 3);
        reals.push_back(static_cast<double>(random.below(400)) / 2);
        bytes += random.below(30) == 0 ? " " : tools::concat(' ', random.below(300));
        offsets.push_back(std::ssize(bytes));
    }
    const TypedColumn::Texts texts{bytes, offsets};
    const ColumnTable frame =
        frame_of({"0", "1", "2", "3", "4"}, rows,
                 {{narrow, {}, missing}, {wide}, {texts, codes}, {texts}, {reals}});
    const char* other_type = GENERATE("a", "b");
    const ScopedThreads threads(GENERATE(1, 2));
    for (int from = 0; from < 5; ++from) {
        Visits tables;
        tables.files = {{"t", frame}};
        tables.manifest = {
            {"edges",
             {{"e",
               {{"file", "t"},
                {"weight", "4"},
                {"features", {"0"}},
                {"from", {{"type", "a"}, {"column", tools::concat(from)}}},
                {"to", {{"type", other_type}, {"column", tools::concat((from + 2) % 5)}}}}}}}};
        const auto fast = tables.load();
        const auto slow = tables.patch(R"({"missing": ["makes it go by rows"]})").load();
        CHECK(named_edges(fast.graph) == named_edges(slow.graph));
        CHECK(fast.graph.vertex_count() == slow.graph.vertex_count());
        CHECK(fast.graph.weight({}, 7) == slow.graph.weight({}, 7));
        CHECK(fast.edge_tables.at("e").features == slow.edge_tables.at("e").features);
        CHECK(fast.notes == slow.notes);
    }
}

TEST_CASE("an id such as 7.0 in a column of text is read as in a file") {
    const std::array<std::int64_t, 6> offsets = {0, 3, 4, 5, 6, 9};
    const std::array<std::int64_t, 5> shops = {101, 102, 101, 102, 103};
    Visits tables;
    tables.files["visits.csv"] =
        frame_of({"person", "shop"}, 5, {{TypedColumn::Texts{"1.02344.0", offsets}}, {shops}});
    check_same_visits(tables.load());
}

TEST_CASE("categories and dates keep their type, unless the manifest states another") {
    PeopleColumns people;
    const std::array<double, 4> days = {0, 86'400, 172'800.25, 259'200};
    const std::array<double, 2> grades = {1.5, 2.5};
    const std::array<std::int32_t, 4> codes = {0, 1, 1, 0};
    people.columns[1] = {TypedColumn::Dates{days}};
    people.columns[2] = people.columns[3] = {grades, codes};
    const auto data = people.tables().load();
    CHECK(data.encoding.at("person")[0].date);
    CHECK(data.encoding.at("person")[0].mean == 129'600.0625);
    CHECK(data.encoding.at("person")[1].categories == std::vector<std::string>{"1.5", "2.5"});
    CHECK(data.labels.class_names() == std::vector<std::string>{"1.5", "2.5"});

    const auto stated = people.tables()
                            .patch(R"({"labels": {"task": "regression"}, "vertices": {"person":
                                       {"features": [{"column": "b", "type": "numeric"}]}}})")
                            .load();
    CHECK(stated.encoding.at("person")[0].mean == 2);
    CHECK(stated.labels.numeric());

    people.columns[2] = {TypedColumn::Texts{"-10134", people.offsets}};
    CHECK_THAT(people.tables().notes(), has("'b' is text, and is read as numbers"));
}

TEST_CASE("arrays that do not make a column are refused") {
    PeopleColumns people;
    const std::array<std::int32_t, 4> past_the_end = {0, 1, 2, 4};
    const std::array<bool, 3> short_mask{};
    const std::array<std::int64_t, 5> unordered = {0, 3, 2, 4, 5};
    for (const TypedColumn& column :
         std::vector<TypedColumn>{{std::span<const float>(people.a).first(3)},
                                  {people.a, past_the_end},
                                  {people.a, {}, short_mask},
                                  {TypedColumn::Texts{"12345", people.offsets}},
                                  {TypedColumn::Texts{"12345", unordered}},
                                  {TypedColumn::Texts{}}}) {
        people.columns[1] = column;
        CHECK_FAILS(ArgumentError, "the arrays of the column 'a' do not make 4 rows",
                    people.tables().load());
    }
    people.columns[1] = {
        TypedColumn::Texts{"-1é\xff"
                           "4",
                           people.offsets}};
    CHECK_FAILS(DataError, "people.csv:3: the text of a cell is not UTF-8", people.tables().load());
}

TEST_CASE("a flag is the same in any program's spelling") {
    const auto people = [](const std::string& yes, const std::string& no) {
        return Visits().write("people.csv", tools::concat("person,a,b,group\n1,", yes, ",7,x\n2,",
                                                          no, ",3,y\n3,", no, ",4,x\n4,,0,y\n"));
    };
    const auto trained =
        (GENERATE(true, false) ? people("True", "False") : people("1", "0")).load();
    for (Visits later : {people("1", "0"), people("true", "FALSE"), people("True", "False")}) {
        LoadOptions options = later.options();
        options.encoding = trained.encoding;
        CHECK(load_dataset("m.json", options).features["person"] == trained.features["person"]);
    }
}

TEST_CASE("a copy of a table that may leak gets a note, or with times is refused") {
    Visits tables;
    tables.write("copy", "person,group\n1,x\n2,y\n3,x\n4,y\n");
    CHECK_THAT(tables.patch(R"({"labels": {"file": "copy"}})").notes(), !has("named like"));
    CHECK_THAT(tables.patch(R"({"vertices": {"person": {"features": ["group"]}}})").notes(),
               has("the feature 'group' is named like the labels"));

    Visits shop = timed_shop(0);

    shop.files["copy"] = shop.files["orders"];
    shop.patch(
        R"({"edges": {"saw": {"file": "copy", "from": {"type": "customer", "column": "customer"},
                                     "to": {"type": "product", "column": "product"}}}})");
    CHECK_FAILS(DataError, "edges.saw: the rows of copy have no time", shop.load());
}

TEST_CASE("tables in memory mix with files only if that is asked for") {
    const TemporaryFolder folder;
    const PeopleColumns people;
    Visits tables = people.tables();
    folder.write("part-1.csv", std::get<std::string>(tables.files["visits.csv"]));
    tables.manifest["edges"]["visits"]["file"] = (folder / "part-*.csv").string();
    CHECK_FAILS(FileError, "no file matches", tables.load());
    LoadOptions options = tables.options();
    options.and_disk = true;
    check_same_visits(load_dataset("m.json", options));
}

}  // namespace
}  // namespace testing
