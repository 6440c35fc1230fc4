// Counts the rows of a table that were merged or passed over, so that none goes unreported.
#pragma once

#include <string>
#include <vector>

#include "hgnn/core/error.hpp"
#include "hgnn/core/matrix.hpp"

namespace hgnn::detail {

class Tally {
public:
    void add(Index line) { first_line_ = count_++ == 0 ? line : first_line_; }

    /// Adds "FILE: WHAT: COUNT (first at line N)", if there were any.
    void report(const std::string& file, const std::string& what,
                std::vector<std::string>& notes) const {
        if (count_ > 0) {
            notes.push_back(
                concat(file, ": ", what, ": ", count_, " (first at line ", first_line_, ")"));
        }
    }

private:
    Index count_ = 0;
    Index first_line_ = 0;
};

}  // namespace hgnn::detail
