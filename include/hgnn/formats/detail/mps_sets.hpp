// RHS, RANGES and BOUNDS of an MPS file may each hold several named sets, of which the first
// counts.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "hgnn/formats/detail/program_draft.hpp"

namespace hgnn::detail {

class MpsSets {
public:
    /// Whether a line of `set` counts. `target` is its row or variable.
    bool counts(std::string_view set, std::string_view target, Index line) {
        first_ = first_.value_or(set);
        if (set == *first_ || set.empty()) {
            targets_.push_back(target);
            return true;
        }
        if (other_targets_.empty()) {
            other_ = set;
            other_line_ = line;
        }
        other_targets_.insert(target);
        return false;
    }

    /// A set that has nothing in common with the first may be meant to go on with it.
    void close(ProgramDraft& draft) const {
        if (other_targets_.empty()) {
            return;
        }
        draft.line = other_line_;
        if (std::ranges::none_of(targets_,
                                 [&](auto name) { return other_targets_.contains(name); })) {
            draft.refuse("some solvers ignore the second set ", excerpt(other_),
                         " and some add it to ", excerpt(*first_),
                         "; give both one name, or delete one");
        }
        draft.note("the set ", excerpt(other_), " and any later one are ignored; ",
                   excerpt(*first_), " counts");
    }

private:
    std::optional<std::string_view> first_;
    std::string_view other_;
    Index other_line_ = 0;
    std::vector<std::string_view> targets_;
    std::unordered_set<std::string_view> other_targets_;
};

}  // namespace hgnn::detail
