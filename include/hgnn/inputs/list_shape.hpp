// What a model of lists is made for: whose choices it predicts, and what else it reads about them.
#pragma once

#include <string>
#include <vector>

#include "hgnn/core/types.hpp"

namespace hgnn {

/// One of the features of a vertex or of a row.
struct ReadFeature {
    std::string column{};
    Index at = 0;

    static void visit_fields(auto& self, const auto& visit) {
        visit("column", self.column);
        visit("at", self.at);
    }
};

/// One end of the pairs. A trait is something that its vertices have in common, such as a brand.
struct ListEnd {
    std::string type{};
    std::vector<ReadFeature> features{};
    std::vector<std::string> columns{};  ///< the traits that are categories
    std::vector<std::string> steps{};    ///< and those that are other vertices

    [[nodiscard]] Index traits() const { return std::ssize(columns) + std::ssize(steps); }

    static void visit_fields(auto& self, const auto& visit) {
        visit("type", self.type);
        visit("features", self.features);
        visit("columns", self.columns);
        visit("steps", self.steps);
    }
};

struct ListShape {
    ListEnd from{};
    ListEnd to{};
    std::string edge{};  ///< set if the list is of a manifest's `links`
    std::string name{};  ///< of the rows, for people
    Time unit = 1;       ///< the length of the window
    bool dates = true;   ///< if not, the times are plain numbers
    Index top = 10;
    bool repeats = true;  ///< a target that a vertex has had can be an answer
    bool loops = true;    ///< and so can the vertex itself
    std::vector<ReadFeature> row_features{};
    /// The other paths between the two ends, such as views beside purchases.
    std::vector<std::vector<std::string>> paths{};

    static void visit_fields(auto& self, const auto& visit) {
        visit("from", self.from);
        visit("to", self.to);
        visit("edge", self.edge);
        visit("name", self.name);
        visit("unit", self.unit);
        visit("dates", self.dates);
        visit("top", self.top);
        visit("repeats", self.repeats);
        visit("loops", self.loops);
        visit("row_features", self.row_features);
        visit("paths", self.paths);
    }
};

}  // namespace hgnn
