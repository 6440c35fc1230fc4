// A predictive question as it is written. docs/questions.md has the language.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/core/error.hpp"
#include "hgnn/formats/text.hpp"

namespace hgnn::detail {

/// A part of the question's text, and where it starts.
struct Word {
    std::string text{};
    std::size_t at = 0;
};

struct ColumnName {
    Word table{};  ///< empty for that of the window, or of the entity
    Word column{};
    int window = -1;  ///< in which it stands; -1 for the entity
};

/// A cell, a constant or the value of a window. It has neither part for NULL.
struct Operand {
    std::optional<double> number{};
    std::string_view text{};

    [[nodiscard]] bool null() const { return !number && text.empty(); }
};

struct Constant {
    enum class Kind : std::uint8_t { number, text, truth };
    Kind kind = Kind::text;
    Word word{};
    double number = 0;
};

/// A condition, or as `value` one column or window alone.
struct Condition {
    enum class Kind : std::uint8_t { value, compare, is_null, negation, all, any };
    Kind kind = Kind::value;
    std::vector<Condition> parts{};
    int column = -1;  ///< among Question::columns,
    int window = -1;  ///< or else among Question::windows
    /// It holds if the operand is below, at or above one of the constants, as these three allow.
    std::array<bool, 3> orders{};
    std::vector<Constant> constants{};
};

struct Window {
    enum class Function : std::uint8_t {
        count,
        count_distinct,
        list_distinct,
        sum,
        avg,
        min,
        max,
        first,
        last
    };
    Word name{};
    Function function = Function::count;
    Word table{};
    int column = -1;  ///< none for *
    int factor = -1;  ///< of a product
    Word via{};
    std::optional<Condition> filter{};
    std::string rows{};  ///< for people: the table and the filter
    int start = 0;
    int end = 0;
    double seconds = 0;  ///< in its unit; 0 for months, and 1 where times are plain numbers
    bool has_unit = false;
};

/// The least number of letters to add, drop or change, in any letter case.
inline std::size_t edit_distance(std::string_view one, std::string_view other) {
    std::vector<std::size_t> row(other.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char c : one) {
        std::size_t diagonal = row[0]++;
        for (std::size_t n = 1; n < row.size(); ++n) {
            const std::size_t changed =
                diagonal + (lower_case(c) == lower_case(other[n - 1]) ? 0 : 1);
            diagonal = std::exchange(row[n], std::min({changed, row[n] + 1, row[n - 1] + 1}));
        }
    }
    return row.back();
}

template <class... Parts>
[[noreturn]] void fail_at(const Word& word, const Parts&... cause) {
    fail("the question, at ",
         word.text.empty() ? "its end"
                           : concat(excerpt(word.text), " (character ", word.at + 1, ")"),
         ": ", cause...);
}

/// The place of the word among the names. `lack` says what is wrong if it is none of them.
inline std::size_t place_of_name(const Word& word, const std::vector<std::string>& names,
                                 std::string_view lack) {
    auto found = std::ranges::find(names, word.text);
    if (found == names.end()) {
        found = std::ranges::min_element(
            names, {}, [&](const std::string& name) { return edit_distance(word.text, name); });
    }
    if (found == names.end() || !same_letters(*found, word.text)) {
        fail_at(word, lack,
                found != names.end() ? concat("; did you mean ", excerpt(*found), "?") : "");
    }
    return found - names.begin();
}

struct Question {
    std::string text{};
    std::vector<ColumnName> columns{};
    std::vector<Window> windows{};  ///< first those of the target
    std::size_t target_windows = 0;
    Condition target{};
    int top = 0;  ///< how long the list is, if the target is one
    ColumnName entity{};
    std::optional<Condition> condition{};

    /// Whether the target is a column of the entity.
    [[nodiscard]] bool asks_for_column() const { return target_windows == 0; }
};

}  // namespace hgnn::detail
