// Saves one vector per vertex for other tools.
#pragma once

#include <algorithm>
#include <filesystem>
#include <iomanip>
#include <ostream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/formats/csv_output.hpp"
#include "hgnn/formats/npy.hpp"
#include "hgnn/graph/hetero_graph.hpp"

namespace hgnn {
namespace detail {

/// A word ends at white space, so that and the escape character are percent-encoded.
inline std::string as_word(std::string_view text) {
    std::string word;
    for (const char c : text) {
        if (static_cast<unsigned char>(c) <= ' ' || c == '%') {
            word += concat('%', std::hex, std::uppercase, std::setw(2), std::setfill('0'), int{c});
        } else {
            word += c;
        }
    }
    return word;
}

inline bool ids_tell_apart(const HeteroGraph& graph, std::span<const TypedVertex> vertices) {
    IdTable seen;
    std::vector<Index> types;
    return std::ranges::all_of(vertices, [&](const TypedVertex& one) {
        const Vertex number = seen.add(graph.ids(one.type)[one.vertex]);
        types.resize(seen.size(), one.type);
        return types[number] == one.type;
    });
}

}  // namespace detail

/// Row n of `vectors` belongs to vertices[n]. A path that ends in ".npy" gets the matrix, and
/// beside it NAME.ids.csv with each row's type and id, exactly and in quotes where needed. Any
/// other path gets word2vec's text format, where a word is the id, or "type:id" if two types share
/// an id.
template <Real Scalar>
void write_vectors(const std::filesystem::path& path, const HeteroGraph& graph,
                   std::span<const TypedVertex> vertices, const Matrix<Scalar>& vectors) {
    detail::require_shape(vectors, std::ssize(vertices), vectors.cols(), "the matrix of vectors");
    const auto& types = graph.schema().vertex_types();
    if (detail::same_letters(path.extension().string(), ".npy")) {
        write_npy(path, vectors);
        detail::write_file(std::filesystem::path(path).replace_extension(".ids.csv"),
                           [&](std::ostream& out) {
                               out << "type,id\n";
                               for (const auto& [type, vertex] : vertices) {
                                   out << detail::exact_csv_cell(types[type]) << ','
                                       << detail::exact_csv_cell(graph.ids(type)[vertex]) << '\n';
                               }
                           });
        return;
    }
    const bool bare = detail::ids_tell_apart(graph, vertices);
    detail::write_file(path, [&](std::ostream& out) {
        out << vectors.rows() << ' ' << vectors.cols() << '\n';
        for (Index row = 0; const auto& [type, vertex] : vertices) {
            out << (bare ? "" : detail::as_word(types[type]) + ':')
                << detail::as_word(graph.ids(type)[vertex]);
            for (const Scalar value : vectors.row(row++)) {
                out << ' ' << detail::shortest(value);
            }
            out << '\n';
        }
    });
}

}  // namespace hgnn
