// What some examples can see of the past, as a graph for a layered model. What a vertex's edges are
// depends on the example's time, so each example has a tree of its own. Each path is a vertex type,
// and a one-way edge type leads there from the path that is one step shorter.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/graph/graph_builder.hpp"
#include "hgnn/nn/activation.hpp"
#include "hgnn/time/visit_values.hpp"

namespace hgnn::detail {

class PastTree {
public:
    /// It takes the paths of up to `depth` steps. The first step of a path that fans out follows a
    /// vertex's latest `neighbors` edges, and later ones only a few.
    PastTree(const HistoryShape& shape, Index depth, Index neighbors)
        : type_(shape.schema().vertex_type(shape.type)), unit_(shape.dates ? seconds_in_day : 1) {
        require_between(neighbors, 1, 10'000, "`neighbors`");
        for (Index n = -1; n < shape.paths.size(); ++n) {
            RelationPath path = n < 0 ? RelationPath() : shape.paths[n];
            if (std::ssize(path) > depth) {
                continue;
            }
            const PastWalk walk(shape, path);
            Branch branch{path, VisitValues(shape, walk), walk.pace(), walk.fans_out()};
            const Index type = schema_.add_vertex_type(concat("path.", branches_.size()));
            if (n >= 0) {
                path.pop_back();
                branch.parent =
                    std::ranges::find(branches_, path, &Branch::path) - branches_.begin();
                branch.most = branches_.at(branch.parent).fans_out
                                  ? std::min<std::size_t>(neighbors, PastWalk::most_on_the_way)
                                  : neighbors;
                schema_.add_edge_type({concat(type), branch.parent, type, false, true});
                edge_widths_[concat(type)] =
                    shape.edge_features[branch.path.back().edge_type].width;
            }
            widths_.push_back(branch.values.width() + VisitValues::added);
            branches_.push_back(std::move(branch));
        }
    }

    /// The examples are its first vertex type.
    [[nodiscard]] const Schema& schema() const { return schema_; }
    [[nodiscard]] const std::vector<Index>& widths() const { return widths_; }

    [[nodiscard]] const EdgeWidths& edge_widths() const { return edge_widths_; }

    /// The graph, and the values of its vertices and edges. A vertex has those of its edge too.
    template <Real Scalar>
    [[nodiscard]] std::pair<HeteroGraph, Features<Scalar>> grow(
        const History<Scalar>& history, std::span<const Example> examples) const {
        GraphBuilder builder(schema_);
        std::vector<Level> levels;
        for (Index type = 0; type < std::ssize(branches_); ++type) {
            const Branch& branch = branches_[type];
            levels.push_back(type == 0 ? roots(history, examples)
                                       : children(history, branch, levels[branch.parent]));
            Vertex count = 0;
            for (const Family& family : levels.back().families) {
                for (Index n = 0; n < (type == 0 ? 1 : family.size); ++n) {
                    const Vertex vertex = builder.add_vertex(type, std::to_string(count++));
                    if (type > 0) {
                        builder.add_edge(type - 1, family.parent, vertex,
                                         levels.back().weights[vertex]);
                    }
                }
            }
        }
        HeteroGraph graph = std::move(builder).build();
        std::vector<Matrix<Scalar>> values(branches_.size());
        parallel_tasks(std::ssize(values), [&](Index type, int /*worker*/) {
            values[type].setZero(graph.vertex_count(type), widths_[type]);
            for (const Family& family : levels[type].families) {
                branches_[type].values.gather_aged<Scalar>(
                    history, std::span(levels[type].visits).subspan(family.first, family.size),
                    family.time, branches_[type].pace, family.edges,
                    values[type].middleRows(family.first, family.size));
            }
        });
        Features<Scalar> features(graph);
        for (Index type = 0; type < features.types(); ++type) {
            soft_limit(values[type].size(), values[type].data());
            if (type > 0) {
                features.set_edges(type - 1,
                                   edge_features(history, type, levels[type], values[type]));
            }
            features.set(type, std::move(values[type]));
        }
        return {std::move(graph), std::move(features)};
    }

private:
    struct Branch {
        RelationPath path;
        VisitValues values;
        double pace;
        bool fans_out;
        Index parent = -1;
        std::size_t most = 1;
    };

    /// The visits that one vertex of the shorter path leads to.
    struct Family {
        Vertex parent;
        Time time;  // of the example
        Index first;
        Index size;
        double edges;  // that the parent has, followed or not
    };

    struct Level {
        std::vector<Visit> visits;
        std::vector<Family> families;
        std::vector<std::optional<double>> weights;
    };

    /// The n-th edge leads to the n-th vertex.
    template <Real Scalar>
    [[nodiscard]] EdgeFeatures edge_features(const History<Scalar>& history, Index type,
                                             const Level& level,
                                             const Matrix<Scalar>& values) const {
        EdgeFeatures own{Matrix<float>(values.rows(), edge_widths_.at(concat(type)))};
        for (Index column = 0; const VisitValues::Value& value : branches_[type].values.all()) {
            if (value.of_edge) {
                own.values.col(value.feature) = values.col(column).template cast<float>();
            }
            ++column;
        }
        for (const Family& family : level.families) {
            for (const Visit& visit : std::span(level.visits).subspan(family.first, family.size)) {
                const Time age = visit.time != always ? history.as_of(family.time) - visit.time : 0;
                own.ages.push_back(static_cast<float>(std::log1p(std::max(age, 0.0) / unit_)));
            }
        }
        return own;
    }

    /// An example whose vertex does not exist yet has an empty family: no values, and no edges.
    template <Real Scalar>
    [[nodiscard]] Level roots(const History<Scalar>& history,
                              std::span<const Example> examples) const {
        Level level;
        for (const Example& example : examples) {
            level.families.push_back({0, example.time, std::ssize(level.visits),
                                      history.sees_own_vertex(type_, example) ? 1 : 0, 0});
            level.visits.push_back({example.vertex});
        }
        return level;
    }

    template <Real Scalar>
    static Level children(const History<Scalar>& history, const Branch& branch,
                          const Level& above) {
        Level level;
        for (const Family& family : above.families) {
            const Time time = history.as_of(family.time);
            for (Index parent = family.first; parent < family.first + family.size; ++parent) {
                const Visit& from = above.visits[parent];
                const auto all = history.before(branch.path.back(), from.end, time);
                const auto latest = all.last(std::min(branch.most, all.size()));
                level.families.push_back({static_cast<Vertex>(parent), family.time,
                                          std::ssize(level.visits), std::ssize(latest),
                                          static_cast<double>(all.size())});
                for (const auto& entry : latest) {
                    level.weights.push_back(history.weight(branch.path.back(), from.end, entry));
                    level.visits.push_back({entry.end, entry.edge,
                                            entry.time != always ? dated(entry.time) : from.time});
                }
            }
        }
        return level;
    }

    Index type_;
    Time unit_;
    EdgeWidths edge_widths_;
    Schema schema_;
    std::vector<Index> widths_;
    std::vector<Branch> branches_;  // by vertex type
};

}  // namespace hgnn::detail
