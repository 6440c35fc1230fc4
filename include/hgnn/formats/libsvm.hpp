// Training files for LIBSVM and LIBLINEAR: a class and then index:value pairs on each line.
#pragma once

#include <filesystem>
#include <ostream>
#include <span>

#include "hgnn/core/relation.hpp"
#include "hgnn/formats/file.hpp"

namespace hgnn {
namespace detail {

/// list_row(row, emit) calls emit(index, value) by ascending index.
inline void write_libsvm_rows(const std::filesystem::path& file, Index rows,
                              std::span<const Vertex> classes, const auto& list_row) {
    require(classes.empty() || std::ssize(classes) == rows, "shape mismatch: ", classes.size(),
            " classes for ", rows, " rows");
    write_file(file, [&](std::ostream& out) {
        for (Index row = 0; row < rows; ++row) {
            out << (classes.empty() ? 0 : classes[row]);
            list_row(row, [&](Index index, double value) {
                out << ' ' << index << ':' << shortest(value);
            });
            out << '\n';
        }
    });
}

}  // namespace detail

/// Sparse features, whose indices count from 1. Without classes, every row has the class 0.
inline void write_libsvm(const std::filesystem::path& file,
                         const Relation<Weighted<double>>& features,
                         std::span<const Vertex> classes = {}) {
    detail::write_libsvm_rows(file, features.rows(), classes, [&](Index row, const auto& emit) {
        features.for_each_in_row(row, [&](Index column, double value) { emit(column + 1, value); });
    });
}

/// A precomputed kernel, for `svm-train -t 4`. Index 0 holds the row's number, counted from 1.
inline void write_libsvm_kernel(const std::filesystem::path& file, const Matrix<double>& gram,
                                std::span<const Vertex> classes = {}) {
    detail::require_shape(gram, gram.rows(), gram.rows(), "the Gram matrix");
    detail::write_libsvm_rows(file, gram.rows(), classes, [&](Index row, const auto& emit) {
        emit(0, static_cast<double>(row + 1));
        for (Index column = 0; column < gram.cols(); ++column) {
            emit(column + 1, gram(row, column));
        }
    });
}

}  // namespace hgnn
