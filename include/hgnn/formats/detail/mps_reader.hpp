// Reads MPS in one layout, free or fixed. Every field is used, noted or refused.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "hgnn/formats/detail/mps_lines.hpp"
#include "hgnn/formats/detail/mps_sets.hpp"

namespace hgnn::detail {

class MpsReader {
public:
    MpsReader(ProgramDraft& draft, bool fixed) : draft_(draft), fixed_(fixed) {}

    /// The reader and the draft refer to `text`.
    void read(std::string_view text) {
        for (Index number = 1; !text.empty(); ++number) {
            std::string_view line = text.substr(0, text.find('\n'));
            text.remove_prefix(std::min(line.size() + 1, text.size()));
            line.remove_suffix(line.ends_with('\r') ? 1 : 0);
            draft_.line = number;
            read_line(line);
        }
        if (section_ != MpsSection::end) {
            draft_.refuse("the file ends without the line ENDATA, so it may have been cut short");
        }
        for (const MpsSets* sets : {&rhs_sets_, &range_sets_, &bound_sets_}) {
            sets->close(draft_);
        }
        settle_rows();
        settle_variables();
    }

private:
    using Fields = std::span<const std::string_view>;

    struct Row {
        char type = 'N';
        Vertex number = -1;  // in the program, which has no row of the type N
        Vertex last_column = -1;
        Index line = 0;  // that last changed its sides
        std::optional<double> rhs{};
        std::optional<double> range{};
    };

    struct Column {
        bool has_cost = false;
        bool has_lower = false;
        Index bound_line = 0;           // 0 without one
        std::optional<double> lower{};  // as a line gave it in numbers
        std::optional<double> upper{};
    };

    void read_line(std::string_view line) {
        words_.clear();
        if (line.starts_with('*')) {
            read_comment(line.substr(1));
            return;
        }
        append_words(fixed_ && !line.starts_with(' ') ? line.substr(0, 72) : line, words_);
        if (words_.empty() || (line.find_first_not_of(' ') == 14 && line[14] == '$')) {
            return;
        }
        drop_comment();
        const auto header = mps_header(words_, is_program_blank(line[0]), rows_.empty());
        if (section_ == MpsSection::end) {
            if (header && header != MpsSection::end) {
                draft_.refuse("another section follows ENDATA");
            }
            if (!std::exchange(has_epilogue_, true)) {
                draft_.note("the text after ENDATA is ignored");
            }
        } else if (header) {
            open(*header);
        } else if (!read_marker()) {
            if (fixed_ && section_ >= MpsSection::rows) {
                split_by_columns(line);
            }
            read_data(words_);
        }
    }

    void read_comment(std::string_view comment) {
        if (const auto hint = ProgramHint::parse(comment)) {
            draft_.hints.push_back(*hint);
        } else if (rows_.empty() && comment.starts_with("SENSE:Max")) {  // PuLP's way
            draft_.sense = Sense::maximize;
            draft_.note("maximising, as the comment *SENSE says");
        }
    }

    /// A word that starts with $ or * opens a comment, unless it is a name.
    void drop_comment() {
        for (std::size_t n = 2; n < words_.size(); ++n) {
            if (opens_mps_comment(words_[n]) && !rows_.contains(words_[n]) &&
                !column_of_.contains(words_[n])) {
                words_.resize(n);
            }
        }
    }

    void split_by_columns(std::string_view line) {
        if (!fixed_mps_fields(line, words_) || words_.empty()) {
            draft_.refuse("names with spaces need every field in its fixed columns");
        }
        drop_comment();
        if (section_ == MpsSection::columns && line.find_first_not_of(' ') >= 14 &&
            !column_name_.empty()) {
            words_.insert(words_.begin(), column_name_);  // a blank name repeats the last
        }
    }

    void open(MpsSection section) {
        section_ = section;
        heading_ = words_[0];
        if (words_.size() > 1 &&
            (section == MpsSection::sense || section == MpsSection::objective_name)) {
            read_data(Fields(words_).subspan(1));
        }
    }

    bool read_marker() {
        const auto bare = [](std::string_view word) {
            return word.size() > 2 && word.front() == '\'' ? word.substr(1, word.size() - 2) : word;
        };
        if (section_ != MpsSection::columns || words_.size() < 2 ||
            !same_letters(bare(words_[words_.size() - 2]), "MARKER") || mps_number(words_.back())) {
            return false;
        }
        if (!is_any_of(bare(words_.back()), {"INTORG", "INTEND"})) {
            draft_.refuse_nonlinear(concat("the marker ", excerpt(bare(words_.back()))));
        }
        integers_ = same_letters(bare(words_.back()), "INTORG");
        column_name_ = {};
        return true;
    }

    void read_data(Fields fields) {
        switch (section_) {
            case MpsSection::sense:
                return read_sense(fields);
            case MpsSection::objective_name:
                if (fields.size() != 1 || !rows_.empty()) {
                    draft_.refuse("OBJNAME gives one name, before ROWS");
                }
                objective_ = fields[0];
                return;
            case MpsSection::rows:
                return read_row(fields);
            case MpsSection::columns:
                return read_entries(fields);
            case MpsSection::rhs:
                return read_sides(fields, rhs_sets_, &Row::rhs);
            case MpsSection::ranges:
                return read_sides(fields, range_sets_, &Row::range);
            case MpsSection::bounds:
                return read_bound(fields);
            case MpsSection::nonlinear:
                draft_.refuse_nonlinear(concat("an entry of ", heading_));
            default:
                draft_.refuse("expected a section of MPS, such as ROWS; got ", excerpt(fields[0]));
        }
    }

    void read_sense(Fields fields) {
        const bool most = is_any_of(fields[0], {"max", "maximize", "maximise", "maximum"});
        if (!most && !is_any_of(fields[0], {"min", "minimize", "minimise", "minimum"})) {
            draft_.refuse("OBJSENSE is MIN or MAX, not ", excerpt(fields[0]));
        }
        draft_.sense = most ? Sense::maximize : Sense::minimize;
    }

    void read_row(Fields fields) {
        if (fields.size() != 2 || !is_any_of(fields[0], {"N", "L", "G", "E"})) {
            draft_.refuse("a line of ROWS has the type N, L, G or E, and a name");
        }
        Row row{.type = "NLGE"[std::string_view("nlge").find(lower_case(fields[0][0]))]};
        if (row.type != 'N') {
            row.number = static_cast<Vertex>(draft_.rows.size());
            draft_.rows.push_back({std::string(fields[1])});
        } else if (objective_.empty()) {
            objective_ = fields[1];
        } else if (objective_ != fields[1]) {
            draft_.note("the free row ", excerpt(fields[1]), " is left out; the objective is ",
                        excerpt(objective_));
        }
        if (!rows_.emplace(fields[1], row).second) {
            draft_.refuse("ROWS has ", excerpt(fields[1]), " twice");
        }
    }

    [[nodiscard]] double number(std::string_view word) const {
        const auto value = mps_number(word);
        if (!value) {
            draft_.refuse(excerpt(word), " is not a number");
        }
        return *value;
    }

    Row& row_named(std::string_view name) {
        const auto found = rows_.find(name);
        if (found == rows_.end()) {
            draft_.refuse("ROWS has no row ", excerpt(name));
        }
        return found->second;
    }

    void enter_column(std::string_view name) {
        const auto [place, is_new] = column_of_.emplace(name, static_cast<Vertex>(columns_.size()));
        if (is_new) {
            columns_.emplace_back();
            draft_.variables.push_back({.name = std::string(name), .integer = integers_});
        } else if (draft_.variables[place->second].integer != integers_) {
            draft_.refuse(excerpt(name), " stands both within and outside the integer markers");
        } else if (place->second != column_) {
            draft_.note("the column ", excerpt(name), " comes again; its entries add up");
        }
        column_name_ = name;
        column_ = place->second;
    }

    void read_entries(Fields fields) {
        if (fields.size() < 3 || fields.size() % 2 == 0) {
            draft_.refuse(
                "a line of COLUMNS has a variable, and pairs of a row and a number; this "
                "one starts with ",
                excerpt(fields[0]), " and has ", fields.size(),
                fields.size() == 1 ? " field" : " fields");
        }
        if (fields[0] != column_name_) {
            enter_column(fields[0]);
        }
        for (std::size_t n = 1; n < fields.size(); n += 2) {
            Row& row = row_named(fields[n]);
            const double value = draft_.finite(number(fields[n + 1]));
            if (row.type == 'N' && fields[n] == objective_) {
                if (std::exchange(columns_[column_].has_cost, true)) {
                    draft_.refuse(excerpt(fields[0]), " has a second cost");
                }
                draft_.variables[column_].cost = value;
            } else if (row.type != 'N' && value != 0) {
                if (std::exchange(row.last_column, column_) == column_) {
                    draft_.note(excerpt(fields[0]), " is in ", excerpt(fields[n]),
                                " twice; the entries add up");
                }
                draft_.entries.push_back({row.number, column_, value});
            }
        }
    }

    void set_once(std::optional<double>& place, double value, std::string_view name) const {
        if (place && *place != value) {
            draft_.refuse(heading_, " gives ", excerpt(name), " both ", *place, " and ", value);
        }
        place = value;
    }

    /// The set's name may be left out, which makes the number of fields even.
    void read_sides(Fields fields, MpsSets& sets, std::optional<double> Row::* side) {
        if (fields.size() < 2) {
            draft_.refuse("a line of ", heading_, " has a row and a number; got only ",
                          excerpt(fields[0]));
        }
        const std::size_t first = fields.size() % 2;
        for (std::size_t n = first; n < fields.size(); n += 2) {
            Row& row = row_named(fields[n]);
            const double value = number(fields[n + 1]);
            if (!sets.counts(first == 1 ? fields[0] : "", fields[n], draft_.line)) {
                continue;
            }
            set_once(row.*side, value, fields[n]);
            row.line = draft_.line;
            if (row.type == 'N' && side == &Row::range) {
                draft_.note("a range on ", excerpt(fields[n]), ", a row of the type N, is ignored");
            } else if (row.type == 'N' && fields[n] == objective_) {
                draft_.constant = 0 - draft_.finite(value);
            }
        }
    }

    /// TYPE [SET] VARIABLE [NUMBER]. Some writers give a number to the types that need none.
    void read_bound(Fields fields) {
        const std::string_view type = fields[0];
        if (is_any_of(type, {"SC", "SI"})) {
            draft_.refuse_nonlinear("a semi-continuous or semi-integer variable");
        }
        const bool valued = is_any_of(type, {"UP", "LO", "FX", "LI", "UI"});
        if ((!valued && !is_any_of(type, {"FR", "MI", "PL", "BV"})) || fields.size() > 4 ||
            fields.size() < (valued ? 3 : 2)) {
            draft_.refuse(
                "a line of BOUNDS has a type such as UP, LO or FR, a set, a variable "
                "and a number; this one starts with ",
                excerpt(type));
        }
        const bool has_set =
            fields.size() == 4 || (fields.size() == 3 && !valued &&
                                   (column_of_.contains(fields[2]) || !mps_number(fields[2])));
        const std::string_view name = fields[has_set ? 2 : 1];
        const bool has_number = fields.size() == (has_set ? 4 : 3);
        const double value = has_number ? as_bound(number(fields.back())) : 0;
        const auto found = column_of_.find(name);
        if (found == column_of_.end()) {
            draft_.refuse("COLUMNS has no variable ", excerpt(name));
        }
        if (bound_sets_.counts(has_set ? fields[1] : "", name, draft_.line)) {
            bound(draft_.variables[found->second], columns_[found->second], type, value);
        }
    }

    void bound(ProgramPart& variable, Column& column, std::string_view type, double value) {
        const auto is = [&](std::initializer_list<std::string_view> types) {
            return is_any_of(type, types);
        };
        if (is({"LO", "LI", "FX"})) {
            set_once(column.lower, variable.lower = value, variable.name);
        }
        if (is({"UP", "UI", "FX"})) {
            set_once(column.upper, variable.upper = value, variable.name);
        }
        if (is({"MI", "FR", "BV"})) {
            variable.lower = is({"BV"}) ? 0 : -infinity;
        }
        if (is({"PL", "FR", "BV"})) {
            variable.upper = is({"BV"}) ? 1 : infinity;
        }
        if (column.lower.value_or(variable.lower) != variable.lower ||
            column.upper.value_or(variable.upper) != variable.upper) {
            draft_.refuse(type, " contradicts an earlier bound of ", excerpt(variable.name));
        }
        variable.integer = variable.integer || is({"LI", "UI", "BV"});
        column.has_lower = column.has_lower || !is({"UP", "UI", "PL"});
        column.bound_line = draft_.line;
        draft_.require_reachable(variable);
    }

    void settle_rows() {
        if (!objective_.empty() && row_named(objective_).type != 'N') {
            draft_.refuse("the objective ", excerpt(objective_), " must be a row of the type N");
        }
        for (const auto& [name, row] : rows_) {
            if (row.type == 'N') {
                continue;
            }
            // A range reaches down from the side of an L row, and up from that of a G row. In an
            // E row its sign says which way.
            const double rhs = row.rhs.value_or(0);
            const double width = row.range ? std::abs(*row.range) : infinity;
            const bool down = row.type == 'L' || (row.type == 'E' && row.range.value_or(0) < 0);
            const bool up = row.type == 'G' || (row.type == 'E' && row.range.value_or(0) > 0);
            const auto far = [&](double way) {
                return std::isinf(width) ? way * infinity : rhs + way * width;
            };
            ProgramPart& part = draft_.rows[row.number];
            part.lower = as_bound(down ? far(-1) : rhs);
            part.upper = as_bound(up ? far(1) : rhs);
            draft_.line = row.line;
            draft_.require_reachable(part);
        }
    }

    void settle_variables() {
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            ProgramPart& variable = draft_.variables[i];
            if (variable.integer && columns_[i].bound_line == 0) {
                variable.upper = 1;
            } else if (variable.upper < 0 && !columns_[i].has_lower) {
                draft_.line = columns_[i].bound_line;
                draft_.refuse(excerpt(variable.name),
                              " has a negative upper bound and no lower one, which is 0 to some "
                              "solvers and minus infinity to others; add a line LO or MI");
            }
        }
        // Spaces become underscores, unless that is the name of another.
        for (auto* parts : {&draft_.variables, &draft_.rows}) {
            std::unordered_set<std::string> taken;
            for (std::size_t n = 0; fixed_ && n < parts->size(); ++n) {
                taken.insert((*parts)[n].name);
            }
            for (std::size_t n = 0; fixed_ && n < parts->size(); ++n) {
                std::string name = (*parts)[n].name;
                std::ranges::replace(name, ' ', '_');
                if (taken.insert(name).second) {
                    (*parts)[n].name = name;
                }
            }
        }
    }

    ProgramDraft& draft_;
    bool fixed_;
    MpsSection section_ = MpsSection::name;
    std::string_view heading_;
    std::vector<std::string_view> words_;
    std::string_view objective_;
    std::unordered_map<std::string_view, Row> rows_;
    std::unordered_map<std::string_view, Vertex> column_of_;
    std::vector<Column> columns_;
    std::string_view column_name_;
    Vertex column_ = -1;
    bool integers_ = false;
    bool has_epilogue_ = false;
    MpsSets rhs_sets_;
    MpsSets range_sets_;
    MpsSets bound_sets_;
};

}  // namespace hgnn::detail
