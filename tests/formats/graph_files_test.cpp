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
    CHECK_FAILS(DataError, "cut short", parse_dimacs("p edge 2 1\nd 1 L1\nv 0\nv 1\n"));
    CHECK_FAILS(DataError, ":2: expected one line 'p", parse_dimacs("p edge 2 1\na 1 2\n"));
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
        {"graph_indicator", "1\n1\n3\n3\n3\n", "3: there is a graph 3, but graph 2 has no vertex"},
        {"graph_indicator", "1\n1.5\n", "2: 1.5 is not an integer"},
        {"graph_labels", "1\n1\n1\n", "3: the file has 3 lines for 2 graphs"},
        {"node_labels", "1\n2\n", "2: the file has 2 lines for 5 vertices"},
        {"node_attributes", "1\nnan\n", "2: 'nan' is not a number"},
        {"edge_labels", "1\n", "1: the file has 1 lines for 6 edges"},
        {"edge_labels", "1\n1\n-1\n1\n1\n1\n", "3: an edge label must be from 0 to 255"},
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
