// McKay's graph6 format: an undirected graph on each line. Every character is 63 plus six bits. The
// number of vertices comes first, and then the upper triangle of the adjacency matrix, by columns.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/formats/detail/tokenizer.hpp"
#include "hgnn/formats/detail/utf8.hpp"
#include "hgnn/formats/file.hpp"
#include "hgnn/graph/make_graph_set.hpp"

namespace hgnn {
namespace detail {

inline EdgeList decode_graph6(std::string_view code, const Tokenizer& lines) {
    if (code.find_first_of(":;&") == 0 || code.starts_with(">>")) {
        lines.fail("this is sparse6, digraph6 or another format, not graph6: ", excerpt(code));
    }
    const auto* stray = std::ranges::find_if(code, [](char c) { return c < '?' || c > '~'; });
    if (stray != code.end()) {
        lines.fail("character ", stray - code.begin() + 1, " of ", excerpt(code),
                   " is not graph6, which has only ? to ~");
    }
    // One digit; or ~ and three; or ~~ and six.
    const std::size_t marks = code.starts_with("~~") ? 2 : (code.starts_with('~') ? 1 : 0);
    const std::size_t start = marks == 0 ? 1 : 4 * marks;
    if (code.size() < start) {
        lines.fail("the line ends within the number of vertices");
    }
    EdgeList graph;
    for (const char digit : code.substr(marks, start - marks)) {
        graph.vertices = graph.vertices * 64 + (digit - '?');
    }
    const std::string_view data = code.substr(start);
    if (graph.vertices > Index{1} << 20U) {
        lines.fail("the line is too short for ", graph.vertices, " vertices");
    }
    const Index bits = graph.vertices * (graph.vertices - 1) / 2;
    if (std::ssize(data) != divide_up(bits, 6)) {
        lines.fail("a graph of ", graph.vertices, " vertices has ", start + divide_up(bits, 6),
                   " characters, but the line has ", code.size());
    }
    const auto is_set = [&](Index bit) {
        return ((data[bit / 6] - '?') >> (5 - bit % 6) & 1) != 0;
    };
    Index bit = 0;
    for (Vertex column = 1; column < graph.vertices; ++column) {
        for (Vertex row = 0; row < column; ++row) {
            if (is_set(bit++)) {
                graph.edges.emplace_back(row, column);
            }
        }
    }
    for (; bit % 6 != 0; ++bit) {
        if (is_set(bit)) {
            lines.fail("the last character has a bit set past the end of the matrix");
        }
    }
    return graph;
}

}  // namespace detail

/// The graphs of graph6 text. Blank lines and ">>graph6<<" headers are passed over. Throws a
/// DataError with `name` and the line.
inline GraphSet parse_graph6(std::string text, const std::string& name = "graph6") {
    constexpr std::string_view header = ">>graph6<<";
    text = detail::utf8_text(std::move(text), name);
    detail::Tokenizer lines(text, name, "", detail::Quoting::none);
    std::vector<EdgeList> graphs;
    while (lines.next()) {
        std::string_view code = lines.cells()[0];
        code.remove_prefix(code.starts_with(header) ? header.size() : 0);
        if (!code.empty()) {
            graphs.push_back(detail::decode_graph6(code, lines));
        }
    }
    detail::require<DataError>(!graphs.empty(), name, ":1: there is no graph");
    return make_graph_set(graphs);
}

inline GraphSet read_graph6(const std::filesystem::path& file) {
    return parse_graph6(detail::read_file(file), file.string());
}

}  // namespace hgnn
