// Unfinished training in one file, from which it goes on as if it had never stopped.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/formats/json_fields.hpp"
#include "hgnn/run/run_content.hpp"
#include "hgnn/train/loop.hpp"

namespace hgnn {

/// A safetensors file in a run folder. Its text "state" is JSON, and its last 16 bytes are the
/// checksum of the rest. Only the holder of the RunFolder may save or remove it.
class Checkpoint {
public:
    /// fingerprint(version) stands for the data and the settings, as that format version had it.
    /// Throws if the folder holds a checkpoint that is damaged or has another one, which is then
    /// left as it is.
    Checkpoint(const std::filesystem::path& folder,
               const std::function<std::string(int)>& fingerprint)
        : path_(folder / detail::checkpoint_file) {
        if (std::error_code error; !std::filesystem::exists(path_, error)) {
            fingerprint_ = fingerprint(version_);
            return;
        }
        std::string bytes = detail::read_file(path_);
        detail::require<DataError>(
            detail::is_sealed(bytes), path_.string(),
            ": the checkpoint is truncated or altered; delete it to train from the start");
        state_ = detail::parse_json(saved_.emplace(std::move(bytes), path_.string()).text("state"),
                                    path_.string());
        detail::require_known_version(state_, path_.string());
        // It keeps its version until it is finished, so that it is planned alike each time.
        version_ = state_["format_version"].get<int>();
        fingerprint_ = fingerprint(version_);
        detail::require<DataError>(
            state_.value("fingerprint", "") == fingerprint_, path_.string(),
            " is of an unfinished run with other data or settings. Finish that run, "
            "choose another folder, or delete the file");
    }

    /// Whether a training in this folder would go on from one.
    static bool lies_in(const std::filesystem::path& folder) {
        std::error_code error;
        return !folder.empty() && is_regular_file(folder / detail::checkpoint_file, error);
    }

    /// The format version of the one in the folder, whose defaults it needs. Without one, today's.
    static int version_in(const std::filesystem::path& folder) {
        const auto path = folder / detail::checkpoint_file;
        if (!lies_in(folder)) {
            return run_format_version;
        }
        try {
            const detail::TensorFile file(detail::read_file(path), path.string());
            const detail::Json state = detail::parse_json(file.text("state"), path.string());
            detail::require_known_version(state, path.string());
            return state["format_version"].get<int>();
        } catch (const Error&) {
            return run_format_version;  // training reports the damage
        }
    }

    /// What LoadOptions::earlier_rules must be, to go on from the one in the folder.
    static bool needs_earlier_rules(const std::filesystem::path& folder) {
        return version_in(folder) < 3;
    }

    /// False if there is nothing to go on from.
    template <Real Scalar>
    bool restore(const std::vector<Parameter<Scalar>*>& weights, TrainingState<Scalar>& state) {
        if (!saved_) {
            return false;
        }
        for (auto* list : {&state.optimizer.first_moments, &state.optimizer.second_moments,
                           &state.best_values}) {
            for (const Parameter<Scalar>* parameter : weights) {
                list->push_back(parameter->value);
            }
        }
        for_each_matrix(weights, state, [&](const std::string& name, Matrix<Scalar>& matrix) {
            saved_->read(name, matrix);
        });
        state.optimizer.steps = state_.at("steps").get<Index>();
        state.best_epoch = state_.at("best_epoch").get<Index>();
        state.history = decode_fields<std::vector<EpochRecord>>(state_.at("history"));
        saved_.reset();
        return true;
    }

    template <Real Scalar>
    void save(const std::vector<Parameter<Scalar>*>& weights,
              const TrainingState<Scalar>& state) const {
        detail::TensorWriter writer;
        for_each_matrix(weights, state, [&](const std::string& name, const Matrix<Scalar>& matrix) {
            writer.add(name, matrix);
        });
        const detail::Json scalars = {{"format_version", version_},
                                      {"fingerprint", fingerprint_},
                                      {"steps", state.optimizer.steps},
                                      {"best_epoch", state.best_epoch},
                                      {"history", encode_fields(state.history)}};
        writer.add_text("state", scalars.dump());
        detail::write_bytes(path_, std::move(writer).sealed_bytes());
    }

    /// Restores what was saved, and returns options with which training saves every so many
    /// seconds and when it is cancelled. They refer to this checkpoint and to `state`.
    template <Real Scalar>
    FitOptions resume(const std::vector<Parameter<Scalar>*>& weights, TrainingState<Scalar>& state,
                      FitOptions options, double seconds) {
        using Clock = std::chrono::steady_clock;
        if (restore(weights, state)) {
            detail::report(options.progress,
                           {"resuming", std::ssize(state.history), options.epochs});
        }
        options.progress = [this, weights, &state, seconds, inner = options.progress,
                            last_saved = Clock::now()](const Progress& progress) mutable {
            const bool go_on = !inner || inner(progress);
            if (!go_on ||
                std::chrono::duration<double>(Clock::now() - last_saved).count() >= seconds) {
                save(weights, state);
                last_saved = Clock::now();
            }
            return go_on;
        };
        return options;
    }

    /// Call it once the finished run is saved.
    void remove() const {
        std::error_code ignored;
        std::filesystem::remove(path_, ignored);
    }

private:
    static void for_each_matrix(const auto& weights, auto& state, const auto& visit) {
        for (std::size_t n = 0; n < weights.size(); ++n) {
            visit("current." + weights[n]->name, weights[n]->value);
            visit("best." + weights[n]->name, state.best_values[n]);
            visit("first_moment." + weights[n]->name, state.optimizer.first_moments[n]);
            visit("second_moment." + weights[n]->name, state.optimizer.second_moments[n]);
        }
    }

    std::filesystem::path path_;
    std::string fingerprint_;
    int version_ = run_format_version;
    std::optional<detail::TensorFile> saved_;
    detail::Json state_;
};

}  // namespace hgnn
