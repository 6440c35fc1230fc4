// Tables that a program holds in memory, so that a service or a binding needs no files.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace hgnn {

/// A table that is already cut into cells. A blank cell is a missing value.
struct TextTable {
    std::vector<std::string> header{};  ///< empty for a table that is read with "header": false
    std::vector<std::vector<std::string>> rows{};
};

/// One column, laid out as NumPy and Arrow do. It refers to arrays that are the caller's.
struct TypedColumn {
    /// UTF-8. Text n is the bytes from offsets[n] up to offsets[n + 1].
    struct Texts {
        std::string_view bytes{};
        std::span<const std::int64_t> offsets{};
    };
    struct Dates {
        std::span<const double> seconds{};  ///< since the start of 1970
        bool zoned =
            true;  ///< in UTC; if not, by a clock whose zone the table must state if it matters
    };

    /// A value for each row, or with `codes` for each category. NaN is a missing value.
    std::variant<std::span<const std::int64_t>, std::span<const std::uint64_t>,
                 std::span<const float>, std::span<const double>, Texts, Dates>
        values{};
    /// For a column of categories: each row's place among `values`, negative if it has none.
    std::optional<std::span<const std::int32_t>> codes{};
    std::span<const bool> missing{};  ///< for each row; empty if there is no need
    bool categories =
        true;  ///< with `codes`; if not, those only spare the work on values that repeat
};

/// A data frame. Categories and dates are read as such, unless the manifest states another type.
struct ColumnTable {
    std::vector<std::string> header{};
    std::size_t rows = 0;
    /// Gives a column by its place in the header. It is asked only for those that are read, perhaps
    /// several times, and their arrays must last until loading ends.
    std::function<TypedColumn(std::size_t)> column{};
};

/// By the name that a manifest uses for it: the bytes that a file would hold, or a table.
using MemoryFiles =
    std::map<std::string, std::variant<std::string, TextTable, ColumnTable>, std::less<>>;

}  // namespace hgnn
