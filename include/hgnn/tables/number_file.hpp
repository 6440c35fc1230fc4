// Headerless files of numbers, which remember their lines for the messages of later checks.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/core/random.hpp"
#include "hgnn/graph/graph_set.hpp"
#include "hgnn/tables/table.hpp"

namespace hgnn::detail {

/// The sign and digits of a number however it is written, so "-1200" for "-01.20e3"; or nothing if
/// it has a fraction. It must read as a finite double that is at least 1 in size.
inline std::optional<std::string> integer_digits(std::string_view number) {
    const std::size_t exponent_at = std::min(number.find_first_of("eE"), number.size());
    Index shift = 0;
    if (exponent_at < number.size()) {
        const std::string_view exponent = number.substr(exponent_at + 1);
        shift = parse<Index>(exponent.substr(exponent.starts_with('+') ? 1 : 0)).value_or(0);
    }
    std::string digits(number.substr(0, exponent_at));
    if (const std::size_t point = digits.find('.'); point != std::string::npos) {
        digits.erase(point, 1);
        shift -= static_cast<Index>(digits.size() - point);
    }
    digits.erase(0, digits.find_first_not_of("-0"));
    const auto size = static_cast<std::size_t>(std::ssize(digits) + shift);
    if (digits.find_first_not_of('0', size) != std::string::npos) {
        return std::nullopt;
    }
    digits.resize(size, '0');
    return (number.starts_with('-') ? "-" : "") + digits;
}

/// Whether each line of a file has as many numbers as the first.
enum class LineWidths : std::uint8_t { equal, ragged };

/// A file of numbers. Its integers are exact, also where a double would round them.
class NumberFile {
public:
    explicit NumberFile(const std::filesystem::path& path, std::size_t least_width = 1,
                        LineWidths widths = LineWidths::equal)
        : name_(path.string()) {
        // With one column wanted, a line's numbers could be divided by anything; commas are usual.
        Table table(path, {concat(least_width)},
                    {.separator = least_width == 1 ? "," : "", .header = false, .ragged = true});
        while (table.next()) {
            std::size_t column = 0;
            for (; column < table.width(); ++column) {
                if (table[column].empty() && column > 0 && column + 1 == table.width()) {
                    break;  // a separator at the end of the line
                }
                const std::string_view cell = table[column];
                const std::string_view text = cell.substr(cell.starts_with('+') ? 1 : 0);
                const auto number = parse<double>(text);
                if (!number || !std::isfinite(*number)) {
                    table.fail(excerpt(cell),
                               " is not a number; commas divide the numbers of a line");
                }
                if (std::abs(*number) >= first_inexact) {
                    large_.emplace(std::ssize(numbers_), text);
                }
                numbers_.push_back(*number);
            }
            width_ = lines_.empty() ? std::max(column, least_width) : width_;
            if (column != width_ && widths == LineWidths::equal) {
                table.fail("the count of numbers is ", column, ", expected ", width_);
            }
            lines_.push_back(table.line());
            starts_.push_back(std::ssize(numbers_));
        }
    }

    [[nodiscard]] Index rows() const { return std::ssize(lines_); }
    /// Of the first line.
    [[nodiscard]] Index width() const { return static_cast<Index>(width_); }
    [[nodiscard]] const std::vector<double>& numbers() const { return numbers_; }

    [[nodiscard]] std::int64_t integer(Index row, Index column = 0) const {
        const auto number = fitting_integer(row, column);
        if (!number) {
            fail_at(row, excerpt(large_.at(starts_[row] + column)),
                    " is not an integer from -2^63 to 2^63 - 1");
        }
        return *number;
    }

    /// The first number of each line.
    [[nodiscard]] std::vector<std::int64_t> integers() const {
        std::vector<std::int64_t> all(rows());
        for (Index row = 0; row < rows(); ++row) {
            all[row] = integer(row);
        }
        return all;
    }

    /// Reads a number from 1 to `count`, and returns it counted from 0.
    [[nodiscard]] Vertex id(Index row, Index column, Index count, const char* what) const {
        const Index number = integer(row, column);
        if (number < 1 || number > count) {
            fail_at(row, what, " ", number, " is out of range: ",
                    number < 1 ? "they count from 1" : concat("there are ", count, " vertices"));
        }
        return static_cast<Vertex>(number - 1);
    }

    /// One label per line, for where only equality matters. Several numbers, or one of more than 64
    /// bits, give a 64-bit hash, which is the same in every file.
    [[nodiscard]] std::vector<GraphSet::Label> labels() const {
        std::vector<GraphSet::Label> all(rows());
        for (Index row = 0; row < rows(); ++row) {
            all[row] = label(row, 0);
            for (Index column = 1; column < starts_[row + 1] - starts_[row]; ++column) {
                all[row] = static_cast<GraphSet::Label>(derive_seed(all[row], label(row, column)));
            }
        }
        return all;
    }

    void require_rows(Index count, const char* what) const {
        if (rows() != count) {
            fail_at(std::min(count, rows() - 1), "the file has ", rows(), " lines for ", count, " ",
                    what);
        }
    }
    void require_width(Index count) const {
        if (rows() > 0 && width() != count) {
            fail_at(0, "the count of numbers is ", width_, ", expected ", count);
        }
    }

    template <class... Parts>
    [[noreturn]] void fail_at(Index row, const Parts&... cause) const {
        fail<DataError>(name_, ":", row < 0 ? 1 : lines_[row], ": ", cause...);
    }

private:
    static constexpr double first_inexact = 0x1p53;  // from here on, a double skips integers

    [[nodiscard]] std::string large_digits(Index row, Index column) const {
        const std::string& text = large_.at(starts_[row] + column);
        const auto digits = integer_digits(text);
        if (!digits) {
            fail_at(row, excerpt(text), " is not an integer");
        }
        return *digits;
    }

    /// Nothing for an integer of more than 64 bits.
    [[nodiscard]] std::optional<std::int64_t> fitting_integer(Index row, Index column) const {
        const double number = numbers_[starts_[row] + column];
        if (std::abs(number) >= first_inexact) {
            return parse<std::int64_t>(large_digits(row, column));
        }
        if (number != std::floor(number)) {
            fail_at(row, shortest(number), " is not an integer");
        }
        return static_cast<std::int64_t>(number);
    }

    [[nodiscard]] GraphSet::Label label(Index row, Index column) const {
        if (const auto number = fitting_integer(row, column)) {
            return *number;
        }
        std::uint64_t hash = 0;
        for (const char digit : large_digits(row, column)) {
            hash = derive_seed(hash, digit);
        }
        return static_cast<GraphSet::Label>(hash);
    }

    std::string name_;
    std::size_t width_ = 0;
    std::vector<double> numbers_;
    std::map<Index, std::string> large_;  // as written, by their places in numbers_
    std::vector<Index> starts_{0};        // of the lines in numbers_
    std::vector<Index> lines_;
};

}  // namespace hgnn::detail
