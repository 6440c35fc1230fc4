// Rows for the tables of a running service.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace hgnn {

/// Text is read as the table's own cells are, and empty text is a missing value.
using Cell = std::variant<std::string, std::int64_t, double>;

/// By the names of the table's columns.
using NewRow = std::map<std::string, Cell>;

struct NewRows {
    /// Its name in the database, or that of its file without the endings, or of a manifest's entry.
    std::string table{};
    /// A row whose id the table has corrects that row, which keeps the cells that are left out. Any
    /// other goes to the end.
    std::vector<NewRow> rows{};
    /// Each takes out one row that has these cells, before `rows` are added. If several have them,
    /// those must be alike.
    std::vector<NewRow> removed{};
    /// They were added once before, and the table may have moved on. So a row with an id that is to
    /// be removed or corrected may be gone.
    bool again = false;
};

struct TableFacts {
    std::string source{};  ///< its file, or its database and its name there
    std::int64_t rows = 0;
    bool has_ids = false;  ///< so a row that comes twice counts once
    /// For each column that is read, a digest of its last cells.
    std::map<std::string, std::string> ends{};
};

}  // namespace hgnn
