#include "support/catch.hpp"
#include "support/examples.hpp"
#include "support/files.hpp"
#include "support/memory_data.hpp"

namespace testing {
namespace {

using namespace hgnn;

using Texts = std::vector<std::string>;

TEST_CASE("an edge table reads the same however it was exported") {
    const char* numbered = R"("header": false, "from": {"column": 1}, "to": {"column": 2})";
    const auto [text, keys] = GENERATE_COPY(table<std::string, std::string>({
        {"# Visits, \"all\n# Edges: 5\n# From\tTo\n1\t101\n2\t102\n3\t101\n# "
         "half\n4\t102\n4\t103\n",
         numbered},
        {"%%Matrix\n%\n1 101\n2 102\n3 101\n4 102\n4 103\n", numbered},
        {"#From\tTo\n1\t101\n2\t102\n3\t101\n4\t102\n4\t103\n", numbered},
        {"# person,shop\n1,101\n2,102\n3,101\n4,102\n4,103\n# made on May 1, 2020\n", ""},
        {"// person,shop,old\nperson,shop\n1,101\n2,102\n//9,9\n3,101\n4,102\n4,103\n",
         R"("comment": "//")"},
        {"1::101\n2::102\n3::101\n4::102\n4::103",
         numbered + std::string(R"(, "separator": "::")")},
        {"person | x | shop\n1 |  | 101\n2 | a|b | 102\n3 | \"a | b\" | 101\n4 |  | 102\n4 |  | "
         "103\n",
         R"("separator": " | ")"},
        {"x,person,shop\n"
         R"("a \"b\", c\\",1,101)"
         "\n,2,102\n,3,101\n,4,102\n,4,103",
         R"("escapes": true)"},
        {"x,person,x,shop\n,1,,101\n,2,,102\n,3,,101\n,4,,102\n,4,,103\n", ""},
        {"person,shop\n1.0,101\n2.0,102\n3.0,101\n4.0,102\n4.00,103.0\n,101\n", ""},
        {"person,is,shop\n1,visits,101\n2,visits,102\n3,visits,101\n4,visits,102\n4,visits,103\n",
         R"("relation": "is")"},
        {"person,t,shop\n1,shop,101\n2,shop,102\n3,shop,101\n4,shop,102\n4,shop,103\n",
         R"("to": {"type": {"column": "t"}})"},
    }));
    INFO(text);
    check_same_visits(Visits()
                          .write("visits.csv", text)
                          .patch(R"({"edges": {"visits": {)" + keys + "}}}")
                          .load());
}

TEST_CASE("an id that starts with a comment mark is an id") {
    Visits tables;
    tables.patch(R"({"vertices": null, "labels": null})");
    tables.write("visits.csv", "person,shop\n#1,a\nann,b\n# 1 fan,c\n%x,d\n");
    CHECK(named_edges(tables.load().graph) ==
          Texts{"visits #1 a", "visits ann b", "visits # 1 fan c", "visits %x d"});
    tables.patch(
        R"({"edges": {"visits": {"header": false, "from": {"column": 1}, "to": {"column": 2}}}})");
    tables.write("visits.csv", "# tags\n#cats,1\n#dogs,2\n");
    CHECK(named_edges(tables.load().graph) == Texts{"visits #cats 1", "visits #dogs 2"});
    CHECK_THAT(tables.notes(), has("visits.csv:1: this line and any like it are skipped"));
    tables.write("visits.csv", "# a,1\n7,2\n").patch(R"({"comment": false})");
    CHECK(named_edges(tables.load().graph) == Texts{"visits # a 1", "visits 7 2"});
}

TEST_CASE("several numbers of a vertex read the same however they were exported") {
    const auto [cells, features] = GENERATE(table<Texts, std::string>({
        {{"[0.5, 7]", "[1.5, 3]", "[-2, 4]", "[0, 0]"}, R"("v")"},
        {{"[ 0.5  7. ]", "[1.5\n 3.]", "[-2.  4.]", "[0. 0.]"}, R"("v")"},
        {{"0.5 7", "1.5 3", "-2 4", "0 0"}, R"("v")"},
        {{"{0.5,7}", "(1.5, 3)", "[[-2,4]]", "[np.float64(0.0), 0e0]"}, R"("v")"},
        {{"0.5,7", "1.5,3", "-2,4", "0,0"}, R"({"column": "v", "type": "vector"})"},
        {{"", "", "", ""}, R"({"from": "A", "to": "b"})"},
    }));
    INFO(cells[0]);
    Visits tables;
    tables.write("people.csv", detail::concat("person,a,b,group,v\n1,0.5,7,x,\"", cells[0],
                                              "\"\n2,1.5,3,y,\"", cells[1], "\"\n3,-2,4,x,\"",
                                              cells[2], "\"\n4,0,0,y,\"", cells[3], "\"\n"));
    check_same_visits(
        tables.patch(R"({"vertices": {"person": {"features": [)" + features + "]}}}").load());
}

TEST_CASE("a vector may be missing, but not of another length, and a grouped number is none") {
    Visits tables;
    tables.patch(R"({"vertices": {"person": {"features": ["v"]}}})");
    tables.write("people.csv", "person,v,group\n1,[1 2],x\n2,[3 nan],y\n3,,x\n4,[],y\n");
    CHECK(tables.load().features["person"] ==
          Matrix<float>{{-1, 0, 0}, {1, 0, 0}, {0, 0, 1}, {0, 0, 1}});
    tables.write("people.csv", "person,v,group\n1,[1 2],x\n2,[3 4 5],y\n");
    CHECK_FAILS(DataError, "people.csv:3: '[3 4 5]' in the column 'v' is not a list of 2 numbers",
                tables.load());
    for (const std::string number : {"1,200", "1,5", "1 200,50", "1.200,5", "12,34,567"}) {
        tables.write("people.csv", "person,v,group\n1,\"" + number + "\",x\n");
        CHECK_FAILS(DataError, "is not a plain number", tables.load());
    }
}

TEST_CASE("a range runs forwards, and never takes in the labels") {
    const auto [range, cause] = GENERATE(table<std::string, std::string>({
        {R"({"from": "b", "to": "a"})", "'b' comes after 'a'"},
        {R"({"from": "a", "to": "group"})", "would show the model its answers"},
        {R"({"from": "a", "to": "b"}, "b")", "'b' is among the features twice"},
        {R"({"from": "a"})", "the key \"to\" is missing"},
    }));
    CHECK_FAILS(
        DataError, cause,
        Visits().patch(R"({"vertices": {"person": {"features": [)" + range + "]}}}").load());
}

TEST_CASE("the labels are no part of an edge") {
    const std::string keys = GENERATE(R"("relation": "group")", R"("weight": "group")",
                                      R"("to": {"type": {"column": "group"}})",
                                      R"("to": {"column": null, "key": ["a", "group"]})");
    CHECK_FAILS(
        DataError, "would show the model its answers",
        Visits().patch(R"({"edges": {"visits": {"file": "peo*.csv", )" + keys + "}}}").load());
}

TEST_CASE("a key of several columns is one id, and no two keys are the same one") {
    Visits tables;
    tables.patch(R"({"edges": {"visits": {"to": {"column": null, "key": ["town", "n"]}}},
                     "vertices": {"shop": {"file": "shops.csv", "key": ["t", "n"], "features": ["size"]}}})");
    tables.write("shops.csv", "n,t,size\n1,a,1\n11,b,2\nc,a|b,3\nb|c,a,4\n");
    tables.write("visits.csv", "person,town,n\n1,a,1.0\n2,b,11\n3,a|b,c\n4,a,b|c\n4,a,\n");
    CHECK(named_edges(tables.load().graph) ==
          Texts{"visits 1 a|1", "visits 2 b|11", R"(visits 3 a\|b|c)", R"(visits 4 a|b\|c)"});
    CHECK(tables.load().graph.vertex_count("shop") == 4);
}

TEST_CASE("a split may be a mask for each part") {
    Visits tables;
    tables.patch(
        R"({"split": {"file": "masks.csv", "id": "id", "train": "a", "validation": "b", "test": "c"}})");
    tables.write("masks.csv", "id,a,b,c\n1,True,False,False\n2,0,0,1\n3,0.0,1.0,0.0\n4,1,,\n");
    CHECK(tables.load(true).split == Split{{0, 3}, {2}, {1}});
    tables.write("masks.csv", "id,a,b,c\n1,1,0,1\n");
    CHECK_FAILS(DataError, "masks.csv:2: both 'a' and 'c' are true", tables.load());
}

TEST_CASE("one table of vertices and one of edges hold every type") {
    Visits tables;
    tables.manifest = detail::Json::parse(R"({
        "vertices": {"node": {"file": "nodes.csv", "id": "id", "type": {"column": "kind"}, "features": ["mass", "age"]}},
        "edges": {"all": {"file": "links.csv", "relation": "how", "from": {"type": "node", "column": "a"},
                          "to": {"type": "node", "column": "b"}}},
        "labels": {"type": "drug", "file": "nodes.csv", "id": "id", "column": "class"}})");
    tables.write("nodes.csv",
                 "id,kind,mass,age,class\nd1,drug,1,,x\ng1,gene,,,q\nd2,drug,3,,y\np1,ill,,9,\n");
    tables.write("links.csv",
                 "a,how,b\nd1,treats,p1\nd1,up/down,g1\np1,up/down,g1\nd2,treats,p9\n");
    const auto data = tables.load();
    CHECK(data.graph.schema().vertex_types() == Texts{"drug", "gene", "ill"});
    CHECK(named_edges(data.graph) ==
          Texts{"treats d1 p1", "drug.up:down.gene d1 g1", "ill.up:down.gene p1 g1"});
    CHECK(data.features.widths() == std::vector<Index>{1, 0, 1});
    CHECK(data.features["drug"] == Matrix<float>{{-1}, {1}});
    CHECK(data.labels.class_names() == Texts{"x", "y"});
    CHECK_THAT(tables.notes(),
               has("ids that no node has, which give no edge: 1 (first at line 5)"));
    tables.write("links.csv", "a,how,b\nd1,a/b,p1\nd2,a:b,p1\n");
    CHECK_FAILS(DataError, "'a/b' and 'a:b' would both be named", tables.load());
    tables.write("links.csv", "a,how,b\nD1,t,p1\nD2,t,p1\nD3,t,p1\n");
    CHECK_FAILS(DataError, "none of its 3 node ids", tables.load());
    tables.write("links.csv", "a,how,b\nd1,s,p1\nD1,t,p1\nD2,t,p1\nD3,t,p1\n");
    CHECK_FAILS(DataError, "links.csv, 't': none of its 3 node ids", tables.load());
    tables.write("links.csv", "a,how,b\nD1,t,p1\n");
    tables.write("nodes.csv", "id,kind,mass,age,class\nD1,drug,1,,x\nD1,gene,,,\n");
    CHECK_FAILS(DataError, "links.csv:2: both a drug and a gene have the id 'D1'", tables.load());
}

TEST_CASE("a folder of triples has the edges of train.txt, and the entities of all three files") {
    MemoryFiles files{{"kg/train.txt", "a\t/r/1\tb\r\nb\tq\t1.0\r\n"},
                      {"kg/test.txt", "1\tnew\ta\n"}};
    const auto data = load_dataset("kg", {.files = &files});
    CHECK(named_edges(data.graph) == Texts{":r:1 a b", "q b 1.0"});
    CHECK(data.graph.vertex_count() == 4);
    CHECK(data.graph.schema().edge_type_count() == 3);
    files["kg/valid.txt"] = "a r b 2020\n";
    CHECK_FAILS(DataError, "valid.txt:1: the row has 4 cells",
                load_dataset("kg", {.files = &files}));
}

TEST_CASE("1.0 is the id 1, except among ids such as 1.5, and 007 is not 7") {
    Visits tables;
    tables.write("visits.csv", "person,shop\n1.0,007\n2,7\n3,7.0\n");
    CHECK(named_edges(tables.load().graph) == Texts{"visits 1 007", "visits 2 7", "visits 3 7"});
    CHECK_THAT(tables.notes(), has("visits.csv:2: person ids such as '1.0' are read as"));
    tables.write("visits.csv", "person,shop\n1.0,250.0\n2,250.00\n3,250\n4,250.1\n");
    CHECK(named_edges(tables.load().graph) ==
          Texts{"visits 1 250.0", "visits 2 250.00", "visits 3 250", "visits 4 250.1"});
}

TEST_CASE("a join that matches almost nothing is refused with an id from each side") {
    const auto [file, text, patch, cause] =
        GENERATE(table<std::string, std::string, std::string, std::string>({
            {"visits.csv", "person,shop\nP1,101\nP2,102\nP3,101\n", "{}",
             "visits.csv: none of its 3 person ids are among the 4 of people.csv. It has 'P1', and "
             "the other side has '1'"},
            {"visits.csv", "person,shop\nP1,101\nP2,102\nP3,101\n", R"({"vertices": null})",
             "It has '1', and the other side has 'P1'"},
            {"l.csv", "person,group\n01,x\n02,y\n03,x\n", R"({"labels": {"file": "l.csv"}})",
             "It has '01', and the other side has '1'"},
            {"s.csv", "id,in\na,train\nb,test\nc,test\n",
             R"({"split": {"file": "s.csv", "id": "id", "column": "in"}})",
             "It has 'a', and the other side has '1'"},
        }));
    Visits tables;
    tables.write(file, text).patch(patch);
    CHECK_FAILS(DataError, cause, tables.load());
    CHECK_NOTHROW(tables.patch(R"({"allow_unmatched": true})").load());
}

TEST_CASE("two edge tables must share some ids, and a sample of a table joins the whole") {
    std::string visits = "person,shop\n";
    std::string sells = "shop,item\n";
    for (int n = 1; n <= 200; ++n) {
        visits += detail::concat(n, ',', n, '\n');
        sells += detail::concat('S', n, ",i\n");
    }
    Visits tables;
    CHECK(tables.write("visits.csv", visits).load().graph.vertex_count("person") == 200);
    tables.write("sells.csv", sells).patch(R"({"edges": {"sells": {"file": "sells.csv",
        "from": {"type": "shop", "column": "shop"}, "to": {"type": "item", "column": "item"}}}})");
    CHECK_FAILS(DataError, "none of its 200 shop ids are among the 200 of sells.csv",
                tables.load());
    CHECK_NOTHROW(tables.patch(R"({"edges": {"sells": {"allow_unmatched": true}}})").load());
}

TEST_CASE("a class of one row among large ones is reported") {
    std::string people = "person,a,b,group\n0,0,0,x.\n";
    for (int n = 1; n < 30; ++n) {
        people += detail::concat(n, n % 2 == 0 ? ",0,0,x\n" : ",0,0,y\n");
    }
    CHECK_THAT(Visits().write("people.csv", people).notes(),
               has("only one row has the class 'x.'"));
}

TEST_CASE("strict reading refuses whatever is dropped, merged or guessed") {
    CHECK_NOTHROW(Visits().load(true));
    const auto [file, row, cause] = GENERATE(table<std::string, std::string, std::string>({
        {"visits.csv", "1,101", "merged"},
        {"visits.csv", "1,", "blank id"},
        {"visits.csv", "1.0,103", "whole numbers"},
        {"visits.csv", "9,101", "ids that only other tables have"},
        {"visits.csv", "1,NULL", "read as the id"},
        {"visits.csv", "# end", "comments"},
        {"people.csv", "5,,1,x", "missing values"},
        {"people.csv", "1,9,9,x", "the first stands"},
    }));
    Visits tables;
    std::get<std::string>(tables.files[file]) += row;
    CHECK_THAT(tables.notes(), has(cause));
    CHECK_FAILS(DataError, cause, tables.load(true));
}

#ifdef HGNN_WITH_ZLIB
TEST_CASE("FB15k-237 loads with its known counts", "[data]") {
    SKIP_WITHOUT_DATA();
    const auto graph = load_dataset((data_dir() / "kg/fb15k-237").string()).graph;
    CHECK(graph.vertex_count() == 14'541);
    CHECK(graph.schema().edge_type_count() == 237);
    CHECK(graph.edge_count() == 272'115);
}
#endif

}  // namespace
}  // namespace testing
