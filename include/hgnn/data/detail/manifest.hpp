// The manifest: a description of a user's tables. docs/manifests.md is its reference.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "hgnn/formats/detail/table.hpp"

namespace hgnn::detail {

/// One or more columns, each of which may hold several values.
struct Cells {
    std::vector<std::string> columns{};
    std::string delimiter{};
    bool key = false;  ///< the columns make one value together
};

enum class ColumnKind : std::uint8_t { numeric, categorical, vector };

struct FeatureSource {
    std::string column{};
    std::string last{};                ///< if not empty, a range from `column` to this one
    std::optional<ColumnKind> kind{};  ///< none: as the values suggest
    bool log = false;
    std::string delimiter{};
    Index width = 0;  ///< the most features for a categorical column; 0 leaves it to hgnn
};

struct VertexSource {
    std::string name{};  ///< the type, unless that comes from a column
    std::string type_column{};
    TableSource table{};
    Cells id{};
    std::vector<FeatureSource> features{};
    std::filesystem::path vectors{};
    std::vector<std::string> label_columns{};  ///< of the same table, which no range may take in
};

struct EndSource {
    std::string type{};  ///< or the name of a vertex entry whose types come from a column
    std::string type_column{};
    Cells cells{};
};

struct EdgeSource {
    std::string name{};  ///< the edge type, unless that comes from a column
    std::string relation_column{};
    TableSource table{};
    std::array<EndSource, 2> ends{};
    std::string weight{};
    bool symmetric = false;
    bool allow_unmatched = false;

    [[nodiscard]] bool has_type_columns() const {
        return !relation_column.empty() || ends[0].type.empty() || ends[1].type.empty();
    }
};

/// The rows of a table that are about vertices of one type.
struct TypedRows {
    std::string type{};
    std::string type_column{};  ///< if not empty, the rows with another value here are passed over
    TableSource table{};
    Cells id{};
    bool allow_unmatched = false;
};

struct LabelSource {
    TypedRows rows{};
    Cells cells{};
    std::vector<std::string> classes{};
    bool several_rows = false;  ///< the rows of one vertex add up
};

struct SplitSource {
    TypedRows rows{};
    std::string column{};                ///< names the part; if empty, the masks mark it
    std::array<std::string, 3> masks{};  ///< train, validation and test; any may be empty
};

struct Manifest {
    std::string name{};
    std::vector<VertexSource> vertices{};
    std::vector<EdgeSource> edges{};
    std::optional<LabelSource> labels{};
    std::optional<SplitSource> split{};
    bool allow_unmatched = false;
};

}  // namespace hgnn::detail
