// The column whose values a question lists. Those of a key are vertices, with all that is known of
// them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "hgnn/data/detail/question/question_tables.hpp"
#include "hgnn/graph/asked.hpp"
#include "hgnn/graph/dataset.hpp"

namespace hgnn::detail {

class ListedColumn {
public:
    /// It must be made before the tables are read, and refers to them.
    ListedColumn(QuestionTables& tables, std::size_t number, const Word& column) {
        QuestionTable& table = tables[number];
        const auto offer = [&](QuestionTable::Key& key) {
            if (key.cells.columns.size() == 1 && same_letters(key.cells.columns[0], column.text)) {
                key.needed = true;
                key_ = &key;
            }
        };
        offer(table.own);
        std::ranges::for_each(table.foreign, offer);
        if (!table.comes_with_row(column.text) &&
            std::ranges::any_of(table.features, [&](const FeatureSource& feature) {
                return same_letters(feature.column, column.text);
            })) {
            fail_at(column, "its cells are known only after their rows, so they cannot be listed");
        }
    }

    [[nodiscard]] Vertex target(const QuestionColumn& column, Vertex row) const {
        return key_ != nullptr ? key_->vertices[row] : column.cells[row];
    }

    [[nodiscard]] AskedList describe(const QuestionColumn& column) const {
        return key_ != nullptr ? AskedList{key_->type} : AskedList{column.name.text, column.values};
    }

private:
    const QuestionTable::Key* key_ = nullptr;
};

/// The place of each of a table's rows among the features that have the `key`, which it sets. It is
/// empty if they have none.
inline std::vector<Vertex> feature_rows(const QuestionTable& table, const Dataset<float>& data,
                                        std::string& key) {
    if (!table.own.type.empty()) {
        key = table.own.type;
        return table.own.vertices;
    }
    const auto edges = data.edge_tables.find(table.name);
    if (edges == data.edge_tables.end() || table.foreign.size() != 2) {
        return {};
    }
    key = edge_encoding_key(table.name);
    std::vector<Vertex> places;
    Vertex count = 0;
    for (std::size_t row = 0; row < table.times.size(); ++row) {
        const bool joins =
            table.foreign[0].vertices[row] >= 0 && table.foreign[1].vertices[row] >= 0;
        places.push_back(joins ? count++ : -1);
    }
    return count == std::ssize(edges->second.from) ? places : std::vector<Vertex>();
}

}  // namespace hgnn::detail
