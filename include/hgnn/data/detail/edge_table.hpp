// Reads the edge tables that a manifest names.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "hgnn/data/detail/edge_queue.hpp"
#include "hgnn/data/detail/end_reader.hpp"
#include "hgnn/data/detail/found_edges.hpp"

namespace hgnn::detail {

/// A row joins each of its `from` ids to each of its `to` ids.
class EdgeTableReader {
public:
    EdgeTableReader(const EdgeSource& source, Loading& loading)
        : source_(source),
          loading_(loading),
          table_(source.table,
                 wanted_columns({source.ends[0].cells.columns,
                                 source.ends[1].cells.columns,
                                 {source.weight, source.relation_column, source.ends[0].type_column,
                                  source.ends[1].type_column}})),
          from_(table_, source.ends[0], loading),
          to_(table_, source.ends[1], loading),
          numbers_(table_.number_reader()),
          weight_column_(source.weight.empty() ? 0 : table_.column(source.weight)) {}

    /// Returns the edge type, if the manifest names it. Otherwise the edges go to `found`.
    std::set<Index> read(FoundEdges& found) {
        if (!source_.relation_column.empty() || !from_.has_one_type() || !to_.has_one_type()) {
            read_typed_rows(found);
            return {};
        }
        const Index type =
            loading_.builder.add_edge_type(source_.name, source_.ends[0].type, source_.ends[1].type,
                                           {.symmetric = source_.symmetric});
        EdgeQueue queue(loading_.builder, type);
        while (table_.next()) {
            const auto heads = from_.ids();
            const auto tails = to_.ids();
            if (const std::size_t edges = heads.size() * tails.size();
                edges == 1 && source_.weight.empty()) {
                queue.push(heads, tails, std::nullopt);  // the usual row, with nothing to check
            } else {
                queue.push(heads, tails, weight(edges));
            }
        }
        queue.flush();
        report();
        return {type};
    }

private:
    void read_typed_rows(FoundEdges& found) {
        const bool named = source_.relation_column.empty();
        const std::size_t relation_column = named ? 0 : table_.column(source_.relation_column);
        while (table_.next()) {
            const std::string_view relation = named ? source_.name : table_[relation_column];
            const auto head_ids = from_.ids();
            const auto tail_ids = to_.ids();
            const auto own_weight =
                weight(relation.empty() ? 0 : head_ids.size() * tail_ids.size());
            const auto& heads = from_.vertices(head_ids, relation);
            const auto& tails = to_.vertices(tail_ids, relation);
            for (const TypedVertex head : heads) {
                for (std::size_t n = 0; !relation.empty() && n < tails.size(); ++n) {
                    found.edges(source_, relation, head.type, tails[n].type, table_)
                        .push_back({head.vertex, tails[n].vertex, own_weight});
                }
            }
        }
        report();
    }

    /// The weight of the current row's edges. If they are none, any end is still a vertex.
    std::optional<double> weight(std::size_t edges) {
        constexpr std::size_t most_edges_per_row = 1'000'000;
        if (edges > most_edges_per_row) {
            table_.fail<LimitError>("one row may give ", most_edges_per_row, " edges");
        }
        if (edges == 0) {
            blank_.add(table_.line());
        }
        if (edges == 0 || source_.weight.empty()) {
            return std::nullopt;
        }
        const std::string_view cell = table_[weight_column_];
        if (is_missing_number(cell)) {
            unweighted_.add(table_.line());
            return std::nullopt;
        }
        const auto number = numbers_.read(cell, table_.line());
        if (!number) {
            table_.fail(
                "the weight ", excerpt(cell),
                R"( is not a plain number. Correct it, or state the table's "decimal" mark in the manifest)");
        }
        if (*number <= 0) {
            unwalkable_.add(table_.line());
        }
        return number;
    }

    void report() const {
        Notes& notes = loading_.notes;
        numbers_.finish();
        from_.report(source_.allow_unmatched);
        to_.report(source_.allow_unmatched);
        table_.report(notes);
        blank_.report(table_,
                      concat("rows with a blank id", source_.has_type_columns() ? " or type" : "",
                             ", which give no '", source_.name, "' edge"),
                      notes);
        unwalkable_.remark(table_, "weights of 0 or less, which random walks do not follow", notes);
        unweighted_.report(table_, "rows without a weight, which counts as 1", notes);
    }

    const EdgeSource& source_;
    Loading& loading_;
    Table table_;
    EndReader from_;
    EndReader to_;
    NumberReader numbers_;
    std::size_t weight_column_;
    Tally blank_;
    Tally unweighted_;
    Tally unwalkable_;
};

}  // namespace hgnn::detail
