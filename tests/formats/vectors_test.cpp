#include "hgnn/formats/vectors.hpp"

#include "hgnn/data/embedding_cache.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"
#include "support/files.hpp"

namespace testing {
namespace {

using namespace hgnn;

std::string npy_bytes(const std::string& header, std::string_view data) {
    return detail::concat(detail::npy_magic, '\1', '\0', static_cast<char>(header.size()), '\0',
                          header, data);
}

TEST_CASE("matrices go to .npy files and back") {
    const TemporaryFolder folder;
    Random random(1);
    const auto matrix = random_matrix<float>(5, 3, random);
    write_npy(folder / "m.npy", matrix);
    CHECK(same_bits(read_npy<float>(folder / "m.npy"), matrix));
    CHECK(detail::read_file(folder / "m.npy")
              .substr(10)
              .starts_with("{'descr': '<f4', 'fortran_order': False, 'shape': (5, 3), }"));
    CHECK(std::filesystem::file_size(folder / "m.npy") == 128 + 60);
}

TEST_CASE("other .npy layouts are converted, or refused by name") {
    const auto parse = [](const std::string& type, const std::string& order,
                          const std::string& shape) {
        const std::string header =
            "{'descr': '" + type + "', 'fortran_order': " + order + ", 'shape': " + shape + ", }";
        return detail::parse_npy<double>(npy_bytes(header, "\1\2\3\4\5\6"), "m.npy");
    };
    CHECK(distance(parse("|u1", "True", "(2, 3)"), Matrix<double>{{1, 3, 5}, {2, 4, 6}}) == 0);
    CHECK(distance(parse("<i2", "False", "(3,)"), Matrix<double>{{513}, {1027}, {1541}}) == 0);
    CHECK_FAILS(DataError, "truncated", parse("<f4", "False", "(2000000000, 2000000000)"));
    CHECK_FAILS(DataError, "3 dimensions", parse("|u1", "False", "(1, 2, 3)"));
    CHECK_FAILS(DataError, "type '|O'", parse("|O", "False", "(6,)"));
    CHECK_FAILS(DataError, "m.npy: not a .npy file",
                detail::parse_npy<float>("id,value\n1,2\n3,4\n", "m.npy"));
}

TEST_CASE(".npy headers are read as other writers spell them") {
    const auto parse = [](const std::string& type, const std::string& shape,
                          std::string_view data) {
        const std::string header =
            "{'descr': " + type + ", 'fortran_order': False, 'shape': " + shape + ", }";
        return detail::parse_npy<double>(npy_bytes(header, data), "m.npy");
    };
    CHECK(parse("'|u1'", "(2L, 3L)", "\1\2\3\4\5\6") == Matrix<double>{{1, 2, 3}, {4, 5, 6}});
    CHECK(parse("'|u1'", "(2L,)", "\1\2") == Matrix<double>{{1}, {2}});
    for (const std::string order : {"<", ">", "=", "|", ""}) {
        CAPTURE(order);
        CHECK(parse("'" + order + "u1'", "(1, 2)", "\1\xFF") == Matrix<double>{{1, 255}});
        CHECK(parse("'" + order + "i1'", "(1, 2)", "\1\xFF") == Matrix<double>{{1, -1}});
        CHECK(parse("'" + order + "b1'", "(1, 2)", {"\1\0", 2}) == Matrix<double>{{1, 0}});
        const std::string_view floats(
            order == ">" ? "\x3F\xC0\0\0\xC0\0\0\0" : "\0\0\xC0\x3F\0\0\0\xC0", 8);
        CHECK(parse("'" + order + "f4'", "(1, 2)", floats) == Matrix<double>{{1.5, -2}});
    }
    CHECK(detail::parse_npy<double>(
              npy_bytes(R"({"descr": "<u1", "fortran_order": True, "shape": (2, 2)})", "\1\2\3\4"),
              "m.npy") == Matrix<double>{{1, 3}, {2, 4}});
    CHECK_FAILS(DataError, "shape has 'L'", parse("'<u1'", "(L, 2)", "\1\2"));
    CHECK_FAILS(DataError, "shape has '-2'", parse("'<u1'", "(1, -2)", "\1\2"));
    CHECK_FAILS(DataError, "truncated", parse("'>i2'", "(2,)", "\1\2\3"));
    CHECK_FAILS(DataError, "type '<c8'", parse("'<c8'", "(1,)", "12345678"));
    CHECK_FAILS(DataError, "holds records", parse("[('f2', '<i2')]", "(1,)", "\1\2"));
}

TEST_CASE("ids.csv has each id as it is") {
    const auto [id, cell] = GENERATE(table<std::string, std::string>({
        {"@name", "@name"},
        {"-x", "-x"},
        {"=1+1", "=1+1"},
        {"'=1+1", "'=1+1"},
        {"007", "007"},
        {" a", "\" a\""},
        {"a ", "\"a \""},
        {"+a,\"b\"", R"("+a,""b""")"},
        {"a\r\nb", "\"a\r\nb\""},
    }));
    GraphBuilder builder;
    builder.add_vertex_type("@user");
    const std::vector<TypedVertex> vertices = {{0, builder.add_vertex("@user", id)}};
    const TemporaryFolder folder;
    write_vectors(folder / "v.npy", builder.build(), vertices, Matrix<float>{{1, 2}});
    CHECK(detail::read_file(folder / "v.ids.csv") == "type,id\n@user," + cell + "\n");
}

TEST_CASE("vectors are saved under the vertices' ids") {
    GraphBuilder builder;
    builder.add_edge_type("likes", "user", "film");
    builder.add_edge("likes", "7", "The 39 Steps");
    builder.add_edge("likes", "7", "7");
    const HeteroGraph graph = builder.build();
    const TemporaryFolder folder;
    const auto saved = [&](const std::string& name, const std::vector<TypedVertex>& vertices,
                           const std::string& read) {
        write_vectors(folder / name, graph, vertices, Matrix<float>{{0.1F, 2}, {-3, 4}});
        return detail::read_file(folder / read);
    };
    CHECK(saved("v.txt", {{0, 0}, {1, 0}}, "v.txt") == "2 2\n7 0.1 2\nThe%2039%20Steps -3 4\n");
    CHECK(saved("v.txt", {{0, 0}, {1, 1}}, "v.txt") == "2 2\nuser:7 0.1 2\nfilm:7 -3 4\n");
    CHECK(saved("v.npy", {{0, 0}, {1, 0}}, "v.ids.csv") == "type,id\nuser,7\nfilm,The 39 Steps\n");
    CHECK_FAILS(FileError, "cannot write", saved("absent/v.txt", {{0, 0}, {1, 0}}, ""));
}

TEST_CASE("a write that fails leaves the old file and nothing else") {
    const TemporaryFolder folder;
    const auto file = folder.write("kept.txt", "old");
    CHECK_FAILS(Error, "halfway", detail::write_file(file, [](std::ostream& out) {
                    detail::require(!(out << "new"), "halfway");
                }));
    CHECK(detail::read_file(file) == "old");
    CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("the embedding cache is keyed by the graph and the options") {
    const TemporaryFolder folder;
    const HeteroGraph graph = awkward_graph();
    JustOptions options{.dimension = 4, .walks = 2, .length = 5};
    const auto computes = [&](const HeteroGraph& of, const std::filesystem::path& where) {
        const auto expected = just_embedding(of, options)["paper"];
        bool computed = false;
        JustOptions watched = options;
        watched.progress = [&](const Progress&) { return computed = true; };
        CHECK(same_bits(cached_just_embedding(of, watched, where)["paper"], expected));
        return computed;
    };
    CHECK(computes(graph, folder.path()));
    CHECK_FALSE(computes(graph, folder.path()));
    const std::string name = std::filesystem::directory_iterator(folder.path())->path().filename();
    std::filesystem::resize_file(folder / name, 140);
    CHECK(computes(graph, folder.path()));

    std::string bytes = detail::read_file(folder / name);
    bytes[bytes.size() - 20] ^= 1;  // the last digit of a number
    folder.write(name, bytes);
    CHECK(computes(graph, folder.path()));
    CHECK(computes(graph, folder.write("a file", "") / "no folder"));

    GraphBuilder builder(graph);
    builder.add_edge("cites", "p5", "p0");
    CHECK(computes(builder.build(), folder.path()));
    for (Index* option : {&options.dimension, &options.walks, &options.length, &options.window,
                          &options.memory, &options.negatives, &options.epochs}) {
        ++*option;
        CHECK(computes(graph, folder.path()));
    }
    options.alpha = 0.25;
    CHECK(computes(graph, folder.path()));
    options.seed = 1;
    CHECK(computes(graph, folder.path()));
}

}  // namespace
}  // namespace testing
