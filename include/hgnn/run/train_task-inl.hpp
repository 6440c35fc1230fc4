// The definitions of train_task.hpp.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/run/checkpoint.hpp"
#include "hgnn/run/migration.hpp"
#include "hgnn/run/run_folder.hpp"
#include "hgnn/run/train_task.hpp"

namespace hgnn::detail {

struct TrainingFolder::Held {
    std::optional<RunFolder> folder;
    std::optional<Checkpoint> checkpoint;
};

HGNN_INLINE TrainingFolder::TrainingFolder(TaskRunOptions options, const Team* team)
    : options_(std::move(options)), team_(team), held_(std::make_shared<Held>()) {
    require_valid(options_.fit);
    if (writes()) {
        held_->folder.emplace(options_.folder);
    }
}

HGNN_INLINE void TrainingFolder::open_checkpoint(
    const Json& document, const std::function<void(Digest&, int)>& add_data) {
    dump_names(document);
    held_->checkpoint.emplace(options_.folder, [&](int version) {
        Digest digest;
        add_json(digest, migration::as_in_version(document, version));
        add_data(digest, version);
        return digest.hex();
    });
}

template <Real Scalar>
FitOptions TrainingFolder::resume_any(const std::vector<Parameter<Scalar>*>& weights,
                                      TrainingState<Scalar>& state) {
    FitOptions fit = options_.fit;
    if (!held_->checkpoint) {
        return fit;
    }
    if (writes()) {
        fit = held_->checkpoint->resume(weights, state, fit, options_.checkpoint_seconds);
    } else {
        held_->checkpoint->restore(weights, state);
    }
    if (team_ != nullptr) {
        const auto own = static_cast<double>(state.history.size());
        double all = own;
        team_->sum(std::span(&all, 1));
        require<FileError>(all == own * team_->size(),
                           "the processes do not see the same checkpoint; they must share ",
                           options_.folder.string());
    }
    return fit;
}

HGNN_INLINE FitOptions TrainingFolder::resume(const std::vector<Parameter<float>*>& weights,
                                              TrainingState<float>& state) {
    return resume_any(weights, state);
}

HGNN_INLINE FitOptions TrainingFolder::resume(const std::vector<Parameter<double>*>& weights,
                                              TrainingState<double>& state) {
    return resume_any(weights, state);
}

HGNN_INLINE void TrainingFolder::finish(const RunContent& content, const std::string& page) {
    held_->folder.value().commit(content, page);
    held_->checkpoint.value().remove();
}

HGNN_INLINE Json encode_settings(const FitOptions& fit, const Json& of_task) {
    Json settings = {{"epochs", fit.epochs},
                     {"patience", fit.patience},
                     {"learning_rate", fit.learning_rate},
                     {"weight_decay", fit.weight_decay},
                     {"seed", fit.seed}};
    if (!fit.metric.empty()) {
        settings["metric"] = fit.metric;
    }
    if (fit.decoupled_decay > 0) {
        settings["decoupled_decay"] = fit.decoupled_decay;
    }
    if (!of_task.is_null()) {
        settings.update(of_task);
    }
    return settings;
}

}  // namespace hgnn::detail
