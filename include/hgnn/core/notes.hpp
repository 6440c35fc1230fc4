// What loading tells people about their data.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/error.hpp"

namespace hgnn::detail {

/// Holds each note once, since a table may be read for several entries.
class Notes {
public:
    explicit Notes(bool strict = false) : strict_(strict) {}

    /// About data that was dropped, merged or guessed, which strict reading refuses.
    template <class... Parts>
    void add(const Parts&... note) {
        require<DataError>(!strict_, note..., "; `strict` refuses that");
        remark(note...);
        losses_.push_back(concat(note...));
    }

    /// About data that was read as it stands.
    template <class... Parts>
    void remark(const Parts&... note) {
        if (std::string text = concat(note...); std::ranges::find(all_, text) == all_.end()) {
            all_.push_back(std::move(text));
        }
    }

    [[nodiscard]] const std::vector<std::string>& all() const { return all_; }

    /// Those that add() was given.
    [[nodiscard]] const std::vector<std::string>& losses() const { return losses_; }

private:
    bool strict_;
    std::vector<std::string> all_;
    std::vector<std::string> losses_;
};

}  // namespace hgnn::detail
