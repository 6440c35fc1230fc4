// A graph together with what is known about its vertices.
#pragma once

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
    bool from_manifest = false;  ///< it is a user's own tables, and no benchmark with a protocol
    /// Set if the task is to predict edges. A `timeline` then has no examples.
    std::optional<LinkTargets> links{};
};

}  // namespace hgnn
