// The manifest: a description of a user's tables. docs/manifests.md is its reference.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/data/detail/question/question.hpp"
#include "hgnn/graph/timeline.hpp"
#include "hgnn/tables/table.hpp"

namespace hgnn::detail {

/// One or more columns, each of which may hold several values.
struct Cells {
    std::vector<std::string> columns{};
    std::string delimiter{};
    bool key = false;  ///< the columns make one value together
};

enum class ColumnKind : std::uint8_t { numeric, categorical, vector, date, text };

inline constexpr std::array<std::string_view, 5> column_kind_names = {"numeric", "categorical",
                                                                      "vector", "date", "text"};

/// A time or a duration.
struct StatedTime {
    Time value = 0;
    bool date = false;  ///< it is a date or has a unit, and so is for data whose times are dates
};

struct FeatureSource {
    std::string column{};
    std::string last{};                ///< if not empty, a range from `column` to this one
    std::optional<ColumnKind> kind{};  ///< none: as the values suggest
    bool log = false;
    std::string delimiter{};
    Index width = 0;  ///< the most features for a categorical column; 0 leaves it to hgnn
    /// When its value became known: so long after the row's time, or at the time in another column.
    std::optional<StatedTime> known_after{};
    std::string known_column{};
};

struct VertexSource {
    std::string name{};  ///< the type, unless that comes from a column
    std::string type_column{};
    TableSource table{};
    Cells id{};
    std::vector<FeatureSource> features{};
    std::filesystem::path vectors{};
    std::vector<std::string> label_columns{};  ///< of the same table, which no range may take in
    std::string time_column{};
    std::string time_via{};      ///< the edge type that leads to the vertex whose time it has
    bool timeless = false;       ///< the manifest says that its rows were always known
    bool time_of_first = false;  ///< of several that `time_via` leads to, and not of the latest

    [[nodiscard]] bool has_time() const { return !time_column.empty() || !time_via.empty(); }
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
    bool one_way = false;
    std::string time_column{};
    std::vector<FeatureSource> features{};
    std::vector<std::string> label_columns{};  ///< of the same table, which no range may take in

    bool timeless = false;  ///< the manifest says that its rows were always known
    Cells id{};             ///< of its rows, if they have any. Only a service reads it

    [[nodiscard]] bool has_values() const { return !time_column.empty() || !features.empty(); }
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
    std::string time_column{};
    std::optional<StatedTime> horizon{};
    std::optional<bool> regression{};  ///< none: as the labels suggest
    std::string horizon_column{};      ///< in place of `horizon`: when each label was known, or how
                                       ///< long after its time

    [[nodiscard]] bool means_classes() const {
        return !classes.empty() || !cells.delimiter.empty() || cells.columns.size() > 1 ||
               several_rows;
    }
};

struct SplitSource {
    TypedRows rows{};
    std::string column{};                ///< names the part; if empty, the masks mark it
    std::array<std::string, 3> masks{};  ///< train, validation and test; any may be empty
};

struct LinkSource {
    std::size_t entry = 0;                                 ///< among Manifest::edges
    std::array<std::optional<TableSource>, 2> held_out{};  ///< for validation and the test
};

struct Manifest {
    std::string name{};
    std::vector<VertexSource> vertices{};
    std::vector<EdgeSource> edges{};
    std::optional<LabelSource> labels{};
    std::optional<SplitSource> split{};
    bool allow_unmatched = false;
    /// In place of `split`: when validation and the test start.
    std::array<std::optional<StatedTime>, 2> split_times{};
    std::string labelled_type{};  ///< which stays known where the labels are not read
    std::optional<LinkSource> links{};
    bool earlier_rules = false;  ///< see LoadOptions
    bool to_answer = false;      ///< it is read for answers as of now, and not for scores

    std::optional<Question> question{};     ///< in place of `labels` and `links`
    std::optional<bool> numeric_answers{};  ///< and these two are its LoadOptions
    int windows_back = 0;

    bool checks_joins = true;  ///< not for rows that a service has taken already

    /// Calls visit(TableSource&) for the tables of vertices, edges and labels.
    void for_each_table(const auto& visit) {
        for (VertexSource& entry : vertices) {
            visit(entry.table);
        }
        for (EdgeSource& entry : edges) {
            visit(entry.table);
        }
        if (labels) {
            visit(labels->rows.table);
        }
    }

    void take_any_ids() {
        checks_joins = false;
        for (EdgeSource& entry : edges) {
            entry.allow_unmatched = true;
        }
    }

    /// Whether any vertices or edges have a time.
    [[nodiscard]] bool has_timed_rows() const {
        return std::ranges::any_of(vertices, &VertexSource::has_time) ||
               std::ranges::any_of(edges, [](auto& entry) { return !entry.time_column.empty(); });
    }
};

}  // namespace hgnn::detail
