// Named inputs for any other learner, and their files.
#pragma once

#include <filesystem>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/types.hpp"
#include "hgnn/formats/text.hpp"
#include "hgnn/graph/labels.hpp"

namespace hgnn {

/// A row for each example.
struct FeatureTable {
    std::vector<std::string> names{};  ///< of the matrix's columns
    std::vector<std::string> ids{};
    std::vector<std::string> times{};   ///< empty without time
    std::vector<std::string> parts{};   ///< "train", "validation", "test" or empty
    std::vector<std::string> labels{};  ///< empty where unknown; several are joined by |
    Matrix<float> matrix{};

    /// Sets `parts` and `labels`, for examples that are the rows of `all`.
    void set_labels(const Labels& all, const Split& split) {
        parts.assign(all.rows(), "");
        labels.assign(all.rows(), "");
        for (const auto& [name, rows] :
             {std::pair("train", &split.train), std::pair("validation", &split.validation),
              std::pair("test", &split.test)}) {
            for (const Vertex row : *rows) {
                parts.at(row) = name;
            }
        }
        for (const Vertex row : all.labelled()) {
            labels[row] = all.numeric() ? detail::shortest(all.values({&row, 1})[0]) : "";
            for (const Vertex label : all.of(row)) {
                labels[row] += (labels[row].empty() ? "" : "|") + all.class_names()[label];
            }
        }
    }
};

/// Writes CSV with the columns id, time if there is one, part, label and then the named ones. For
/// NAME.npy it writes the matrix there, its columns' names in NAME.names.csv, and the other columns
/// in NAME.rows.csv. The files are for programs, so text reads back as it is.
void write_features(const std::filesystem::path& file, const FeatureTable& table);

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/run/feature_table-inl.hpp"
#endif
