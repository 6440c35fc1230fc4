// What train_run can be told.
#pragma once

#include <filesystem>
#include <string>
#include <variant>
#include <vector>

#include "hgnn/embed/just.hpp"
#include "hgnn/models/module.hpp"
#include "hgnn/relations/relation_set.hpp"
#include "hgnn/tasks/vertices/vertex_labeling.hpp"
#include "hgnn/train/loop.hpp"
#include "hgnn/train/vertex_task.hpp"

namespace hgnn {

/// Cuts a relation set down by the beta that a short training gives; see pruned_paths. A set of
/// hundreds or more is first screened for the paths that say something of the training labels.
struct PruningOptions {
    Index keep = 0;     ///< the most relations; 0 prunes nothing
    Index epochs = 10;  ///< of each short training
};

/// What short trainings on the validation vertices decide, for a model that propagates beforehand.
struct TuningOptions {
    bool order = false;   ///< whether another order is clearly better than that of `relations`
    bool labels = false;  ///< whether it is clearly better not to propagate the labels
};

struct RunOptions {
    /// Which model to train, by the type of its options; REGATHER if there are none. Their
    /// `classes`, and Logistic's `type`, are set from the labels.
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
    bool drop_idle_inputs = false;  ///< leave out what is empty or repeated, if the model can
    TuningOptions tuning{};
    bool landmarks =
        false;  ///< add Landmarks to the trained model, if validation finds that they help
};

}  // namespace hgnn
