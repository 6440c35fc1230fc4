#include "hgnn/tables/table.hpp"

#include "hgnn/formats/csv_output.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"

namespace testing {
namespace {

using namespace hgnn;

using Rows = std::vector<std::vector<std::string>>;

Rows read_rows(const std::string& text, const std::vector<std::string>& wanted,
               const detail::TableFormat& format = {}) {
    Rows rows;
    for (detail::Table table(text, "t.csv", wanted, format); table.next();) {
        auto& row = rows.emplace_back();
        for (const std::string& name : wanted) {
            row.emplace_back(table[table.column(name)]);
        }
    }
    return rows;
}

TEST_CASE("a table reads the same however it was saved") {
    const std::string text = GENERATE(
        "id,name,age\n1,Zoë,30\n2,Li Wei,41\n", "id;name;age\n1;Zoë;30\n2;Li Wei;41",
        "id\tname\tage\r\n1\tZoë\t30\r\n2\tLi Wei\t41\r\n", "id,name,age\r1,Zoë,30\r2,Li Wei,41\r",
        "\xEF\xBB\xBF\"id\",\"name\",\"age\"\n\"1\",\"Zoë\",\"30\"\n\"2\", \"Li Wei\" ,\"41\"\n",
        "\n\nid,name,age\n\n1,Zoë,30\n,,\n  \n2,Li Wei,41\n\n\n",
        "Export of \"people, by name\n\"2024\nname,,\n\nid,name,age\n1,Zoë,30\n2,Li Wei,41\n",
        "\xEF\xBB\xBFid,name\n1,Zoë\n\xEF\xBB\xBFid,name\n2,Li Wei\n",
        "sep=;\nid;name;age\n1;Zoë;30\n2;Li Wei;41\n",
        " ID , Name ,AGE\n 1 , Zoë\xC2\xA0,30\n2,Li Wei ,41\n",
        "id,name,age\n1,Zoë,30,\n2,Li Wei,41,\n",
        "age,name,,id\n30,Zoë,\"a,b;\nc\",1\n41,Li Wei,5\" tall,2\n",
        "id,name,age\n1,Zoë,30\nid,name,age\n2,Li Wei\n");
    INFO(text);
    CHECK(read_rows(text, {"id", "name"}) == Rows{{"1", "Zoë"}, {"2", "Li Wei"}});
}

TEST_CASE("quotes follow RFC 4180, and are text elsewhere") {
    CHECK(read_rows("a,b\n\"x,\"\"y\"\"\r\nz\",\"\"\n", {"a", "b"}) == Rows{{"x,\"y\"\nz", ""}});
    CHECK(read_rows("a\tb\n\"Al\" Smith\t1\n", {"a"}) == Rows{{"\"Al\" Smith"}});
    CHECK(read_rows("a,b\n\"x,1\n", {"a"}, {.quotes = false}) == Rows{{"\"x"}});
    CHECK(read_rows("name\nSmith, J\n", {"name"}) == Rows{{"Smith, J"}});
}

TEST_CASE("a file without a header has numbered columns") {
    const std::string text = GENERATE("1\t7\n2\t8\n", "1;7\n2;8", "1,7\n2,8\n", "1  7\n 2 8 \n");
    CHECK(read_rows(text, {"2", "1"}, {.header = false}) == Rows{{"7", "1"}, {"8", "2"}});
    CHECK_FAILS(DataError, "both ; and , could separate",
                read_rows("1,7;8\n", {"2"}, {.header = false}));
    CHECK_FAILS(DataError, "numbered from 1", read_rows(text, {"0"}, {.header = false}));
}

TEST_CASE("what a table passes over is noted") {
    detail::Table table("Title\nid,x\n1,2\nid,x\n3\n4,\"\n5,\"\n", "t.csv", {"id"}, {});
    while (table.next()) {
    }
    detail::Notes notes;
    table.report(notes);
    CHECK_THAT(detail::join(notes.all()),
               has("t.csv:2: this is the header") && has("t.csv:4: the header is repeated") &&
                   has("t.csv:5: this row") && has("t.csv:6: a quoted cell runs on to line 7"));
}

TEST_CASE("a table that cannot be read names the file, line and cause") {
    using namespace std::string_literals;
    const auto [text, cause] = GENERATE(table<std::string, std::string>({
        {"", "t.csv:1: the file is empty"},
        {"Title\nid,nmae\n",
         "t.csv:2: no header with the column 'name' in the first 100 lines; the closest line has "
         "'id', 'nmae'"},
        {"id,name,name\n", "more than one column named 'name'"},
        {"id,name\n\"a\nb\",c\n2,Smith, J\n", "t.csv:4: the row has 3 cells and the header has 2"},
        {"id,name,age\n1,a,3\n2,Smith, J,\n", "t.csv:3: the row has 4 cells"},
        {"id,name\n1,a\nTotal: 1\n", "t.csv:3: the row has 1 cell, but column 2 is needed"},
        {"id,name\n1,\"open\n2,b\n", "t.csv:2: a quote opens a cell and is never closed"},
        {"id,name\n1,\"open\n2,\"b\"\n", "t.csv:2: text follows the closing quote"},
        {"id,name\n1,Zo\xEB\n", "t.csv:2: the text is not UTF-8"},
        {"\xFF\xFEi\0d\0"s, "t.csv: the file is UTF-16"},
    }));
    CHECK_FAILS(DataError, cause, read_rows(text, {"id", "name"}));
}

TEST_CASE("a row past the limits is refused") {
    CHECK_FAILS(LimitError, "t.csv:2: a row may have 65536 cells",
                read_rows("a,b\n" + std::string(70'000, ','), {"a", "b"}));
}

TEST_CASE("text stays text in CSV output") {
    CHECK(detail::csv_cell("plain") == "plain");
    CHECK(detail::csv_cell("a,\"b\"") == "\"a,\"\"b\"\"\"");
    CHECK(detail::csv_cell("=1+1") == "'=1+1");
    CHECK(detail::csv_cell("@name") == "'@name");
    CHECK(detail::csv_cell("-2+3") == "'-2+3");
    CHECK(detail::csv_cell("-12") == "-12");
}

}  // namespace
}  // namespace testing
