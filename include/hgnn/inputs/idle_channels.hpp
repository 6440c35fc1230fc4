// Finds the channels of the path model that can tell nothing. Where each order has one customer,
// the path from a customer to its orders and back repeats the customer's own features, and brings
// only its own label, which is hidden.
//
// That follows from the graph alone, so random numbers stand in for the features and the labels.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/inputs/path_channels.hpp"

namespace hgnn::detail {

/// The places of the channels that are empty for all of `training`, or that equal an earlier one
/// wherever they are not empty. `widths` and `options` are the model's.
inline std::vector<Index> idle_channels(const HeteroGraph& graph, const RelationPaths& paths,
                                        std::vector<Index> widths, const ChannelOptions& options,
                                        std::span<const Vertex> training) {
    const Alone alone;
    const Team& team = graph.halo ? *graph.halo->team : alone;
    Random random(team.rank());
    const auto draw = [&] { return random.normal(); };
    Features<double> probes(graph);
    for (Index type = 0; type < probes.types(); ++type) {
        widths.at(type) = std::min<Index>(widths.at(type), 1);
        Matrix<double> values(graph.vertex_count(type), widths[type]);
        std::generate_n(values.data(), values.size(), draw);
        probes.set(type, std::move(values));
    }
    const PathChannels channels(
        paths, widths, {std::min<Index>(options.classes, 1), 0, options.folds, options.seed});
    IdTable ids;
    std::vector<double> numbers;
    for (const Vertex vertex : training) {
        ids.add(graph.ids(channels.type())[vertex]);
        numbers.push_back(draw());
    }
    if (training.empty()) {  // as a member's may be
        ids.add("");
        numbers.push_back(0);
    }
    KnownLabels known(std::move(ids),
                      Relation<>(std::ssize(numbers), 0, std::vector<Relation<>::Entry>()));
    known.set_numbers(std::move(numbers));
    const Matrix<double> values = channels.compute(graph, probes, known);

    const auto repeats = [&](const Channel& later, const Channel& earlier) {
        for (Index row = 0; row < values.rows(); ++row) {
            const double value = values(row, later.first);
            if (value != 0 && std::abs(value - values(row, earlier.first)) > 1e-10) {
                return false;
            }
        }
        return true;
    };
    std::vector<Index> idle;
    std::vector<Channel> kept;
    for (Index place = 0; const Channel& channel : channels.all()) {
        const auto everywhere = [&](bool here) { return total_of(team, here ? 0 : 1) == 0; };
        if (channel.path >= 0 &&
            (everywhere(std::ranges::all_of(
                 training, [&](Vertex row) { return values(row, channel.first) == 0; })) ||
             std::ranges::any_of(kept, [&](const Channel& other) {
                 return everywhere(repeats(channel, other));
             }))) {
            idle.push_back(place);
        } else {
            kept.push_back(channel);
        }
        ++place;
    }
    return idle;
}

}  // namespace hgnn::detail
