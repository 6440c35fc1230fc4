// Graphs in the text format of the DIMACS challenges: "c" starts a comment, "p edge N M" (or
// "p col") gives the sizes, and "e U V" is an edge between vertices that are counted from 1.
#pragma once

#include <filesystem>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/formats/detail/tokenizer.hpp"
#include "hgnn/formats/detail/utf8.hpp"
#include "hgnn/formats/file.hpp"
#include "hgnn/graph/make_graph_set.hpp"

namespace hgnn {

/// Weights of vertices ("n") and of edges are passed over. So are the lines that tell how the graph
/// was generated, which add no edge: its space ("d"), coordinates ("v") and parameters ("x").
/// `notes` is told if the file may be incomplete. Throws a DataError with the line.
inline EdgeList parse_dimacs(std::string text, const std::string& name,
                             std::vector<std::string>& notes) {
    text = detail::utf8_text(std::move(text), name);
    detail::Tokenizer lines(text, name, "", detail::Quoting::none);
    EdgeList graph;
    Index declared = -1;
    while (lines.next()) {
        std::istringstream words{std::string(lines.cells()[0])};
        const auto word = [&] {
            std::string next;
            words >> next;
            return next;
        };
        const auto number = [&](Index least, Index most) {
            const std::string digits = word();
            const Index value = detail::parse<Index>(digits).value_or(-1);
            if (value < least || value > most) {
                lines.fail("expected a number from ", least, " to ", most, ", got ",
                           detail::excerpt(digits));
            }
            return static_cast<Vertex>(value);
        };
        const std::string kind = word();
        if (kind == "p" && declared < 0) {
            word();
            graph.vertices = number(1, 100'000'000);
            declared = number(0, 2'000'000'000);
        } else if (kind == "e" && declared >= 0) {
            const Vertex from = number(1, graph.vertices) - 1;
            graph.edges.emplace_back(from, number(1, graph.vertices) - 1);
        } else if (!kind.starts_with('c') && kind != "n" && kind != "d" && kind != "v" &&
                   kind != "x") {
            lines.fail("expected one line 'p edge N M' and then lines 'e U V', got ",
                       detail::excerpt(lines.cells()[0]));
        }
    }
    detail::require<DataError>(declared >= 0, name, ": there is no line 'p edge N M'");
    // Some files count each edge from both ends.
    const Index listed = std::ssize(graph.edges);
    detail::require<DataError>(listed >= declared || 2 * listed == declared, name, ": it has ",
                               listed, " of its ", declared, " edges, so it was cut short");
    if (listed < declared) {
        notes.push_back(detail::concat(name, ": it has ", listed, " of its ", declared,
                                       " edges, exactly half; either its 'p' line counts each edge "
                                       "from both ends, or it was cut short"));
    }
    return graph;
}

/// Reads a file as parse_dimacs reads text.
inline EdgeList read_dimacs(const std::filesystem::path& file, std::vector<std::string>& notes) {
    return parse_dimacs(detail::read_file(file), file.string(), notes);
}

}  // namespace hgnn
