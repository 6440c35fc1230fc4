// What train_run can be told.
#pragma once

#include <filesystem>
#include <string>
#include <variant>
#include <vector>

#include "hgnn/embed/just.hpp"
#include "hgnn/graph/relation_set.hpp"
#include "hgnn/run/run.hpp"

namespace hgnn {

/// Which model to train, by the type of its options. Their `classes`, and Logistic's `type`, are
/// set from the labels.
using ModelOptions = detail::ModelList<AnyModel<float>>::Options;

/// Cuts a relation set down by the beta that a short training gives; see pruned_paths.
struct PruningOptions {
    Index keep = 0;     ///< the most relations; 0 prunes nothing
    Index epochs = 10;  ///< of each short training
};

struct RunOptions {
    ModelOptions model{};
    RelationSetOptions relations{};         ///< for REGATHER and the path model, which set `from`
    std::vector<std::string> meta_paths{};  ///< for HAN; if empty, the data set's
    JustOptions just{};                     ///< for the vertex types without features
    VertexTaskOptions task{};  ///< without a `split` here, the data set's own is used if it has one
    FitOptions fit{};
    std::filesystem::path folder{};        ///< where to save the run; empty saves nothing
    std::filesystem::path cache_folder{};  ///< for JUST embeddings; empty caches nothing
    std::string title = "hgnn run";        ///< of the report
    double checkpoint_seconds = 5;         ///< the most training that a kill can undo
    PruningOptions pruning{};
    bool use_features = true;  ///< if not, every type gets a JUST embedding, whatever it came with
};

}  // namespace hgnn
