// The definitions of feature_table.hpp.
#pragma once

#include <filesystem>
#include <string>

#include "hgnn/formats/csv_output.hpp"
#include "hgnn/formats/npy.hpp"
#include "hgnn/run/feature_table.hpp"

namespace hgnn {

HGNN_INLINE void write_features(const std::filesystem::path& file, const FeatureTable& table) {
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
