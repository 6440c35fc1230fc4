// Changes to a graph after training, as a service receives them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace hgnn {

/// A vertex that exists keeps whatever this leaves out. A new one with neither `columns` nor
/// `vector` gets its features from its neighbours.
struct NewVertex {
    std::string type{};
    std::string id{};
    /// Cells by column name, as the type's table had them. An empty one is missing, and so
    /// for a new vertex is one that is left out.
    std::map<std::string, std::string> columns{};
    /// The features that came from no column: those from a .npy file, an HGB folder or memory.
    std::vector<double> vector{};
    std::string time{};  ///< of a new one, if its type has times; as for NewEdge
};

/// One more row of the edges' table. An id that the graph lacks becomes a vertex without features.
struct NewEdge {
    std::string type{};
    std::string from{};
    std::string to{};
    std::optional<double> weight{};  ///< without it, 1. Those of one pair add up
    std::map<std::string, std::string>
        columns{};  ///< its features; one that is left out is missing
    /// If the type has times: one such as 2024-05-01 or 2024-05-01T09:30:00+02:00, which is in UTC
    /// unless it names a zone, or a number where the data's times are numbers.
    std::string time{};
};

struct NamedVertex {
    std::string type{};
    std::string id{};
};

/// What is removed goes first, so an update can replace a vertex with a new one of the same id. To
/// remove what the graph does not have is an ArgumentError.
struct GraphUpdate {
    std::vector<NewVertex> vertices{};
    std::vector<NewEdge> edges{};
    std::vector<NamedVertex> removed_vertices{};  ///< each with all its edges
    std::vector<NewEdge> removed_edges{};         ///< each however often it was listed
};

}  // namespace hgnn
