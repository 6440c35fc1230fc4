// Unfinished training in one file, from which it goes on as if it had never stopped.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/io/run_folder.hpp"

namespace hgnn::detail {

/// A safetensors file. Its text "state" is JSON, and its last 16 bytes are the checksum of the
/// rest.
class Checkpoint {
public:
    static constexpr const char* file_name = "checkpoint.safetensors";

    /// `fingerprint` stands for the data and the settings. Throws if the folder holds a checkpoint
    /// that is damaged or has another one, which is then left as it is.
    Checkpoint(const std::filesystem::path& folder, std::string fingerprint)
        : path_(folder / file_name), fingerprint_(std::move(fingerprint)) {
        if (std::error_code error; !std::filesystem::exists(path_, error)) {
            return;
        }
        std::string bytes = read_file(path_);
        require<DataError>(
            bytes.size() > digits && bytes.ends_with(checksum(bytes)), path_.string(),
            ": the checkpoint is truncated or altered; delete it to train from the start");
        state_ = parse_json(saved_.emplace(std::move(bytes), path_.string()).text("state"),
                            path_.string());
        require_known_version(state_, path_.string());
        require<DataError>(state_["fingerprint"] == fingerprint_, path_.string(),
                           " is of an unfinished run with other data or settings. Finish that run, "
                           "choose another folder, or delete the file");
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
        state.history = decode<std::vector<EpochRecord>>(state_.at("history"));
        saved_.reset();
        return true;
    }

    template <Real Scalar>
    void save(const std::vector<Parameter<Scalar>*>& weights,
              const TrainingState<Scalar>& state) const {
        TensorWriter writer;
        for_each_matrix(weights, state, [&](const std::string& name, const Matrix<Scalar>& matrix) {
            writer.add(name, matrix);
        });
        const Json scalars = {{"format_version", run_format_version},
                              {"fingerprint", fingerprint_},
                              {"steps", state.optimizer.steps},
                              {"best_epoch", state.best_epoch},
                              {"history", encode(state.history)}};
        writer.add_text("state", scalars.dump());
        writer.add_text("checksum", std::string(digits, '0'));
        std::string bytes = writer.bytes();
        write_bytes(path_, bytes.replace(bytes.size() - digits, digits, checksum(bytes)));
    }

    /// Restores what was saved, and returns options with which training saves every so many
    /// seconds and when it is cancelled. They refer to this checkpoint and to `state`.
    template <Real Scalar>
    FitOptions resume(const std::vector<Parameter<Scalar>*>& weights, TrainingState<Scalar>& state,
                      FitOptions options, double seconds) {
        using Clock = std::chrono::steady_clock;
        if (restore(weights, state)) {
            report(options.progress, {"resuming", std::ssize(state.history), options.epochs});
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

    /// Also removes the drafts that a kill in the middle of a save left behind.
    void remove() const {
        std::error_code ignored;
        for (const auto& entry :
             std::filesystem::directory_iterator(path_.parent_path(), ignored)) {
            const std::string name = entry.path().filename().string();
            if (name == file_name || (name.starts_with(file_name) && name.ends_with(".tmp"))) {
                std::filesystem::remove(entry.path(), ignored);
            }
        }
    }

private:
    static constexpr std::size_t digits = 16;

    static std::string checksum(std::string_view bytes) {
        return checksum_of_bytes(bytes.substr(0, bytes.size() - digits));
    }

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
    std::optional<TensorFile> saved_;
    Json state_;
};

}  // namespace hgnn::detail
