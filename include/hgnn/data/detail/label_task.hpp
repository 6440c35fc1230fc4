// Whether labels are classes or numbers, where a manifest does not say.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/detail/draft/names.hpp"
#include "hgnn/graph/id_spelling.hpp"
#include "hgnn/tables/number_reader.hpp"

namespace hgnn::detail {

struct TaskGuess {
    bool regression = false;
    std::string reason{};  ///< empty for labels that are plainly text
};

/// Takes the labels of a column one by one.
class TaskGuesser {
public:
    explicit TaskGuesser(NumberReader numbers) : reader_(std::move(numbers)) {}

    void add(std::string_view cell) {
        if (const auto number = reader_.read(cell, 0)) {
            numbers_.push_back(*number);
            padded_ =
                padded_ || (cell.size() > 1 && cell[0] == '0' && cell[1] >= '0' && cell[1] <= '9');
        } else if (!is_missing_number(cell)) {
            ++texts_;
        }
    }

    /// Amounts thin out into values that occur once or twice, whereas nearly all codes repeat. So
    /// do ages and counts, and then only the name tells.
    [[nodiscard]] TaskGuess guess(std::string_view column) && {
        constexpr Index few = 20;
        constexpr Index too_many_for_codes = 500;
        std::ranges::sort(numbers_);
        Index distinct = 0;
        Index rare = 0;
        for (auto at = numbers_.begin(); at != numbers_.end(); ++distinct) {
            const auto end = std::upper_bound(at, numbers_.end(), *at);
            rare += end - at <= 2 ? 1 : 0;
            at = end;
        }
        // A few stray cells among amounts are then refused by their lines.
        if (numbers_.empty() ||
            (texts_ > 0 && (distinct <= few || 10 * texts_ >= std::ssize(numbers_)))) {
            return {};
        }
        if (std::ranges::any_of(numbers_, [](double x) { return x != std::floor(x); })) {
            return {true, "its numbers have fractions"};
        }
        const bool named =
            is_digits(column) ||
            has_word(column, {"label", "class", "category", "type", "kind", "genre", "group",
                              "cluster", "community", "topic", "area", "target", "y"});
        const bool codes = padded_ || is_id_name(column) ||
                           (named && 5 * rare < distinct && distinct < too_many_for_codes);
        return {distinct > few && !codes,
                concat("it has ", distinct, " different whole numbers",
                       distinct > few && codes ? ", which look like codes" : "")};
    }

private:
    NumberReader reader_;
    std::vector<double> numbers_;
    Index texts_ = 0;

    bool padded_ = false;
};

}  // namespace hgnn::detail
