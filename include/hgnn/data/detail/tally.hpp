// Counts the rows of a table that were merged or passed over, so that none goes unreported.
#pragma once

#include <string>

#include "hgnn/tables/table.hpp"

namespace hgnn::detail {

class Tally {
public:
    void add(Index place) { first_ = count_++ == 0 ? place : first_; }

    /// Notes "TABLE: WHAT: COUNT (first at line N)", if there were any.
    void report(const TableOrigin& table, const std::string& what, Notes& notes) const {
        if (count_ > 0) {
            notes.add(text(table, what));
        }
    }
    void report(const Table& table, const std::string& what, Notes& notes) const {
        report(table.origin(), what, notes);
    }

    /// The same for rows from which nothing is lost.
    void remark(const TableOrigin& table, const std::string& what, Notes& notes) const {
        if (count_ > 0) {
            notes.remark(text(table, what));
        }
    }
    void remark(const Table& table, const std::string& what, Notes& notes) const {
        remark(table.origin(), what, notes);
    }

private:
    [[nodiscard]] std::string text(const TableOrigin& table, const std::string& what) const {
        return concat(table.name, ": ", what, ": ", count_, " (first at ", table.within(first_),
                      ")");
    }

    Index count_ = 0;
    Index first_ = 0;
};

}  // namespace hgnn::detail
