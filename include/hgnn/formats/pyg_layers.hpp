// Loads the state dicts of stacks of PyTorch Geometric's RGCNConv and HGTConv, as pyg.hpp does for
// GATConv and HANConv. A loader that throws leaves its model unchanged.
#pragma once

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/formats/pyg.hpp"
#include "hgnn/models/hgt.hpp"
#include "hgnn/models/rgcn.hpp"

namespace hgnn {

struct LoadRgcnOptions {
    std::vector<std::string> prefixes{};  ///< of each RGCNConv's keys, such as "conv1."
    /// For each of PyG's edge types, by its number, the relation in which its destination reads its
    /// source: "~writes" for the messages from an author to a paper.
    std::vector<std::string> relations{};
    /// Of a Linear for each vertex type before the layers, such as "lins." for "lins.paper.weight".
    /// The model has those only if its types' features differ in width.
    std::string input_prefix{};
};

struct LoadHgtOptions {
    std::vector<std::string> prefixes{};    ///< of each HGTConv's keys, such as "convs.0."
    std::vector<PygEdgeType> edge_types{};  ///< in the order of PyG's metadata
    std::vector<std::string> relations{};   ///< for each of those, as in LoadRgcnOptions
    std::string input_prefix = "lin_dict.";
    std::string classifier_prefix = "lin.";
};

namespace detail {

/// For each name, its place among the schema's steps, all of which must be named once.
inline std::vector<Index> step_places(const Schema& schema, const std::vector<std::string>& names) {
    std::vector<std::string> own;
    std::ranges::transform(schema.steps(), std::back_inserter(own),
                           [&](Step step) { return schema.name(step); });
    require(std::ranges::is_permutation(own, names), "`relations` must name each of ", join(own),
            " once, and has ", join(names),
            "; an edge type that PyG has in one direction only must be one-way here");
    std::vector<Index> places(names.size());
    std::ranges::transform(names, places.begin(), [&](const std::string& name) {
        return std::ranges::find(own, name) - own.begin();
    });
    return places;
}

/// Takes a stack of equal blocks, of which PyG's n-th is our place_of(n)-th.
template <Real Scalar>
void take_blocks(StateDictImport<Scalar>& dict, const std::string& key,
                 const std::string& parameter, Index count, const auto& place_of) {
    Matrix<Scalar>& ours = dict.staged(parameter);
    const Matrix<Scalar> theirs = dict.read(key, ours.rows(), ours.cols());
    for (Index n = 0; n < count; ++n) {
        const Index rows = ours.rows() / count;
        ours.middleRows(place_of(n) * rows, rows) = theirs.middleRows(n * rows, rows);
    }
}

template <Real Scalar, class M>
void take_inputs(StateDictImport<Scalar>& dict, const M& model, std::size_t prefixes,
                 const std::string& prefix) {
    require(std::cmp_equal(prefixes, model.options().layers), "there are ", prefixes,
            " prefixes for the model's ", model.options().layers, " layers");
    for (const std::string& type : model.schema().vertex_types()) {
        if (dict.has_parameter("input." + type + ".weight")) {
            dict.take_linear(prefix + type + '.', "input." + type);
        }
    }
}

template <Real Scalar>
void take_hgt_conv(StateDictImport<Scalar>& dict, const Hgt<Scalar>& model,
                   const std::string& prefix, const std::string& layer,
                   const LoadHgtOptions& options, const std::vector<Index>& places) {
    const Index heads = model.options().heads;
    const Index width = heads * model.options().hidden;
    const Index steps = std::ssize(places);
    const auto by_head = [&](Index n) { return places[n % steps] * heads + n / steps; };
    take_blocks(dict, prefix + "k_rel.weight", layer + ".keys", steps * heads, by_head);
    take_blocks(dict, prefix + "v_rel.weight", layer + ".values", steps * heads, by_head);
    for (Index n = 0; n < steps; ++n) {
        dict.staged(layer + ".priors").row(places[n]) =
            dict.read(prefix + "p_rel." + pyg_key(options.edge_types[n]), 1, heads);
    }
    for (Index number = 0; const std::string& type : model.schema().vertex_types()) {
        dict.staged(layer + ".skips").col(number++) =
            dict.read(concat(prefix, "skip.", type), 1, 1);
        const std::string kqv = concat(prefix, "kqv_lin.lins.", type);
        Matrix<Scalar>& own = dict.staged(concat(layer, ".kqv.", type));
        own.topRows(width) = dict.read(kqv + ".weight", 3 * width, width).transpose();
        own.bottomRows(1) = dict.read(kqv + ".bias", 1, 3 * width);
        dict.take_linear(concat(prefix, "out_lin.lins.", type, '.'),
                         concat(layer, ".output.", type));
    }
}

}  // namespace detail

/// Sets `model` from RGCNConvs with ReLU between them. The file must hold nothing else.
///
///     load_rgcn("rgcn.safetensors", model, {{"conv1.", "conv2."}, {"~writes", "writes"}});
template <Real Scalar>
void load_rgcn(const std::filesystem::path& file, Rgcn<Scalar>& model,
               const LoadRgcnOptions& options) {
    detail::require(!model.options().sage, "an RGCNConv needs a model made without `sage`");
    const std::vector<Index> places = detail::step_places(model.schema(), options.relations);
    const auto in_place = [&](Index n) { return places[n]; };
    detail::StateDictImport<Scalar> dict(file, parameters(model));
    detail::take_inputs(dict, model, options.prefixes.size(), options.input_prefix);
    for (Index n = 0; const std::string& prefix : options.prefixes) {
        const std::string layer = detail::concat("layer.", n++, '.');
        if (model.options().bases > 0) {
            dict.take(prefix + "weight", layer + "weight");
            detail::take_blocks(dict, prefix + "comp", layer + "mix", std::ssize(places), in_place);
        } else {
            dict.require_settled(prefix + "comp", "mixes bases; make the model with `bases`");
            detail::take_blocks(dict, prefix + "weight", layer + "weight", std::ssize(places),
                                in_place);
        }
        dict.take(prefix + "root", layer + "root");
        dict.take(prefix + "bias", layer + "bias");
    }
    dict.require_settled("", "belongs to none of the layers named");
    dict.commit();
}

/// Sets `model` from a Linear and ReLU for each vertex type, HGTConvs and a Linear, as in PyG's
/// example. The file must hold nothing else.
template <Real Scalar>
void load_hgt(const std::filesystem::path& file, Hgt<Scalar>& model,
              const LoadHgtOptions& options) {
    const Schema& schema = model.schema();
    const std::vector<Index> places = detail::step_places(schema, options.relations);
    detail::require(options.edge_types.size() == places.size(), "edge_types names ",
                    options.edge_types.size(), " edge types for ", places.size(), " relations");
    for (std::size_t n = 0; n < places.size(); ++n) {
        const Step step = schema.steps()[places[n]];
        detail::require_ends(options.edge_types[n], options.relations[n],
                             schema.vertex_types()[schema.from(step)],
                             schema.vertex_types()[schema.to(step)]);
    }
    detail::StateDictImport<Scalar> dict(file, parameters(model));
    detail::take_inputs(dict, model, options.prefixes.size(), options.input_prefix);
    for (Index n = 0; const std::string& prefix : options.prefixes) {
        detail::take_hgt_conv(dict, model, prefix, detail::concat("layer.", n++), options, places);
    }
    dict.take_linear(options.classifier_prefix, "classifier");
    dict.require_settled("", "belongs to none of the layers named");
    dict.commit();
}

}  // namespace hgnn
