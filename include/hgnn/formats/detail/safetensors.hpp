// The safetensors format: the length of a JSON header in 8 bytes, the header, and the raw numbers.
#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/formats/json.hpp"
#include "hgnn/formats/npy.hpp"

namespace hgnn::detail {

inline constexpr std::size_t checksum_digits = 16;

/// Whether the bytes are as TensorWriter::sealed_bytes wrote them.
inline bool is_sealed(std::string_view bytes) {
    return bytes.size() > checksum_digits &&
           bytes.ends_with(checksum_of_bytes(bytes.substr(0, bytes.size() - checksum_digits)));
}

class TensorWriter {
public:
    template <Real Scalar>
    void add(const std::string& name, const Matrix<Scalar>& matrix) {
        add(name, sizeof(Scalar) == 4 ? "F32" : "F64", {matrix.rows(), matrix.cols()},
            bytes_of(matrix.data(), matrix.size()));
    }

    void add_integers(const std::string& name, std::span<const Vertex> numbers) {
        add(name, "I32", {std::ssize(numbers)}, bytes_of(numbers.data(), std::ssize(numbers)));
    }

    /// Add text last, so that the numbers before it stay aligned.
    void add_text(const std::string& name, std::string_view text) {
        add(name, "U8", {std::ssize(text)}, text);
    }

    [[nodiscard]] std::string bytes() const {
        std::string header = header_.dump();
        header.append((8 - header.size() % 8) % 8, ' ');
        const std::uint64_t length = header.size();
        return std::string(bytes_of(&length, 1)) + header + data_;
    }

    /// bytes(), ending in a text "checksum" that covers all before it. See is_sealed.
    [[nodiscard]] std::string sealed_bytes() && {
        add_text("checksum", std::string(checksum_digits, '0'));
        std::string all = bytes();
        all.resize(all.size() - checksum_digits);
        all += checksum_of_bytes(all);
        return all;
    }

private:
    void add(const std::string& name, const char* type, const std::vector<Index>& shape,
             std::string_view bytes) {
        require(is_utf8(name), "the name ", excerpt(name), " is not UTF-8");
        header_[name] = {{"dtype", type},
                         {"shape", shape},
                         {"data_offsets", {data_.size(), data_.size() + bytes.size()}}};
        data_.append(bytes);
    }

    nlohmann::json header_ = nlohmann::json::object();
    std::string data_;
};

class TensorFile {
public:
    TensorFile(std::string bytes, std::string name)
        : name_(std::move(name)), bytes_(std::move(bytes)) {
        std::uint64_t length = 0;
        std::memcpy(&length, bytes_.data(), std::min<std::size_t>(8, bytes_.size()));
        require<DataError>(
            bytes_.size() >= 8 && length <= bytes_.size() - 8 && length <= largest_json, name_,
            ": not a safetensors file, or a truncated one");
        const Json header = parse_json(std::string_view(bytes_).substr(8, length), name_);
        require<DataError>(header.is_object(), name_, ": the safetensors header is not an object");
        for (const auto& item : header.items()) {
            if (item.key() != "__metadata__") {
                tensors_.emplace(item.key(), describe(item.key(), item.value(), 8 + length));
            }
        }
    }

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] bool has(const std::string& tensor) const { return tensors_.contains(tensor); }
    [[nodiscard]] std::vector<std::string> names() const {
        std::vector<std::string> all;
        all.reserve(tensors_.size());
        for (const auto& entry : tensors_) {
            all.push_back(entry.first);
        }
        return all;
    }

    /// The last dimension gives the columns, and all the others together the rows.
    template <Real Scalar>
    [[nodiscard]] Matrix<Scalar> matrix(const std::string& tensor) const {
        const Tensor& found = find(tensor);
        const std::string where = concat(name_, ": tensor '", tensor, "'");
        const std::map<std::string_view, MatrixDecoder<Scalar>> decoders = {
            {"F32", decode_matrix<float, Scalar>},
            {"F64", decode_matrix<double, Scalar>},
            {"F16", decode_matrix<Eigen::half, Scalar>},
            {"BF16", decode_matrix<Eigen::bfloat16, Scalar>}};
        require<DataError>(decoders.contains(found.type), where, " has the type ",
                           excerpt(found.type), ", not a floating-point one");
        Matrix<Scalar> values =
            decoders.at(found.type)(text(tensor), found.rows, found.cols, where);
        require<DataError>(values.size() == 0 || values.allFinite(), where,
                           " holds NaN or infinity");
        return values;
    }

    /// Overwrites `into`, whose shape the tensor must have.
    template <Real Scalar>
    void read(const std::string& tensor, Matrix<Scalar>& into) const {
        Matrix<Scalar> values = matrix<Scalar>(tensor);
        require<DataError>(values.rows() == into.rows() && values.cols() == into.cols(), name_,
                           ": tensor '", tensor, "' is ", values.rows(), " x ", values.cols(),
                           ", expected ", into.rows(), " x ", into.cols());
        into = std::move(values);
    }

    [[nodiscard]] std::vector<Vertex> integers(const std::string& tensor) const {
        const Tensor& found = find(tensor);
        require<DataError>(
            found.type == "I32" && found.size == sizeof(Vertex) * found.rows * found.cols, name_,
            ": tensor '", tensor, "' is not a list of 32-bit integers");
        std::vector<Vertex> numbers(found.rows * found.cols);
        std::ranges::copy(text(tensor), reinterpret_cast<char*>(numbers.data()));
        return numbers;
    }

    [[nodiscard]] std::string_view text(const std::string& tensor) const {
        return std::string_view(bytes_).substr(find(tensor).start, find(tensor).size);
    }

private:
    struct Tensor {
        std::string type;
        Index rows = 1;
        Index cols = 1;
        std::size_t start = 0;
        std::size_t size = 0;
    };

    [[nodiscard]] Tensor describe(const std::string& tensor, const Json& entry,
                                  std::size_t data_start) const {
        const auto check = [&](bool condition, const char* cause) {
            require<DataError>(condition, name_, ": tensor ", excerpt(tensor), cause);
        };
        const auto sizes = [&](const char* key) {
            check(entry.contains(key) && entry[key].is_array() &&
                      std::ranges::all_of(entry[key],
                                          [](const Json& n) { return n.is_number_unsigned(); }),
                  " lacks a valid shape or offsets");
            return entry[key].get<std::vector<std::uint64_t>>();
        };
        const auto offsets = sizes("data_offsets");
        check(entry.contains("dtype") && entry["dtype"].is_string(), " lacks a type");
        check(offsets.size() == 2 && offsets[0] <= offsets[1] &&
                  offsets[1] <= bytes_.size() - data_start,
              " lies outside the file, which is truncated or damaged");
        Tensor found{.type = entry["dtype"].get<std::string>(),
                     .start = data_start + offsets[0],
                     .size = offsets[1] - offsets[0]};
        for (const std::uint64_t extent : sizes("shape")) {
            check(extent <= largest_file &&
                      static_cast<double>(found.rows) * static_cast<double>(found.cols) <=
                          largest_file,
                  " is too large");
            found.rows *= std::exchange(found.cols, static_cast<Index>(extent));
        }
        return found;
    }

    [[nodiscard]] const Tensor& find(const std::string& tensor) const {
        require<DataError>(has(tensor), name_, ": there is no tensor '", tensor, "'");
        return tensors_.at(tensor);
    }

    std::string name_;
    std::string bytes_;
    std::map<std::string, Tensor> tensors_;
};

}  // namespace hgnn::detail
