// What tells graphs, and sets of them, apart.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "hgnn/core/digest.hpp"
#include "hgnn/data/tu.hpp"
#include "hgnn/graph/graph_set.hpp"

namespace hgnn::detail {

inline std::string digest_of_graphs(const GraphSet& graphs) {
    Digest digest;
    digest.add(graphs.offsets());
    for (const GraphSet::Edges& edges : graphs.relations()) {
        digest.add(edges.offsets()).add(edges.columns());
    }
    return digest.hex();
}

inline std::vector<std::int64_t> checked_numbers(const GraphDataset& data) {
    require(data.numbers.empty() || std::ssize(data.numbers) == data.graphs.size(),
            "shape mismatch: ", data.numbers.size(), " numbers for ", data.graphs.size(),
            " graphs");
    require(std::ranges::adjacent_find(data.numbers, std::greater_equal()) == data.numbers.end(),
            "the graphs' numbers must be ascending");
    return data.numbers;
}

/// A graph's id is its entry in GraphDataset::numbers, or without those its place, counted from 1.
inline std::string graph_id(std::span<const std::int64_t> numbers, Vertex graph) {
    return concat(numbers.empty() ? graph + 1 : numbers[graph]);
}

}  // namespace hgnn::detail
