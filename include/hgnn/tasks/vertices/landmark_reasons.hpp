// What the landmarks of each path did for one answer.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "hgnn/inputs/landmarks.hpp"
#include "hgnn/run/answers.hpp"

namespace hgnn::detail {

/// An effect is the answer, minus the answer without that path. Its category is the landmark that
/// did most in that direction. `outputs` are the run's for the vertex.
inline std::vector<Reason> landmark_reasons(
    const Landmarks& landmarks, const HeteroGraph& graph, Vertex vertex,
    const Matrix<float>& outputs,
    const std::function<std::vector<double>(const Matrix<float>&)>& answer) {
    const RelationPaths paths = named_paths(graph.schema(), landmarks.paths);
    const double whole = answer(outputs)[0];
    std::vector<Reason> reasons;
    landmarks.for_each_part(
        graph, {&vertex, 1},
        [&](Index /*first*/, Index path, const LandmarkShares& shares, Matrix<float> terms) {
            shares.roots.for_each_in_row(
                0, [&](Index landmark, float root) { terms.row(landmark) *= root; });
            const double effect = whole - answer(outputs - terms.colwise().sum())[0];
            if (effect == 0) {
                return;
            }
            std::vector<double> without = answer((-terms).rowwise() + outputs.row(0));
            const auto self = std::ranges::find(shares.landmarks, vertex);
            if (paths.to(path) == paths.from(path) && self != shares.landmarks.end()) {
                without[self - shares.landmarks.begin()] = whole + effect;  // any other tells more
            }
            const Index most = (effect > 0 ? std::ranges::min_element(without)
                                           : std::ranges::max_element(without)) -
                               without.begin();
            const std::string id(graph.ids(paths.to(path))[shares.landmarks[most]]);
            const std::string& type = graph.schema().vertex_types()[paths.to(path)];
            reasons.push_back(
                {.path = paths.name(path),
                 .column = type,
                 .category = id,
                 .statistic = "landmarks",
                 .effect = effect,
                 .text =
                     concat(paths.name(path), " leads to ", type, ' ', id,
                            terms.rows() > 1 ? concat(" and ", terms.rows() - 1, " more") : "")});
        });
    return reasons;
}

}  // namespace hgnn::detail
