// Headerless files of numbers, which remember their lines for the messages of later checks.
#pragma once

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/core/random.hpp"
#include "hgnn/formats/detail/table.hpp"
#include "hgnn/graph/graph_set.hpp"

namespace hgnn::detail {

/// A file of numbers, with as many on each line.
class NumberFile {
public:
    explicit NumberFile(const std::filesystem::path& path, std::size_t least_width = 1)
        : name_(path.string()) {
        // With one column wanted, a line's numbers could be divided by anything; commas are usual.
        Table table(path, {concat(least_width)},
                    {.separator = least_width == 1 ? ',' : '\0', .header = false, .ragged = true});
        while (table.next()) {
            std::size_t column = 0;
            for (; column < table.width(); ++column) {
                if (table[column].empty() && column > 0 && column + 1 == table.width()) {
                    break;  // a separator at the end of the line
                }
                const std::string_view cell = table[column];
                const auto number = parse<double>(cell.substr(cell.starts_with('+') ? 1 : 0));
                if (!number || !std::isfinite(*number)) {
                    table.fail(excerpt(cell),
                               " is not a number; commas divide the numbers of a line");
                }
                numbers_.push_back(*number);
            }
            width_ = lines_.empty() ? std::max(column, least_width) : width_;
            if (column != width_) {
                table.fail("the count of numbers is ", column, ", expected ", width_);
            }
            lines_.push_back(table.line());
        }
    }

    [[nodiscard]] Index rows() const { return std::ssize(lines_); }
    [[nodiscard]] Index width() const { return static_cast<Index>(width_); }
    [[nodiscard]] const std::vector<double>& numbers() const { return numbers_; }

    [[nodiscard]] Index integer(Index row, Index column = 0) const {
        const double number = numbers_[row * width() + column];
        if (number != std::floor(number) || std::abs(number) >= 0x1p53) {
            fail_at(row, shortest(number), " is not an integer below 2^53");
        }
        return static_cast<Index>(number);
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

    /// One label per line. Several numbers give a 64-bit hash, which is the same in every file.
    [[nodiscard]] std::vector<GraphSet::Label> labels() const {
        std::vector<GraphSet::Label> all(rows());
        for (Index row = 0; row < rows(); ++row) {
            all[row] = integer(row);
            for (Index column = 1; column < width(); ++column) {
                all[row] =
                    static_cast<GraphSet::Label>(derive_seed(all[row], integer(row, column)));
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
    std::string name_;
    std::size_t width_ = 0;
    std::vector<double> numbers_;
    std::vector<Index> lines_;
};

}  // namespace hgnn::detail
