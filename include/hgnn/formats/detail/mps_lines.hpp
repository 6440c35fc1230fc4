// The lines of an MPS file: which ones open a section, and the fields of the others.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/formats/detail/program_hints.hpp"

namespace hgnn::detail {

enum class MpsSection : std::uint8_t {
    name,
    sense,
    objective_name,
    rows,
    columns,
    rhs,
    ranges,
    bounds,
    nonlinear,
    end
};

inline std::optional<MpsSection> mps_keyword(std::string_view word) {
    using enum MpsSection;
    static constexpr auto keywords = std::to_array<std::pair<std::string_view, MpsSection>>(
        {{"NAME", name},          {"OBJSENSE", sense},         {"OBJSENS", sense},
         {"ROWS", rows},          {"OBJNAME", objective_name}, {"USERCUTS", rows},
         {"LAZYCONS", rows},      {"COLUMNS", columns},        {"RHS", rhs},
         {"RANGES", ranges},      {"BOUNDS", bounds},          {"ENDATA", end},
         {"SOS", nonlinear},      {"SETS", nonlinear},         {"QUADOBJ", nonlinear},
         {"QMATRIX", nonlinear},  {"QSECTION", nonlinear},     {"QCMATRIX", nonlinear},
         {"CSECTION", nonlinear}, {"INDICATORS", nonlinear},   {"GENCONS", nonlinear},
         {"PWLOBJ", nonlinear}});
    for (const auto& [keyword, section] : keywords) {
        if (same_letters(word, keyword)) {
            return section;
        }
    }
    return std::nullopt;
}

/// Also with a plus sign, or with Fortran's exponent as in 1.5D+02.
inline std::optional<double> mps_number(std::string_view word) {
    word.remove_prefix(word.starts_with('+') && !word.starts_with("+-") ? 1 : 0);
    auto number = program_number(word);
    if (const std::size_t d = number ? word.npos : word.find_first_of("dD"); d != word.npos) {
        std::string usual(word);
        usual[d] = 'E';
        number = program_number(usual);
    }
    return number && !std::isnan(*number) ? number : std::nullopt;
}

inline bool opens_mps_comment(std::string_view word) { return word[0] == '$' || word[0] == '*'; }

/// The section that a line opens. A keyword may also be a name, and a line of data need not be
/// indented, so what follows the keyword decides: data has a number.
inline std::optional<MpsSection> mps_header(std::span<const std::string_view> words, bool indented,
                                            bool before_rows) {
    if (indented && words.size() > 1 && !before_rows) {
        return std::nullopt;
    }
    const auto section = mps_keyword(words[0]);
    const bool level =
        !indented && words.size() == 2 && same_letters(words[0], "LAZYCONS");  // as Gurobi writes
    const bool has_data = section && !level && !before_rows && words.size() > 1 &&
                          std::ranges::any_of(words.subspan(1), [](auto word) {
                              return mps_number(word).has_value();
                          });
    return has_data ? std::nullopt : section;
}

/// The fields that are not blank, by the columns of fixed MPS, where names may hold spaces. False
/// if the line has text between them.
inline bool fixed_mps_fields(std::string_view line, std::vector<std::string_view>& fields) {
    const auto part = [&](std::size_t from, std::size_t to) {
        return trim(line.substr(std::min(from, line.size()), to - from));
    };
    if (part(61, 72).empty()) {
        line = line.substr(0, 72);  // a card's serial number follows
    }
    fields.clear();
    constexpr auto places = std::to_array<std::pair<std::size_t, std::size_t>>(
        {{1, 3}, {4, 12}, {14, 22}, {24, 39}, {39, 47}, {49, std::string_view::npos}});
    for (std::size_t last = 0; const auto& [from, to] : places) {
        const std::string_view field = part(from, to);
        if (!part(std::exchange(last, to), from).empty()) {
            return false;
        }
        if (field.starts_with('$') && (from == 14 || from == 39)) {
            break;
        }
        if (from == 49) {
            append_words(field, fields);
        } else if (!field.empty()) {
            fields.push_back(field);
        }
    }
    return true;
}

}  // namespace hgnn::detail
