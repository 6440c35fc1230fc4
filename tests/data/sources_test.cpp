#include "hgnn/formats/detail/storage.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"
#include "support/files.hpp"
#include "support/memory_data.hpp"

namespace testing {
namespace {

using namespace hgnn;

/// The same tables, read from the disk.
Dataset<float> load_from(const TemporaryFolder& folder, Visits& tables) {
    tables.options();
    for (const auto& [name, bytes] : tables.files) {
        folder.write(name, std::get<std::string>(bytes));
    }
    return load_dataset((folder / "m.json").string());
}

TEST_CASE("the parts of a table are matched by their headers") {
    const TemporaryFolder folder;
    Visits tables;
    tables.write("v/a/part-1.csv", "").write("v/a/part-2.csv", "person,shop\n1,101\n2,102\n");
    tables.write("v/a/part-10.csv", "x;Shop;person\n;101;3\n").write("v/a/.part-3.csv", "junk");
    tables.write("v/b/part-0.csv", "person,shop\n4,102\n4,103").write("v/b/part-1.csv", "\n");
    const std::string file =
        GENERATE(R"("v/*/*.csv")", R"(["v/a/part-?.csv", "v/a/part-10.csv", "v/b/p*"])");
    tables.patch(R"({"edges": {"visits": {"file": )" + file + "}}}");
    check_same_visits(tables.load());
    check_same_visits(load_from(folder, tables));

    tables.write("v/b/part-1.csv", "person,shop\n1,\n");
    CHECK_THAT(tables.notes(), has("(first at v/b/part-1.csv:2)"));
    tables.write("v/b/part-1.csv", "person,store\n1,2\n");
    CHECK_FAILS(DataError, "v/b/part-1.csv:1: no header with the column 'shop'", tables.load());
    tables.patch(R"({"edges": {"visits": {"file": "w-*.csv"}}})");
    CHECK_FAILS(FileError, "no file matches w-*.csv", tables.load());
    tables.patch(R"({"edges": {"visits": {"file": ["visits.csv", "vis*"]}}})");
    CHECK_FAILS(DataError, "visits.csv is named twice", tables.load());
}

TEST_CASE("a pattern matches as in a shell") {
    for (const char* pattern : {"*", "a*b*c", "*bc", "a?b*", "a*b**c*", "aabbc"}) {
        CHECK(detail::name_matches(pattern, "aabbc"));
    }
    for (const char* pattern : {"", "*b", "a*d*c", "?aabbc", "aabbc?"}) {
        CHECK_FALSE(detail::name_matches(pattern, "aabbc"));
    }
}

TEST_CASE("a table in memory may be cells, and the disk is not read") {
    Visits tables;
    TextTable cells{{"shop", "person"},
                    {{"101", "1"}, {"102", "2"}, {"101", " 3"}, {"102", "4"}, {"103", "4"}}};
    tables.files["visits.csv"] = cells;
    check_same_visits(tables.load(true));
    cells.rows[1].pop_back();
    tables.files["visits.csv"] = cells;
    CHECK_FAILS(DataError, "visits.csv:2: the row has 1 cells, expected 2", tables.load());
    const TemporaryFolder folder;
    tables.manifest["edges"]["visits"]["file"] =
        folder.write("v.csv", "person,shop\n1,1\n").string();
    CHECK_FAILS(FileError, "the files in memory have no bytes of that name", tables.load());
}

#ifdef HGNN_WITH_ZLIB
std::string gzipped(const TemporaryFolder& folder, const std::string& text) {
    gzFile file = gzopen((folder / "packed").c_str(), "wb");
    gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
    gzclose(file);
    return detail::read_file(folder / "packed");
}

TEST_CASE("gzip is unpacked whole, or refused") {
    const TemporaryFolder folder;
    const std::string packed =
        gzipped(folder, "person,shop\n1,101\n2,102\n3,1") + gzipped(folder, "01\n4,102\n4,103\n");
    Visits tables;
    tables.patch(R"({"edges": {"visits": {"file": "v.csv.gz"}}})");
    check_same_visits(tables.write("v.csv.gz", packed + std::string(9, '\0')).load());
    CHECK_FAILS(DataError, "v.csv.gz: cannot unpack it as gzip: the file is cut short",
                tables.write("v.csv.gz", packed.substr(0, packed.size() - 3)).load());
    std::string damaged = packed;
    ++damaged[damaged.size() - 6];
    CHECK_FAILS(DataError, "incorrect data check", tables.write("v.csv.gz", damaged).load());

    const std::string large(1'000'000, 'x');
    CHECK(detail::gunzip(gzipped(folder, large), "f", large.size()) == large);
    CHECK_FAILS(LimitError, "f unpacks to more than 999999 bytes",
                detail::gunzip(gzipped(folder, large), "f", large.size() - 1));
}
#endif

#ifdef HGNN_WITH_SQLITE
TEST_CASE("the tables and views of a database read as files do") {
    const TemporaryFolder folder;
    make_database(folder / "all", R"(PRAGMA journal_mode = WAL;
        CREATE TABLE "the ""people" (person INTEGER, a REAL, b TEXT, "group", photo BLOB, junk);
        INSERT INTO "the ""people" VALUES (1, .5, 7, 'x', x'00ff', CAST(x'ff' AS TEXT)), (2, 1.5, 3, 'y', NULL, 1),
                                          (3, -2, 4, 'x', x'', 1), (4, 0, 0, 'y', 1, 1);
        CREATE TABLE v (person REAL, shop);
        INSERT INTO v VALUES (1, 101), (2, 102), (3, '101'), (4, 102), (4, 103), (NULL, 101);
        CREATE VIEW visits AS SELECT * FROM v;)");
    Visits tables;
    tables.write("d.db", detail::read_file(folder / "all"));
    tables.patch(R"({"vertices": {"person": {"file": "d.db", "table": "the \"people"}},
                     "edges": {"visits": {"file": "d.db", "table": "Visits"}}})");
    check_same_visits(load_from(folder, tables));
    check_same_visits(tables.load());
    CHECK_THAT(tables.notes(), has("(first at row 6)"));
    tables.patch(R"({"vertices": {"person": {"decimal": ","}}})");
    check_same_visits(tables.load());
    tables.patch(R"({"edges": {"visits": {"to": {"column": "store"}}}})");
    CHECK_FAILS(DataError, "d.db/Visits has no column 'store'; its columns are 'person', 'shop'",
                tables.load());
    tables.patch(R"({"edges": {"visits": {"table": "v; DROP TABLE v"}}})");
    CHECK_FAILS(DataError, "its tables are the \"people, v, visits", tables.load());
    tables.patch(R"({"edges": {"visits": {"table": null}}})");
    CHECK_FAILS(DataError, "d.db is a database; say which", tables.load());
    tables.patch(R"({"edges": {"visits": {"file": "visits.csv", "table": "v"}}})");
    CHECK_FAILS(DataError, "not a database", load_from(folder, tables));
}
#endif

}  // namespace
}  // namespace testing
