// Branching samples in a safetensors file. Sample n has the tensors "n.variables", "n.constraints",
// "n.candidates" and "n.scores". Unless it shares the entries of the sample before, it also has
// "n.row_sizes", "n.columns" and "n.values".
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "hgnn/formats/detail/safetensors.hpp"
#include "hgnn/opt/branching_sample.hpp"

namespace hgnn {
namespace detail {

inline constexpr const char* sample_format = "hgnn branching samples 1";

inline void add_entries(TensorWriter& writer, const std::string& prefix,
                        const Relation<Weighted<float>>& entries) {
    std::vector<Vertex> sizes(entries.rows());
    for (Index row = 0; row < entries.rows(); ++row) {
        sizes[row] = static_cast<Vertex>(entries.row(row).size());
    }
    Matrix<float> values(1, entries.entries());
    for (Index at = 0; at < entries.entries(); ++at) {
        values(0, at) = entries.value(at);
    }
    writer.add_integers(prefix + "row_sizes", sizes);
    writer.add_integers(prefix + "columns", entries.columns());
    writer.add(prefix + "values", values);
}

inline Relation<Weighted<float>> read_entries(const TensorFile& file, const std::string& prefix,
                                              Index variables) {
    const std::vector<Vertex> sizes = file.integers(prefix + "row_sizes");
    const std::vector<Vertex> columns = file.integers(prefix + "columns");
    const Matrix<float> values = file.matrix<float>(prefix + "values");
    require_shape(values, 1, std::ssize(columns), "the list of values");
    std::vector<Relation<Weighted<float>>::Entry> entries;
    for (Vertex row = 0; row < std::ssize(sizes); ++row) {
        for (Vertex n = 0; n < sizes[row]; ++n) {
            const Index at = std::ssize(entries);
            require_in_range(at, values.cols(), "entry");
            entries.push_back({row, columns[at], values(0, at)});
        }
    }
    require(entries.size() == columns.size(), "the row sizes do not add up to the entries");
    return {std::ssize(sizes), variables, entries};
}

}  // namespace detail

inline void save_samples(const std::filesystem::path& file,
                         std::span<const BranchingSample> samples) {
    detail::TensorWriter writer;
    for (std::size_t n = 0; n < samples.size(); ++n) {
        const auto& [node, scores] = samples[n];
        detail::require_valid(node);
        const std::string prefix = detail::concat(n, '.');
        writer.add(prefix + "variables", node.variables);
        writer.add(prefix + "constraints", node.constraints);
        writer.add_integers(prefix + "candidates", node.candidates);
        writer.add<float>(prefix + "scores",
                          Matrix<float>::Map(scores.data(), 1, std::ssize(scores)));
        if (n == 0 || node.entries != samples[n - 1].node.entries) {
            detail::add_entries(writer, prefix, *node.entries);
        }
    }
    writer.add_text("format", detail::sample_format);
    detail::write_bytes(file, writer.bytes());
}

inline std::vector<BranchingSample> load_samples(const std::filesystem::path& file) try {
    const detail::TensorFile tensors(detail::read_file(file), file.string());
    detail::require(tensors.has("format") && tensors.text("format") == detail::sample_format,
                    "not a file of branching samples that this version of hgnn reads");
    std::vector<BranchingSample> samples;
    std::shared_ptr<const Relation<Weighted<float>>> entries;
    for (std::string prefix = "0."; tensors.has(prefix + "variables");
         prefix = detail::concat(samples.size(), '.')) {
        auto& [node, scores] = samples.emplace_back();
        node.variables = tensors.matrix<float>(prefix + "variables");
        node.constraints = tensors.matrix<float>(prefix + "constraints");
        node.candidates = tensors.integers(prefix + "candidates");
        if (tensors.has(prefix + "columns")) {
            entries = std::make_shared<Relation<Weighted<float>>>(
                detail::read_entries(tensors, prefix, node.variables.rows()));
        }
        node.entries = entries;
        detail::require_valid(node);
        const Matrix<float> listed = tensors.matrix<float>(prefix + "scores");
        detail::require_shape(listed, 1, std::ssize(node.candidates), "the list of scores");
        scores.assign(listed.data(), listed.data() + listed.size());
    }
    return samples;
} catch (const ArgumentError& error) {
    detail::fail<DataError>(file.string(), ": ", error.what());
}

}  // namespace hgnn
