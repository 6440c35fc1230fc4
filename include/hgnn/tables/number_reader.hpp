// Numbers in a table, where "1,5" and "1.234" mean different things to different people.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "hgnn/core/error.hpp"
#include "hgnn/core/matrix.hpp"
#include "hgnn/formats/text.hpp"
#include "hgnn/tables/rows.hpp"

namespace hgnn::detail {

/// A blank, or one of the ways in which programs write "no value".
inline bool is_missing_number(std::string_view text) {
    return is_any_of(text, {"", "NA", "N/A", "#N/A", "NaN", "null", "None", "\\N", "-", "?"});
}

/// The decimal mark is a point, and in a semicolon file also a comma. A stated mark is the only
/// one, and the other may then group thousands. Call finish() after the last number of a table.
class NumberReader {
public:
    NumberReader(Places places, bool semicolons, char stated_mark)
        : places_(std::move(places)),
          stated_mark_(stated_mark),
          either_mark_(semicolons && stated_mark == 0) {}

    /// None if the text is not a finite number.
    std::optional<double> read(std::string_view text, Index place) {
        text_ = text.substr(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
        remove_currency();
        const char mark = either_mark_ && text_.find(',') != std::string::npos ? ',' : stated_mark_;
        if (stated_mark_ != 0 && !remove_groups(stated_mark_ == ',' ? '.' : ',')) {
            return std::nullopt;
        }
        if (mark == ',') {
            std::ranges::replace(text_, ',', '.');
        }
        const auto number = parse<double>(text_);
        if (!number || !std::isfinite(*number)) {
            return std::nullopt;
        }
        if (either_mark_ && text_.find('.') != std::string::npos) {
            Evidence& seen = mark == ',' ? commas_ : points_;
            if (!could_group_thousands(text_, '.')) {
                seen.decimal = true;
            } else if (seen.doubtful.empty()) {
                seen.doubtful = concat(places_(place), ": ", excerpt(text));
            }
        }
        return number;
    }

    /// Whether the numbers so far leave open if 1.234 or 1,234 is above a thousand.
    [[nodiscard]] bool in_doubt() const { return !doubtful().empty(); }

    /// Whether a later number may still have a comma as its unstated decimal mark.
    [[nodiscard]] bool takes_either_mark() const {
        return either_mark_ && (!points_.decimal || commas_.decimal);
    }

    /// Refuses a table that is in doubt.
    void finish() const {
        require<DataError>(!in_doubt(), doubtful(),
                           " may have a decimal mark or a thousands mark; "
                           R"(give the table "decimal": "." or "decimal": "," in the manifest)");
    }

private:
    struct Evidence {
        bool decimal = false;  // some number can only be read with this decimal mark
        std::string doubtful;  // the place and text of the first that could be read either way
    };

    [[nodiscard]] const std::string& doubtful() const {
        return !points_.decimal || commas_.decimal ? points_.doubtful : commas_.doubtful;
    }

    /// One to three digits without a leading zero, and then groups of three.
    static bool could_group_thousands(std::string_view text, char mark) {
        text.remove_prefix(text.starts_with('-') ? 1 : 0);
        for (std::size_t at = 0; at < text.size(); ++at) {
            if ((text.size() - at) % 4 == 0 ? text[at] != mark : text[at] < '0' || text[at] > '9') {
                return false;
            }
        }
        return !text.starts_with('0') && !text.starts_with(mark);
    }

    /// $1,200.50 and 12 euros with their sign are numbers. Dollars and pounds group their thousands
    /// by commas.
    void remove_currency() {
        const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
        if (text_.empty() || (is_digit(text_.front()) && is_digit(text_.back()))) {
            return;
        }
        for (const std::string_view sign : {"$", "\xC2\xA3", "\xE2\x82\xAC", "\xC2\xA5"}) {
            const std::size_t at = text_.find(sign);
            if (at == std::string::npos ||
                (at > (text_[0] == '-' ? 1U : 0U) && !text_.ends_with(sign))) {
                continue;
            }
            text_ = std::string(trim(text_.erase(at, sign.size())));
            if (stated_mark_ == 0 && !either_mark_ && sign[0] != '\xE2' &&
                could_group_thousands(text_.substr(0, text_.find('.')), ',')) {
                std::erase(text_, ',');
            }
            return;
        }
    }

    bool remove_groups(char group_mark) {
        const std::size_t whole = std::min(text_.find(stated_mark_), text_.size());
        const std::size_t last = text_.rfind(group_mark);
        const bool valid =
            last == std::string::npos ||
            (last < whole && could_group_thousands(text_.substr(0, whole), group_mark));
        std::erase(text_, group_mark);
        return valid;
    }

    Places places_;
    char stated_mark_;
    bool either_mark_;
    std::string text_;
    Evidence points_;
    Evidence commas_;
};

}  // namespace hgnn::detail
