// The labelled examples of a folder, for each of the two tasks, and a model's scores on them.
#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "cli/solve/arguments.hpp"
#include "cli/solve/common.hpp"
#include "cli/solve/folder.hpp"
#include "hgnn/formats/sample_file.hpp"
#include "hgnn/models/branching_gnn.hpp"
#include "hgnn/models/mip_gnn.hpp"
#include "hgnn/nn/imitation_loss.hpp"
#include "hgnn/tables/solution_files.hpp"

namespace solve {

template <class Input, class Target>
struct Examples {
    std::vector<Input> inputs;
    std::vector<Target> targets;
};

inline double percent(double part, double whole) {
    return whole > 0 ? std::round(1e4 * part / whole) / 100 : 0;
}

struct BiasTask {
    using Model = hgnn::MipGnn<float>;
    using Data = Examples<Model::Batch, hgnn::Biases>;
    static constexpr hgnn::Index batch_size = 2;
    static constexpr double learning_rate = 0.003;

    explicit BiasTask(const Arguments& arguments)
        : model({.hidden = arguments.hidden.value_or(32),
                 .layers = arguments.layers,
                 .seed = arguments.seed,
                 .relaxation = !arguments.no_relaxation}),
          loss{arguments.threshold.value_or(0.5), !arguments.threshold} {
        hgnn::tools::require(loss.threshold >= 0 && loss.threshold < 1,
                             "the threshold must be at least 0 and below 1, got ", loss.threshold);
    }

    static Path labels_of(const Path& file) { return biases_of(file); }

    [[nodiscard]] Data read(const Path& file) const {
        const hgnn::Program program = solve::read(file);
        hgnn::tools::require<hgnn::DataError>(
            has_binaries(program), file.string(),
            " has no binary variable, so there is no bias to learn");
        return {{model.features(program)}, {read_biases(biases_of(file), program)}};
    }

    void prepare(std::span<const Model::Batch> /*training*/) {}

    /// Of the binary variables, from the example `first` on.
    [[nodiscard]] Json scores(const Data& data, std::size_t first) const {
        Model::State state;
        double count = 0;
        double right = 0;
        double ones = 0;
        for (std::size_t n = first; n < data.inputs.size(); ++n) {
            const auto logits = model.forward(data.inputs[n], {}, state);
            for (hgnn::Index i = 0; i < logits.rows(); ++i) {
                if (const auto bias = data.targets[n][i]) {
                    ++count;
                    ones += *bias > loss.threshold ? 1 : 0;
                    right += (*bias > loss.threshold) == (logits(i, 0) > 0) ? 1 : 0;
                }
            }
        }
        return {{"accuracy", percent(right, count)},
                {"majority", percent(std::max(ones, count - ones), count)}};
    }

    Model model;
    hgnn::BiasLoss<float> loss;
};

struct BranchingTask {
    using Model = hgnn::BranchingGnn<float>;
    using Data = Examples<Model::Batch, std::vector<float>>;
    static constexpr hgnn::Index batch_size = 32;
    static constexpr double learning_rate = 0.001;

    explicit BranchingTask(const Arguments& arguments)
        : model({arguments.hidden.value_or(64), arguments.seed}) {}

    static Path labels_of(const Path& file) { return samples_of(file); }

    static Data read(const Path& file) {
        Data data;
        for (auto& [node, expert] : hgnn::load_samples(samples_of(file))) {
            data.inputs.push_back(std::move(node));
            data.targets.push_back(std::move(expert));
        }
        return data;
    }

    void prepare(std::span<const Model::Batch> training) { model.calibrate(training); }

    [[nodiscard]] Json scores(const Data& data, std::size_t first) const {
        Model::State state;
        std::vector<hgnn::Index> ranks;
        for (std::size_t n = first; n < data.inputs.size(); ++n) {
            ranks.push_back(hgnn::imitation_rank<float>(model.forward(data.inputs[n], {}, state),
                                                        data.targets[n]));
        }
        Json result = {{"samples", ranks.size()}};
        for (const int k : {1, 5, 10}) {
            const auto hits = std::ranges::count_if(ranks, [&](auto rank) { return rank <= k; });
            result[hgnn::tools::concat("accuracy_at_", k)] =
                percent(static_cast<double>(hits), static_cast<double>(ranks.size()));
        }
        return result;
    }

    Model model;
    hgnn::ImitationLoss<float> loss;
};

}  // namespace solve
