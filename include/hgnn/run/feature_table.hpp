// Named inputs for any other learner, and their files.
#pragma once

#include <filesystem>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/formats/csv_output.hpp"
#include "hgnn/formats/npy.hpp"
#include "hgnn/graph/labels.hpp"

namespace hgnn {

/// A row for each example.
template <Real Scalar>
struct FeatureTable {
    std::vector<std::string> names{};  ///< of the matrix's columns
    std::vector<std::string> ids{};
    std::vector<std::string> times{};   ///< empty without time
    std::vector<std::string> parts{};   ///< "train", "validation", "test" or empty
    std::vector<std::string> labels{};  ///< empty where unknown; several are joined by |
    Matrix<Scalar> matrix{};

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
template <Real Scalar>
void write_features(const std::filesystem::path& file, const FeatureTable<Scalar>& table) {
    using detail::exact_csv_cell;
    detail::require_shape(table.matrix, std::ssize(table.ids), std::ssize(table.names),
                          "the matrix of features");
    const bool npy = file.extension() == ".npy";
    const auto beside = [&](const char* ending) {
        return std::filesystem::path(file).replace_extension(ending);
    };
    if (npy) {
        write_npy(file, table.matrix);
        detail::write_file(beside(".names.csv"), [&](std::ostream& out) {
            out << "name\n";
            for (const std::string& name : table.names) {
                out << exact_csv_cell(name) << '\n';
            }
        });
    }
    const Index width = npy ? 0 : table.matrix.cols();
    detail::write_file(npy ? beside(".rows.csv") : file, [&](std::ostream& out) {
        out << (table.times.empty() ? "id" : "id,time") << ",part,label";
        for (Index c = 0; c < width; ++c) {
            const std::string& name = table.names[c];
            const bool taken = name == "id" || name == "time" || name == "part" || name == "label";
            out << ',' << exact_csv_cell(taken ? "self: " + name : name);
        }
        for (Index row = 0; row < table.matrix.rows(); ++row) {
            out << '\n'
                << exact_csv_cell(table.ids[row])
                << (table.times.empty() ? "" : ',' + exact_csv_cell(table.times.at(row))) << ','
                << table.parts.at(row) << ',' << exact_csv_cell(table.labels.at(row));
            for (Index c = 0; c < width; ++c) {
                out << ',' << detail::shortest(table.matrix(row, c));
            }
        }
        out << '\n';
    });
}

}  // namespace hgnn
