// The folders of the TUDataset collection (Morris et al., 2020). Vertices and graphs count from 1.
//
//     NAME_A.txt                 an edge on each line: two vertices
//     NAME_graph_indicator.txt   line v: the graph of vertex v
//     NAME_graph_labels.txt      line g: the class of graph g       (optional, like the rest)
//     NAME_node_labels.txt       line v: the label of vertex v
//     NAME_node_attributes.txt   line v: its numbers
//     NAME_edge_labels.txt       line e: the label of the edge on line e of NAME_A.txt
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/types.hpp"
#include "hgnn/graph/graph_batch.hpp"
#include "hgnn/graph/make_graph_set.hpp"

namespace hgnn {

struct TuOptions {
    /// Edges with the label l are edge type l if all labels are from 0 to 255. Otherwise the
    /// labels, at most 256, are numbered in ascending order. Published accuracies ignore them.
    bool edge_labels = false;
    bool directed = false;    ///< if not, an edge holds both ways however it is listed
    bool attributes = false;  ///< read the vertices' attributes, where there are any
    bool classes = true;      ///< read the graphs' classes, where there are any
    bool strict = false;      ///< throw a DataError in place of a note on dropped or guessed data
};

/// Whether `folder` has a file named NAME_A.txt.
bool is_tu_folder(const std::filesystem::path& folder);

/// Classes are numbered in ascending order. A graph number without a vertex is left out, and the
/// other graphs keep theirs in GraphDataset::numbers. Throws a DataError with the file and the
/// line.
GraphDataset read_tu(const std::filesystem::path& folder, const TuOptions& options = {});

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/data/tu-inl.hpp"
#endif
