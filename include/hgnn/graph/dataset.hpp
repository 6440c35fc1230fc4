// A graph together with what is known about its vertices.
#pragma once

#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "hgnn/graph/feature_encoding.hpp"
#include "hgnn/graph/features.hpp"
#include "hgnn/graph/hetero_graph.hpp"
#include "hgnn/graph/labels.hpp"
#include "hgnn/graph/links.hpp"
#include "hgnn/graph/timeline.hpp"

namespace hgnn {

namespace detail {

/// What a data set that only stands for a larger one has of the rest. Each task has its own kind.
struct Elsewhere {
    virtual ~Elsewhere() = default;

    /// For people.
    [[nodiscard]] std::string described() const {
        return concat(std::reduce(vertex_counts.begin(), vertex_counts.end()), " vertices, ",
                      std::reduce(edge_counts.begin(), edge_counts.end()), " edges");
    }

    std::vector<Index> vertex_counts;  ///< of the whole, by type
    std::vector<Index> edge_counts;
};

}  // namespace detail

template <Real Scalar>
struct Dataset {
    HeteroGraph graph;
    Features<Scalar> features;  ///< of width 0 for the types that come without any
    Labels labels;
    std::optional<Split> split{};  ///< where the data prescribes one
    /// For people: everything that was merged, skipped or filled in while loading.
    std::vector<std::string> notes{};
    FeatureEncoding encoding{};             ///< how a manifest's columns became the features
    std::vector<std::string> meta_paths{};  ///< for HAN, where the data has customary ones
    CellFormats cell_formats{};             ///< of the tables that the features came from
    /// The tables decide which types there are. A Predictor leaves out those that its run lacks.
    bool types_from_columns = false;
    /// A Predictor accepts the data even if it shares almost no id with the training data.
    bool allow_unmatched = false;
    /// The edges that have a time or features of their own. `encoding` has their columns under
    /// edge_encoding_key().
    EdgeTables<Scalar> edge_tables{};
    /// Set if the examples have times. Then `labels` has only their type, and `split` is not set.
    std::optional<Timeline> timeline{};
    /// Set if the task is to predict edges. A `timeline` then has no examples.
    std::optional<LinkTargets> links{};
    /// The shares of training and validation that a published benchmark is scored with.
    std::optional<std::pair<double, double>> shares{};
    bool earlier_rules = false;  ///< see LoadOptions
    std::string recipe{};        ///< for data that was loaded for a question; see LoadOptions

    /// Set if the data is spread over processes or blocks, and this holds only what training needs.
    std::shared_ptr<const detail::Elsewhere> elsewhere{};

    /// Tables are read, and runs are trained, in float. A model may be checked in double.
    template <Real Other>
        requires(!std::same_as<Other, Scalar>)
    operator Dataset<Other>() const {
        EdgeTables<Other> tables;
        for (const auto& [name, rows] : edge_tables) {
            tables[name] = {rows.from, rows.to, rows.times, rows.features.template cast<Other>(),
                            rows.weights};
        }
        return {graph,
                Features<Other>(features),
                labels,
                split,
                notes,
                encoding,
                meta_paths,
                cell_formats,
                types_from_columns,
                allow_unmatched,
                std::move(tables),
                timeline,
                links,
                shares,
                earlier_rules,
                recipe};
    }
};

namespace detail {

/// Those of the REGATHER paper, and of most before it.
inline constexpr std::pair published_shares(0.2, 0.1);

}  // namespace detail

}  // namespace hgnn
