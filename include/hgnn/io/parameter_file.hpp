// The parameters of any layer or model, in a safetensors file under their names. A run
// (run_folder.hpp) keeps the options and the class names too, but is for vertex models only.
#pragma once

#include <cstddef>
#include <filesystem>
#include <utility>
#include <vector>

#include "hgnn/io/safetensors.hpp"
#include "hgnn/nn/parameter.hpp"

namespace hgnn {

template <HasParameters Owner>
void save_parameters(const std::filesystem::path& file, const Owner& owner) {
    detail::TensorWriter writer;
    for (const auto* parameter : parameters(owner)) {
        writer.add(parameter->name, parameter->value);
    }
    detail::write_bytes(file, writer.bytes());
}

/// `owner` must have been made with the same options. If the file does not fit, it is unchanged.
template <HasParameters Owner>
void load_parameters(const std::filesystem::path& file, Owner& owner) {
    const detail::TensorFile tensors(detail::read_file(file), file.string());
    const auto own = parameters(owner);
    detail::require<DataError>(tensors.names().size() == own.size(), file.string(), " has ",
                               tensors.names().size(), " tensors and the model has ", own.size());
    std::vector<Matrix<typename Owner::Scalar>> values;
    for (const auto* parameter : own) {
        tensors.read(parameter->name, values.emplace_back(parameter->value));
    }
    for (std::size_t n = 0; n < own.size(); ++n) {
        own[n]->value = std::move(values[n]);
    }
}

}  // namespace hgnn
