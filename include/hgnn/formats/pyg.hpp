// Loads the state dicts of PyTorch Geometric's GATConv and HANConv from safetensors files.
//
// PyG sends a message from an edge's source to its destination, and here a row attends to its
// columns. So a destination is a row and a source is a column. torch stores a weight as out x in,
// which is the transpose of ours.
//
// A loader that throws leaves its layer or model unchanged.
#pragma once

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/formats/detail/safetensors.hpp"
#include "hgnn/models/gat.hpp"
#include "hgnn/models/han.hpp"

namespace hgnn {

/// PyG's triple, as in {"author", "writes", "paper"}.
struct PygEdgeType {
    std::string source{};
    std::string name{};
    std::string destination{};
};

struct LoadHanConvOptions {
    std::string prefix{};  ///< of the HANConv's keys, such as "conv."
    /// One for each of the model's paths, in their order. A path starts at its edge type's
    /// destination and ends at its source.
    std::vector<PygEdgeType> edge_types{};
    /// The HANConv's other edge types. Leaving out one that ends at another vertex type does not
    /// change the output.
    std::vector<PygEdgeType> skipped_edge_types{};
    /// Of a Linear on the HANConv's output. Without one, the model keeps its own classifier.
    std::optional<std::string> classifier_prefix{};
};

namespace detail {

/// Collects new values for some parameters, and sets them all or none.
template <Real Scalar>
class StateDictImport {
public:
    StateDictImport(const std::filesystem::path& file, std::vector<Parameter<Scalar>*> targets)
        : file_(read_file(file), file.string()), targets_(std::move(targets)) {}

    [[nodiscard]] const TensorFile& file() const { return file_; }
    [[nodiscard]] bool has_parameter(const std::string& name) const {
        return find(name) != targets_.end();
    }

    /// The tensor, which must have this shape.
    Matrix<Scalar> read(const std::string& key, Index rows, Index cols) {
        Matrix<Scalar> value(rows, cols);
        file_.read(key, value);
        settled_.insert(key);
        return value;
    }
    /// The value that a parameter will get.
    Matrix<Scalar>& staged(const std::string& parameter) {
        Parameter<Scalar>* target = *find(parameter);
        return staged_.try_emplace(target, target->value).first->second;
    }

    void take(const std::string& key, const std::string& parameter) {
        Matrix<Scalar>& value = staged(parameter);
        value = read(key, value.rows(), value.cols());
    }
    void take_transposed(const std::string& key, const std::string& parameter) {
        Matrix<Scalar>& value = staged(parameter);
        value = read(key, value.cols(), value.rows()).transpose();
    }
    void take_linear(const std::string& prefix, const std::string& layer) {
        take_transposed(prefix + "weight", layer + ".weight");
        take(prefix + "bias", layer + ".bias");
    }
    void skip(const std::string& key) {
        require<DataError>(file_.has(key), file_.name(), ": there is no tensor '", key, "'");
        settled_.insert(key);
    }

    /// Throws if a tensor under `prefix` was neither taken nor skipped.
    void require_settled(const std::string& prefix, std::string_view cause) const {
        for (const std::string& key : file_.names()) {
            require<DataError>(!key.starts_with(prefix) || settled_.contains(key), file_.name(),
                               ": tensor ", excerpt(key), " ", cause);
        }
    }

    void commit() {
        for (auto& [target, value] : staged_) {
            target->value.swap(value);
        }
    }

private:
    [[nodiscard]] auto find(const std::string& name) const {
        return std::ranges::find(targets_, name, &Parameter<Scalar>::name);
    }

    TensorFile file_;
    std::vector<Parameter<Scalar>*> targets_;
    std::map<Parameter<Scalar>*, Matrix<Scalar>> staged_;
    std::set<std::string> settled_;
};

/// Older PyG lists the one weight twice, as lin_src and lin_dst, and an export may keep either.
template <Real Scalar>
void take_gat_weight(StateDictImport<Scalar>& dict, const std::string& prefix,
                     const std::string& parameter) {
    const TensorFile& file = dict.file();
    std::vector<std::string> keys;
    for (const char* name : {"lin.weight", "lin_src.weight", "lin_dst.weight"}) {
        if (file.has(prefix + name)) {
            keys.push_back(prefix + name);
        }
    }
    for (const std::string& key : keys) {
        require<DataError>(file.text(key) == file.text(keys[0]), file.name(), ": '", keys[0],
                           "' and '", key,
                           "' differ; separate weights for sources and destinations are not "
                           "supported");
        dict.skip(key);
    }
    dict.take_transposed(keys.empty() ? prefix + "lin.weight" : keys[0], parameter);
}

template <Real Scalar>
void take_gat_conv(StateDictImport<Scalar>& dict, const std::string& prefix,
                   const std::string& layer) {
    require(dict.has_parameter(layer + ".weight"), "layer '", layer,
            "' has no weight for a GATConv's to replace; make it with project = true");
    take_gat_weight(dict, prefix, layer + ".weight");
    dict.take(prefix + "att_src", layer + ".column_attention");
    dict.take(prefix + "att_dst", layer + ".row_attention");
    if (dict.has_parameter(layer + ".bias")) {
        dict.take(prefix + "bias", layer + ".bias");
    }
    dict.require_settled(prefix + "bias", "is a bias, which the layer lacks; set bias = true");
    for (const char* name : {"lin_edge.", "att_edge"}) {
        dict.require_settled(prefix + name, "is for edge features, which are not supported");
    }
    dict.require_settled(prefix + "res.", "is for a residual connection, which is not supported");
    dict.require_settled(prefix, "is not part of a GATConv");
}

inline std::string pyg_key(const PygEdgeType& type) {
    return concat(type.source, "__", type.name, "__", type.destination);
}

inline void require_ends(const PygEdgeType& type, const std::string& path, const std::string& from,
                         const std::string& to) {
    require(type.destination == from && type.source == to, "edge type '", pyg_key(type),
            "' needs a path from its destination '", type.destination, "' to its source '",
            type.source, "', but '", path, "' goes from '", from, "' to '", to, "'");
}

inline void require_valid(const LoadHanConvOptions& options, const RelationPaths& paths) {
    require(std::ssize(options.edge_types) == paths.size(), "edge_types names ",
            options.edge_types.size(), " edge types for the model's ", paths.size(), " paths");
    const auto& types = paths.schema().vertex_types();
    for (Index r = 0; r < paths.size(); ++r) {
        const PygEdgeType& type = options.edge_types[r];
        require(paths.from(r) == paths.from(0), "paths '", paths.name(0), "' and '", paths.name(r),
                "' start at different vertex types; a model gives a HANConv's output for one");
        require_ends(type, paths.name(r), types[paths.from(r)], types[paths.to(r)]);
    }
    std::set<std::string> seen;
    for (const auto* list : {&options.edge_types, &options.skipped_edge_types}) {
        for (const PygEdgeType& type : *list) {
            require(seen.insert(pyg_key(type)).second, "edge type '", pyg_key(type),
                    "' is listed twice");
        }
    }
}

}  // namespace detail

/// Sets `layer` from the GATConv whose keys start with `prefix`, such as "conv1.". Every tensor
/// under the prefix must have a place in the layer. A GATConv has no activation of its own.
///
///     GraphAttention<float> layer("conv", in, {.heads = 8, .head_width = 8,
///                                 .activation = Activation::identity, .bias = true}, random);
///     load_gat_conv("conv.safetensors", layer);
template <Real Scalar>
void load_gat_conv(const std::filesystem::path& file, GraphAttention<Scalar>& layer,
                   const std::string& prefix = "") {
    const auto targets = parameters(layer);
    const std::string& first = targets.front()->name;
    detail::StateDictImport<Scalar> dict(file, targets);
    detail::take_gat_conv(dict, prefix, first.substr(0, first.rfind('.')));
    dict.commit();
}

/// Sets `model` from GATConvs with ELU between them, one prefix per layer. The file must hold
/// nothing else.
///
///     load_gat("gat.safetensors", model, {"conv1.", "conv2."});
template <Real Scalar>
void load_gat(const std::filesystem::path& file, Gat<Scalar>& model,
              const std::vector<std::string>& prefixes) {
    detail::require(std::ssize(prefixes) == model.options().layers, "there are ", prefixes.size(),
                    " prefixes for the model's ", model.options().layers, " layers");
    const std::vector<Index>& widths = model.feature_widths();
    detail::require(std::ranges::min(widths) == std::ranges::max(widths),
                    "a GATConv reads features of one width, but the model's vertex types have "
                    "different widths");
    detail::StateDictImport<Scalar> dict(file, parameters(model));
    for (std::size_t n = 0; n < prefixes.size(); ++n) {
        detail::take_gat_conv(dict, prefixes[n], detail::concat("layer.", n));
    }
    dict.require_settled("", "belongs to none of the layers named");
    dict.commit();
}

/// Sets `model` from a HANConv, whose output for the paths' vertex type becomes the model's
/// embeddings. Every tensor under the prefix must be accounted for, and with a classifier every
/// tensor of the file.
///
/// A state dict holds no beta, since HANConv computes it in every pass. So after loading, call
/// model.update_relation_weights(graph, features, type).
template <Real Scalar>
void load_han_conv(const std::filesystem::path& file, Han<Scalar>& model,
                   const LoadHanConvOptions& options) {
    const RelationPaths& paths = model.paths();
    const std::string& prefix = options.prefix;
    const Index width = model.options().hidden * model.options().heads;
    detail::require(model.options().variant == HanVariant::projection_per_type,
                    "a HANConv needs a model made with HanVariant::projection_per_type");
    detail::require(model.options().semantic_width == width,
                    "a HANConv needs a model whose semantic_width is hidden * heads, ", width,
                    ", not ", model.options().semantic_width);
    detail::require_valid(options, paths);

    detail::StateDictImport<Scalar> dict(file, parameters(model));
    std::set<Index> end_types;
    for (Index r = 0; r < paths.size(); ++r) {
        const std::string key = detail::pyg_key(options.edge_types[r]);
        const std::string layer = "relation." + paths.name(r);
        dict.take(detail::concat(prefix, "lin_src.", key), layer + ".column_attention");
        dict.take(detail::concat(prefix, "lin_dst.", key), layer + ".row_attention");
        end_types.insert({paths.from(r), paths.to(r)});
    }
    for (const char* side : {"lin_src.", "lin_dst."}) {
        for (const PygEdgeType& type : options.skipped_edge_types) {
            dict.skip(detail::concat(prefix, side, detail::pyg_key(type)));
        }
        dict.require_settled(prefix + side,
                             "is of an edge type in neither edge_types nor skipped_edge_types");
    }
    // The features of a type that paths only pass through are never read, so PyG need not know it.
    for (Index type = 0; type < model.schema().vertex_type_count(); ++type) {
        const std::string& name = model.schema().vertex_types()[type];
        const std::string projection = detail::concat(prefix, "proj.", name, ".");
        if (end_types.contains(type) || dict.file().has(projection + "weight")) {
            dict.take_linear(projection, "input." + name);
        }
    }
    dict.require_settled(prefix + "proj.", "projects no vertex type of the model");
    dict.take_linear(prefix + "k_lin.", "semantic");
    dict.take(prefix + "q", "semantic.query");
    if (options.classifier_prefix) {
        dict.take_linear(*options.classifier_prefix, "classifier");
        dict.require_settled("", "belongs to neither the HANConv nor the classifier");
    }
    dict.require_settled(prefix, "is not part of a HANConv");
    dict.commit();
}

}  // namespace hgnn
