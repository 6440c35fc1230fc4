// The parameters of any layer or model, in a safetensors file under their names. A run
// (run/task.hpp) keeps the options and the class names too.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/formats/detail/safetensors.hpp"
#include "hgnn/nn/parameter.hpp"

namespace hgnn {
/// The bytes that save_parameters writes.
template <HasParameters Owner>
std::string encode_parameters(const Owner& owner) {
    detail::TensorWriter writer;
    for (const auto* parameter : parameters(owner)) {
        writer.add(parameter->name, parameter->value);
    }
    return writer.bytes();
}

namespace detail {

template <HasParameters Owner>
void decode_parameters(const TensorFile& tensors, Owner& owner) {
    const auto own = parameters(owner);
    std::vector<Matrix<typename Owner::Scalar>> values;
    for (const auto* parameter : own) {
        tensors.read(parameter->name, values.emplace_back(parameter->value));
    }
    for (std::size_t n = 0; n < own.size(); ++n) {
        own[n]->value = std::move(values[n]);
    }
}

}  // namespace detail

template <HasParameters Owner>
void save_parameters(const std::filesystem::path& file, const Owner& owner) {
    detail::write_bytes(file, encode_parameters(owner));
}

/// `owner` must have been made with the same options. If the file does not fit, it is unchanged.
template <HasParameters Owner>
void load_parameters(const std::filesystem::path& file, Owner& owner) {
    const detail::TensorFile tensors(detail::read_file(file), file.string());
    const std::size_t count = parameters(owner).size();
    detail::require<DataError>(tensors.names().size() == count, file.string(), " has ",
                               tensors.names().size(), " tensors and the model has ", count);
    detail::decode_parameters(tensors, owner);
}

}  // namespace hgnn
