#include "hgnn/data/tu.hpp"
#include "hgnn/formats/dimacs.hpp"
#include "hgnn/formats/graph6.hpp"
#include "hgnn/formats/libsvm.hpp"
#include "hgnn/formats/parameter_file.hpp"
#include "hgnn/nn/linear.hpp"
#include "hgnn/wl/graph_hash.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/graph_sets.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEST_CASE("graph6 is read with headers, blank lines and any line ending") {
    const EdgeList five{5, {{0, 2}, {0, 4}, {1, 3}, {3, 4}}};
    CHECK(parse_graph6("\xEF\xBB\xBF>>graph6<<DQc \r\n\r\n?\n@\r>>graph6<<\nA_") ==
          make_graph_set({five, {0}, {1}, {2, {{0, 1}}}}));
    // 63 vertices take the long form of the size, and 1,953 bits.
    const std::string last_edge = std::string(325, '?') + "G";
    CHECK(parse_graph6("~??~" + last_edge) == make_graph_set({{63, {{61, 62}}}}));
    CHECK(parse_graph6("~~?????~" + last_edge) == make_graph_set({{63, {{61, 62}}}}));
}

TEST_CASE("malformed graph6 is refused with the file and the line") {
    const auto [line, cause] = GENERATE(table<std::string, std::string>({
        {"DQ", "has 3 characters, but the line has 2"},
        {"DQcc", "but the line has 4"},
        {"DQd", "past the end of the matrix"},
        {"D c", "character 2 of 'D c'"},
        {"~?", "within the number of vertices"},
        {"~~~~~~~~", "too short for 68719476735 vertices"},
        {":Fa@x^", "sparse6"},
        {"&DI?AO?", "digraph6"},
    }));
    const std::string message =
        message_of<DataError>([text = "A_\n\n" + line] { parse_graph6(text, "f.g6"); });
    CHECK_THAT(message, has("f.g6:3: ") && has(cause));
    CHECK_FAILS(DataError, "f.g6:1: there is no graph", parse_graph6("\n", "f.g6"));
}

TEST_CASE("DIMACS lines on geometry and parameters add nothing to the graph") {
    std::vector<std::string> notes;
    const EdgeList graph = parse_dimacs(
        "p edge 3 2\nd 2 L2\nv 0 0\nv 1 2\nv 2.5 -1\nx MAXLENGTH 3.4\ne 1 2\ne 3 2\n", "g", notes);
    CHECK(graph.vertices == 3);
    CHECK(graph.edges == std::vector<std::pair<Vertex, Vertex>>{{0, 1}, {2, 1}});
    CHECK(notes.empty());
    CHECK_FAILS(DataError, "cut short", parse_dimacs("p edge 2 1\nd 1 L1\nv 0\nv 1\n", "g", notes));
    CHECK_FAILS(DataError, ":2: expected one line 'p",
                parse_dimacs("p edge 2 1\na 1 2\n", "g", notes));
}

TEST_CASE("a DIMACS file with exactly half of its edges is read with a note") {
    const TemporaryFolder folder;
    std::vector<std::string> notes;
    CHECK(read_dimacs(folder.write("none.col", "p edge 3 0\n"), notes).edges.empty());
    CHECK(read_dimacs(folder.write("half.col", "p edge 3 4\ne 1 2\ne 2 3\n"), notes).edges.size() ==
          2);
    REQUIRE(notes.size() == 1);
    CHECK_THAT(notes[0], has("half.col: it has 2 of its 4 edges, exactly half"));
    CHECK_FAILS(DataError, "2 of its 5 edges, so it was cut short",
                parse_dimacs("p edge 3 5\ne 1 2\ne 2 3\n", "g", notes));
}

/// An edge, and a path whose vertices are listed around it.
struct TuFolder : TemporaryFolder {
    TuFolder() {
        write("T_graph_indicator.txt", "2\n1\n1\n2\n2\n");
        write("T_A.txt", "2, 3\r\n3, 2\r\n1, 4\r\n4, 1\r\n4, 5\r\n4, 5\r\n");
        write("T_edge_labels.txt", "0\n0\n0\n0\n7\n7\n");
        write("T_graph_labels.txt", "+1\n-1");
        write("T_node_labels.txt", "5\n6\n6.0\n5\n-2\n\n");
        write("T_node_attributes.txt", "1,1\n2,2\n3,3\n4,4\n5,.5e1\n");
    }
};

TEST_CASE("a TU folder is read, with notes on what was mended") {
    const TuFolder folder;
    const GraphDataset data = read_tu(folder.path(), {.attributes = true});
    CHECK(data.graphs ==
          make_graph_set({{2, {{0, 1}}, {6, 6}}, {3, {{0, 1}, {1, 2}}, {5, 5, -2}}}));
    CHECK(data.classes == std::vector{1, 0});
    CHECK(data.class_names == std::vector<std::string>{"-1", "1"});
    CHECK(distance(data.attributes.col(1), Matrix<double>{{2}, {3}, {1}, {4}, {5}}) == 0);
    CHECK_THAT(detail::join(data.notes),
               has("1 repeated edges") && has("1 edges are listed in one direction"));

    const auto relations =
        read_tu(folder.path(), {.edge_labels = true, .directed = true}).graphs.relations();
    REQUIRE(relations.size() == 16);
    CHECK(relations[14] == GraphSet::Edges(5, 5, {{3, 4}}));

    folder.write("T_node_labels.txt", "1,0\n0,1\n0,1\n1,0\n0,0\n");
    CHECK(numbered(read_tu(folder.path()).graphs.labels()) == std::vector{0, 0, 1, 1, 2});
}

TEST_CASE("a TU graph's hash depends on its labels, and not on the rest of its folder") {
    const TuFolder folder;
    const auto hash = [&](const char* edge_labels, const char* vertex_labels) {
        folder.write("T_edge_labels.txt", edge_labels);
        folder.write("T_node_labels.txt", vertex_labels);
        return graph_hashes(read_tu(folder.path(), {.edge_labels = true}).graphs)[0];
    };
    const char* vertex_labels = "0,0\n4,4\n4,4\n0,0\n0,0\n";
    const auto expected = hash("1\n1\n0\n0\n0\n0\n", vertex_labels);
    CHECK(hash("1\n1\n5\n5\n5\n5\n", "9,9\n4,4\n4,4\n9,9\n9,9\n") == expected);
    CHECK(hash("2\n2\n0\n0\n0\n0\n", vertex_labels) != expected);
    CHECK(hash("1\n1\n0\n0\n0\n0\n", "0,0\n4,5\n4,5\n0,0\n0,0\n") != expected);
}

TEST_CASE("TU graphs keep their numbers where some have no vertex") {
    const TuFolder folder;
    const GraphDataset whole = read_tu(folder.path());
    CHECK(whole.numbers.empty());
    CHECK(whole.number(1) == 2);
    folder.write("T_graph_indicator.txt", "4\n2\n2\n4\n4\n");
    // A line for each graph, one for each number, and one for a last graph without vertices too.
    const auto [classes, spare] = GENERATE(
        table<std::string, int>({{"1\n-1\n", 0}, {"7\n1\n8\n-1\n", 2}, {"7\n1\n8\n-1\n9\n", 3}}));
    folder.write("T_graph_labels.txt", classes);
    const GraphDataset data = read_tu(folder.path());
    CHECK(data.graphs == whole.graphs);
    CHECK(data.numbers == std::vector<std::int64_t>{2, 4});
    CHECK(data.number(1) == 4);
    CHECK(data.classes == std::vector{1, 0});
    CHECK(data.class_names == std::vector<std::string>{"-1", "1"});
    CHECK_THAT(data.notes.at(0), has("without a vertex, left out: 2 (the first is 1)"));
    CHECK(data.notes.at(1).ends_with(detail::concat("left out: ", spare)) == (spare > 0));

    folder.write("T_graph_labels.txt", "1\n1\n1\n");
    CHECK_FAILS(DataError, "3 lines for 2 graphs with numbers up to 4", read_tu(folder.path()));
    folder.write("T_graph_indicator.txt",
                 "9007199254740993\n1\n1\n9007199254740993\n9007199254740993\n");
    CHECK(read_tu(folder.path(), {.classes = false}).numbers ==
          std::vector<std::int64_t>{1, 9007199254740993});
    folder.write("T_A.txt", "1, 2\n");
    CHECK_FAILS(DataError, "joins two graphs, 9007199254740993 and 1",
                read_tu(folder.path(), {.classes = false}));
}

TEST_CASE("TU labels may be ragged or large") {
    const TuFolder folder;
    const auto labels = [&](const char* text) {
        folder.write("T_node_labels.txt", text);
        return read_tu(folder.path()).graphs.labels();  // of lines 2, 3, 1, 4 and 5
    };
    CHECK(numbered(labels("0,0\n0\n0,0,0\n0, 0,\n0\n")) == std::vector{0, 1, 2, 2, 0});
    CHECK(labels("9007199254740992\n+9007199254740993\n-9223372036854775808\n"
                 "9007199254740993.0\n0.90071992547409950e+16\n") ==
          std::vector<GraphSet::Label>{9007199254740993, std::numeric_limits<std::int64_t>::min(),
                                       9007199254740992, 9007199254740993, 9007199254740995});
    CHECK(numbered(labels("-1\n18446744073709551615\n18446744073709551614\n1e20\n"
                          "100000000000000000000\n")) == std::vector{0, 1, 2, 3, 3});

    folder.write("T_graph_labels.txt", "9007199254740993\n9007199254740992\n");
    const GraphDataset data = read_tu(folder.path());
    CHECK(data.classes == std::vector{1, 0});
    CHECK(data.class_names == std::vector<std::string>{"9007199254740992", "9007199254740993"});
}

TEST_CASE("TU edge labels outside 0 to 255 are numbered by value") {
    const TuFolder folder;
    const auto read = [&](const std::string& labels) {
        folder.write("T_edge_labels.txt", labels);
        return read_tu(folder.path(), {.edge_labels = true});
    };
    const GraphDataset small = read("2\n2\n0\n0\n1\n1\n");
    CHECK(small.edge_label_values.empty());
    const GraphDataset large = read("9007199254740993\n9007199254740993\n-1\n-1\n256\n256\n");
    CHECK(large.graphs == small.graphs);
    CHECK(large.edge_label_values == std::vector<GraphSet::Label>{-1, 256, 9007199254740993});

    std::string edges;
    std::string labels;
    for (int label = 1; label <= 256; ++label) {
        edges += "2, 3\n";
        labels += detail::concat(label, '\n');
    }
    folder.write("T_A.txt", edges);
    CHECK(read(labels).graphs.relations().size() == 256);
    folder.write("T_A.txt", edges + "2, 3\n");
    CHECK_FAILS(DataError, "T_edge_labels.txt: there are 257 different labels",
                read(labels + "0\n"));
}

TEST_CASE("a strict reading of a TU folder refuses what another notes") {
    const auto [part, text] = GENERATE(table<std::string, std::string>({
        {"A", "2, 3\n3, 2\n2, 3\n"},
        {"A", "2, 3\n"},
        {"graph_indicator", "3\n1\n1\n3\n3\n"},
    }));
    const TuFolder folder;
    folder.write("T_A.txt", "2, 3\n3, 2\n");
    CHECK(read_tu(folder.path(), {.strict = true}).notes.empty());
    folder.write("T_" + part + ".txt", text);
    const auto notes = read_tu(folder.path()).notes;
    REQUIRE(notes.size() == 1);
    CHECK(message_of<DataError>([&] { read_tu(folder.path(), {.strict = true}); }) ==
          notes[0] + "; `strict` refuses that");
}

TEST_CASE("a malformed TU folder is refused with the file and the line") {
    const auto [part, text, cause] = GENERATE(table<std::string, std::string, std::string>({
        {"A", "2, 3\n2, 6\n", "2: vertex 6 is out of range"},
        {"A", "0, 1\n", "1: vertex 0 is out of range"},
        {"A", "2, 3\n\n1, 2\n", "3: the edge joins two graphs, 2 and 1"},
        {"A", "2, 3\n2\n", "2: the row has 1 cell"},
        {"A", "2, 3\n2, 3, 1\n", "2: the count of numbers is 3, expected 2"},
        {"A", "2, 3, 1\n", "1: the count of numbers is 3, expected 2"},
        {"A", "from, to\n", "1: 'from' is not a number"},
        {"graph_indicator", "", "1: there is no vertex"},
        {"graph_indicator", "1\n0\n0\n1\n1\n", "2: graph 0 is out of range"},
        {"graph_labels", "1\n9223372036854775808\n",
         "2: '9223372036854775808' is not an integer from"},
        {"node_labels", "1\n2\n9007199254740993.5\n4\n5\n",
         "3: '9007199254740993.5' is not an integer"},
        {"node_attributes", "1,2\n3\n", "2: the count of numbers is 1, expected 2"},
        {"graph_indicator", "1\n1.5\n", "2: 1.5 is not an integer"},
        {"graph_labels", "1\n1\n1\n", "3: the file has 3 lines for 2 graphs"},
        {"node_labels", "1\n2\n", "2: the file has 2 lines for 5 vertices"},
        {"node_attributes", "1\nnan\n", "2: 'nan' is not a number"},
        {"edge_labels", "1\n", "1: the file has 1 lines for 6 edges"},
        {"edge_labels", "1\n1\n0.5\n1\n1\n1\n", "3: 0.5 is not an integer"},
    }));
    const TuFolder folder;
    folder.write("T_" + part + ".txt", text);
    const std::string expected = "T_" + part + ".txt:" + cause;
    const TuOptions options{.edge_labels = part == "edge_labels", .attributes = true};
    CHECK_FAILS(DataError, expected, read_tu(folder.path(), options));
    CHECK_FAILS(FileError, "NAME_A.txt", read_tu(TemporaryFolder().path()));
}

TEST_CASE("features and kernels are written for LIBSVM") {
    const TemporaryFolder folder;
    write_libsvm(folder / "f", {2, 3, {{0, 0, 2}, {0, 2, 0.5}}}, std::vector{1, 0});
    CHECK(detail::read_file(folder / "f") == "1 1:2 3:0.5\n0\n");
    write_libsvm_kernel(folder / "k", Matrix<double>{{4, 0}, {0, 1}});
    CHECK(detail::read_file(folder / "k") == "0 0:1 1:4 2:0\n0 0:2 1:0 2:1\n");
}

TEST_CASE("parameters are saved and loaded whole, or not at all") {
    const TemporaryFolder folder;
    Random random(1);
    const Linear<float> saved("dense", 3, 2, random);
    save_parameters(folder / "w", saved);
    Linear<float> loaded("dense", 3, 2, random);
    load_parameters(folder / "w", loaded);
    CHECK(same_bits(parameters(loaded)[0]->value, parameters(saved)[0]->value));
    Linear<float> wider("dense", 4, 2, random);
    CHECK_FAILS(DataError, "is 3 x 2, expected 4 x 2", load_parameters(folder / "w", wider));
}

}  // namespace
}  // namespace testing
