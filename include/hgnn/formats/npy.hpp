// NumPy's .npy format, for matrices of features and embeddings.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <ostream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/core/matrix.hpp"
#include "hgnn/formats/file.hpp"
#include "hgnn/formats/text.hpp"

namespace hgnn {
namespace detail {

static_assert(std::endian::native == std::endian::little,
              "hgnn's binary formats are little-endian");

inline constexpr std::string_view npy_magic = "\x93NUMPY";

template <class Number>
std::string_view bytes_of(const Number* numbers, Index count) {
    return {reinterpret_cast<const char*>(numbers), count * sizeof(Number)};
}

/// Converts rows x cols numbers of type Stored, which must be all of `data`.
template <class Stored, Real Scalar>
Matrix<Scalar> decode_matrix(std::string_view data, Index rows, Index cols, std::string_view name) {
    const auto count = static_cast<Index>(data.size() / sizeof(Stored));
    require<DataError>(rows >= 0 && cols >= 0 && data.size() % sizeof(Stored) == 0 &&
                           (cols == 0 ? count == 0 : count % cols == 0 && count / cols == rows),
                       name, ": ", data.size(), " bytes of data do not make ", rows, " x ", cols,
                       " numbers; the file is truncated or damaged");
    Matrix<Scalar> matrix(rows, cols);
    for (Index at = 0; at < count; ++at) {
        Stored number{};
        std::memcpy(static_cast<void*>(&number), data.data() + at * sizeof(Stored), sizeof(Stored));
        matrix.data()[at] = static_cast<Scalar>(number);
    }
    return matrix;
}

template <Real Scalar>
using MatrixDecoder = Matrix<Scalar> (*)(std::string_view, Index, Index, std::string_view);

/// Reverses the bytes of each whole number in `data`.
inline std::string swap_bytes(std::string_view data, std::size_t number_size) {
    std::string swapped(data);
    for (std::size_t at = 0; at + number_size <= swapped.size(); at += number_size) {
        std::ranges::reverse(std::span(swapped).subspan(at, number_size));
    }
    return swapped;
}

/// A type is a byte order, a kind and a size, as in "<f4". The order ">" is big-endian. Writers
/// differ in which of "<", "=", "|" or nothing they put for the other.
template <Real Scalar>
Matrix<Scalar> decode_npy_data(std::string_view type, std::string_view data, Index rows, Index cols,
                               std::string_view name) {
    const std::vector<std::pair<std::string_view, MatrixDecoder<Scalar>>> decoders = {
        {"f4", decode_matrix<float, Scalar>},         {"f8", decode_matrix<double, Scalar>},
        {"f2", decode_matrix<Eigen::half, Scalar>},   {"i8", decode_matrix<std::int64_t, Scalar>},
        {"i4", decode_matrix<std::int32_t, Scalar>},  {"i2", decode_matrix<std::int16_t, Scalar>},
        {"i1", decode_matrix<std::int8_t, Scalar>},   {"u8", decode_matrix<std::uint64_t, Scalar>},
        {"u4", decode_matrix<std::uint32_t, Scalar>}, {"u2", decode_matrix<std::uint16_t, Scalar>},
        {"u1", decode_matrix<std::uint8_t, Scalar>},  {"b1", decode_matrix<std::uint8_t, Scalar>}};
    const std::string_view kind_and_size = type.substr(type.find_first_of("<>=|") == 0 ? 1 : 0);
    for (const auto& [known, decode] : decoders) {
        if (kind_and_size == known) {
            return type.starts_with('>')
                       ? decode(swap_bytes(data, known[1] - '0'), rows, cols, name)
                       : decode(data, rows, cols, name);
        }
    }
    fail<DataError>(name, ": the array's type ", excerpt(type),
                    " is not a real number of up to 8 bytes; save it with .astype('float32')");
}

/// Python 2 writes its long integers as "3L".
inline Index npy_dimension(std::string_view text, std::string_view name) {
    const bool suffix = text.ends_with('L') || text.ends_with('l');
    const Index size = parse<Vertex>(text.substr(0, text.size() - (suffix ? 1 : 0))).value_or(-1);
    require<DataError>(size >= 0, name, ": the array's shape has ", excerpt(text),
                       ", which is not a size below 2^31");
    return size;
}

struct NpyHeader {
    std::string type{};
    Index rows = 0;
    Index cols = 0;
    bool by_columns = false;
    std::size_t size = 0;  ///< in bytes
};

inline NpyHeader parse_npy_header(std::string_view bytes, std::string_view name) {
    require<DataError>(bytes.size() >= 12 && bytes.starts_with(npy_magic), name,
                       ": not a .npy file");
    require<DataError>(bytes[6] >= 1 && bytes[6] <= 3, name, ": unknown .npy version ",
                       int{bytes[6]});
    const std::size_t start = bytes[6] == 1 ? 10 : 12;
    std::uint32_t length = 0;
    std::memcpy(&length, &bytes[8], start - 8);
    require<DataError>(length <= bytes.size() - start, name, ": the file is truncated");
    // The header is a Python dict: {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }
    std::string dict(bytes.substr(start, length));
    std::ranges::replace(dict, '"', '\'');
    const std::string_view header = dict;
    const auto value = [&](std::string_view key, char open, const char* close) {
        const std::size_t at = header.find(key);
        const std::size_t first =
            at == std::string_view::npos ? at : header.find(open, at + key.size());
        require<DataError>(first != std::string_view::npos, name, ": the .npy header lacks ", key);
        return trim(header.substr(first + 1, header.find_first_of(close, first + 1) - first - 1));
    };
    std::vector<std::string_view> shape;
    split_values(value("'shape'", '(', ")"), ",", shape);
    require<DataError>(shape.size() == 1 || shape.size() == 2, name, ": the array has ",
                       shape.size(), " dimensions; a matrix needs 1 or 2");
    const Index rows = npy_dimension(shape[0], name);
    const Index cols = shape.size() == 2 ? npy_dimension(shape[1], name) : 1;
    // The name of a record's first field, such as 'f2', could pass for a type.
    require<DataError>(!value("'descr'", ':', ",").starts_with('['), name,
                       ": the array holds records; save its numbers as a plain array");
    return {std::string(value("'descr'", '\'', "'")), rows, cols,
            value("'fortran_order'", ':', ",}") == "True", start + length};
}

template <Real Scalar>
Matrix<Scalar> parse_npy(std::string_view bytes, std::string_view name) {
    const auto [type, rows, cols, by_columns, size] = parse_npy_header(bytes, name);
    if (by_columns) {
        return decode_npy_data<Scalar>(type, bytes.substr(size), cols, rows, name).transpose();
    }
    return decode_npy_data<Scalar>(type, bytes.substr(size), rows, cols, name);
}

/// Some rows, which are ascending, of a file that need not fit the memory. It must have `all`.
inline Matrix<float> read_npy_rows(const std::filesystem::path& path, std::span<const Index> rows,
                                   Index all) {
    constexpr Index longest_header = 1 << 16;
    const std::string name = path.string();
    const NpyHeader header = parse_npy_header(read_stretch(path, 0, longest_header), name);
    require<DataError>(header.rows == all, name, " has ", header.rows, " rows and its table has ",
                       all);
    const Index size = header.type.empty() ? 0 : header.type.back() - '0';
    const Index at_once = std::max<Index>((1 << 18) / std::max<Index>(header.cols, 1), 1);
    const auto numbers = [&](Index first, Index count, Index cols) {
        return decode_npy_data<float>(
            header.type,
            read_stretch(path, static_cast<Index>(header.size) + first * size, count * cols * size),
            count, cols, name);
    };
    Matrix<float> chosen(std::ssize(rows), header.cols);
    for (Index n = 0; n < chosen.rows();) {
        const Index first = rows[n];
        const Index count = std::ranges::lower_bound(rows, first + at_once)[-1] - first + 1;
        Matrix<float> some = header.by_columns ? Matrix<float>(count, header.cols)
                                               : numbers(first * header.cols, count, header.cols);
        for (Index column = 0; header.by_columns && column < header.cols; ++column) {
            some.col(column) = numbers(column * all + first, count, 1);
        }
        for (; n < chosen.rows() && rows[n] < first + count; ++n) {
            chosen.row(n) = some.row(rows[n] - first);
        }
    }
    return chosen;
}

}  // namespace detail

/// Reads an array of numbers or booleans, stored by rows or by columns and in either byte order.
/// One dimension gives one column.
template <Real Scalar>
Matrix<Scalar> read_npy(const std::filesystem::path& path) {
    return detail::parse_npy<Scalar>(detail::read_file(path), path.string());
}

template <Real Scalar>
void write_npy(const std::filesystem::path& path, const Matrix<Scalar>& matrix) {
    std::string header =
        detail::concat("{'descr': '<f", sizeof(Scalar), "', 'fortran_order': False, 'shape': (",
                       matrix.rows(), ", ", matrix.cols(), "), }");
    // With the ten bytes before it, the header ends on a multiple of 64.
    header.append(63 - (10 + header.size()) % 64, ' ').append("\n");
    const auto length = static_cast<std::uint16_t>(header.size());
    detail::write_file(path, [&](std::ostream& out) {
        out << detail::npy_magic << '\1' << '\0' << detail::bytes_of(&length, 1) << header
            << detail::bytes_of(matrix.data(), matrix.size());
    });
}

}  // namespace hgnn
