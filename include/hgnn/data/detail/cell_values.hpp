// The categories in one cell: those between a delimiter, or the words of a text.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/formats/text.hpp"

namespace hgnn::detail {

/// The delimiter of a column of text. No cell holds it.
inline constexpr std::string_view between_words = "\x1e";

class CellValues {
public:
    /// Words are in lower case, and end at any ASCII character but a letter or a digit. Valid until
    /// the next call.
    const std::vector<std::string_view>& of(std::string_view cell, std::string_view delimiter) {
        if (delimiter == between_words) {
            words_.resize(cell.size());
            std::ranges::transform(cell, words_.begin(), [](char written) {
                const char c = lower_case(written);
                return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') ||
                               static_cast<unsigned char>(c) >= 0x80
                           ? c
                           : between_words[0];
            });
            cell = words_;
        }
        split_values(cell, delimiter, parts_);
        return parts_;
    }

private:
    std::string words_;
    std::vector<std::string_view> parts_;
};

}  // namespace hgnn::detail
