// Skip-gram with negative sampling (Mikolov et al., NeurIPS 2013), threaded and exactly repeatable.
//
// word2vec lets its threads race on the shared vectors, so no two runs agree. Here the walks go in
// rounds. Each walk of a round trains private copies of the vectors that it touches, and at the
// end of the round the changes are added to the shared vectors in the order of the walks. Where n
// walks changed one vector, each change counts 1 / sqrt(n): the full sum overshoots on hubs and on
// small graphs, and the mean slows learning down.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <numeric>
#include <vector>

#include "hgnn/core/parallel.hpp"
#include "hgnn/core/progress.hpp"
#include "hgnn/core/random.hpp"
#include "hgnn/embed/alias_table.hpp"
#include "hgnn/embed/private_rows.hpp"

namespace hgnn {

/// walk(n, out) gives the same words, each below vocabulary(), every time and from any thread.
template <class C>
concept Corpus = requires(const C& corpus, Index n, std::vector<Vertex>& out) {
    { corpus.vocabulary() } -> std::convertible_to<Index>;
    { corpus.size() } -> std::convertible_to<Index>;
    corpus.walk(n, out);
};

/// The options mean what word2vec's do.
struct SkipGramOptions {
    Index dimension = 128;
    Index window = 10;  ///< the farthest context on each side; each word draws its own reach
    Index negatives = 5;
    Index epochs = 1;
    double learning_rate = 0.025;  ///< at the start; it falls linearly to zero
    double subsample = 1e-3;       ///< thins out the words more frequent than this; 0 keeps all
    std::uint64_t seed = 0;
    ProgressCallback progress{};
};

namespace detail {

template <Real Scalar, Corpus Walks>
class SkipGram {
public:
    SkipGram(const Walks& corpus, const SkipGramOptions& options)
        : corpus_(corpus),
          options_(options),
          words_(corpus.vocabulary()),
          width_(divide_up(options.dimension, Step::row_multiple) * Step::row_multiple) {
        // Rows [0, words) are the contexts' vectors, which are the result, and the rest the
        // targets'.
        auto vectors = vectors_.resize(2 * words_, width_);
        vectors.setZero();
        Random random(derive_seed(options.seed, -2));
        for (Index word = 0; word < words_; ++word) {
            for (Index d = 0; d < options.dimension; ++d) {
                vectors(word, d) = static_cast<Scalar>((2 * random.uniform() - 1) /
                                                       static_cast<double>(options.dimension));
            }
        }
        weigh_words();
    }

    Matrix<Scalar> train() {
        const Index total = corpus_.size() * options_.epochs;
        const Index report_every = lanes * std::max<Index>(1, total / lanes / 200);
        std::vector<Workspace> workspaces(thread_count());
        std::vector<PrivateRows<Scalar>> copies(lanes);
        ChangeMerger<Scalar> merger(vectors_.rows());
        for (Index first = 0; first < total; first += lanes) {
            if (first % report_every == 0) {
                report(options_.progress, {"embedding", first, total});
            }
            const double left = 1 - static_cast<double>(first) / static_cast<double>(total);
            const auto rate = static_cast<Scalar>(options_.learning_rate * left);
            const Index count = std::min(lanes, total - first);
            parallel_tasks(count, [&](Index lane, int worker) {
                train_walk(first + lane, rate, workspaces[worker], copies[lane]);
            });
            merger.add(std::span(copies).first(count), vectors_.view());
        }
        report(options_.progress, {"embedding", total, total});
        Matrix<Scalar> result = vectors_.view().topLeftCorner(words_, options_.dimension);
        require<NumericError>(result.allFinite(), "skip-gram diverged; lower its learning rate");
        return result;
    }

private:
    static constexpr Index lanes = 16;  // walks per round, and so the most useful threads
    using Step = WindowStep<Scalar>;

    struct alignas(64) Workspace {
        std::vector<Vertex> walk;
        std::vector<Index> rows;
        std::vector<Scalar*> copies;
        std::vector<Scalar*> contexts;
        std::vector<std::int32_t> slots;
        std::vector<Scalar> gradients;
    };

    void weigh_words() {
        std::vector<std::vector<Index>> counts(thread_count(), std::vector<Index>(words_));
        constexpr Index walks_per_task = 256;
        constexpr Index walks_per_report = 1024 * walks_per_task;
        for (Index first = 0; first < corpus_.size(); first += walks_per_report) {
            if (corpus_.size() > walks_per_report) {
                report(options_.progress, {"walking", first, corpus_.size()});
            }
            const Index last = std::min<Index>(corpus_.size(), first + walks_per_report);
            parallel_tasks(divide_up(last - first, walks_per_task), [&](Index task, int worker) {
                std::vector<Vertex> walk;
                const Index start = first + task * walks_per_task;
                for (Index n = start; n < std::min(last, start + walks_per_task); ++n) {
                    corpus_.walk(n, walk);
                    for (const Vertex word : walk) {
                        require_in_range(word, words_, "word");
                        ++counts[worker][word];
                    }
                }
            });
        }
        std::vector<double> weights(words_);
        for (const auto& part : counts) {
            for (Index word = 0; word < words_; ++word) {
                weights[word] += static_cast<double>(part[word]);
            }
        }
        const double common =
            options_.subsample * std::accumulate(weights.begin(), weights.end(), 0.0);
        for (double& weight : weights) {
            const bool thinned = common > 0 && weight > 0;
            keep_probability_.push_back(thinned ? std::sqrt(common / weight) + common / weight : 1);
            weight = std::pow(weight, 0.75);
        }
        noise_ = AliasTable(weights);
    }

    void train_walk(Index n, Scalar rate, Workspace& space, PrivateRows<Scalar>& copy) const {
        Random random(derive_seed(options_.seed, -3, n));
        corpus_.walk(n % corpus_.size(), space.walk);
        std::erase_if(space.walk, [&](Vertex word) {
            return keep_probability_[word] < 1 && random.uniform() >= keep_probability_[word];
        });
        const Index length = space.walk.size() > 1 ? std::ssize(space.walk) : 0;
        // The rows: every word as a context, every word as a target, and sets of negatives. Copying
        // rows is half of the time, so a set serves again once no context can meet it twice.
        const Index sets = std::min(length, 2 * options_.window + 1);
        space.rows.assign(space.walk.begin(), space.walk.begin() + length);
        for (Index at = 0; at < length; ++at) {
            space.rows.push_back(words_ + space.walk[at]);
        }
        for (Index k = 0; k < sets * options_.negatives; ++k) {
            space.rows.push_back(words_ + noise_.draw(random));
        }
        copy.take(vectors_.view(), space.rows, space.slots, space.copies);
        space.gradients.resize(Step::room(2 * options_.window));

        for (Index at = 0; at < length; ++at) {
            const Index reach = 1 + random.below(options_.window);
            const auto word = space.copies.begin() + at;
            space.contexts.assign(word - std::min(reach, at), word);
            space.contexts.insert(space.contexts.end(), word + 1,
                                  word + 1 + std::min(reach, length - 1 - at));
            Scalar* const own = space.copies[length + at];
            Scalar* const* negatives = &space.copies[2 * length + at % sets * options_.negatives];
            for (Index first = 0; first <= options_.negatives; first += Step::targets) {
                Step group{space.contexts.data(), std::ssize(space.contexts), width_,
                           space.gradients.data()};
                for (Index t = 0, k = first; t < Step::targets; ++t, ++k) {
                    group.rows[t] = k > 0 && k <= options_.negatives ? negatives[k - 1] : own;
                    group.labels[t] = k == 0 ? 1 : 0;
                    // Neither padding nor a negative that drew the word itself takes part.
                    group.rates[t] = k == 0 || group.rows[t] != own ? rate : 0;
                }
                run_kernel(group);
            }
        }
        copy.subtract_originals(vectors_.view());
    }

    const Walks& corpus_;
    const SkipGramOptions& options_;
    Index words_;
    Index width_;
    Buffer<Scalar> vectors_;
    std::vector<double> keep_probability_;
    AliasTable noise_;
};

}  // namespace detail

/// One vector per word, vocabulary x dimension, with the same bits on any number of threads. A word
/// that has no context keeps its small random start.
template <Real Scalar = float, Corpus Walks>
Matrix<Scalar> skip_gram(const Walks& corpus, const SkipGramOptions& options = {}) {
    detail::require_between(options.dimension, 1, 8192, "the embedding's dimension");
    detail::require_between(options.window, 1, 10'000, "the window");
    detail::require_between(options.negatives, 1, 100, "the number of negative samples");
    detail::require_between(options.epochs, 1, 10'000, "the number of skip-gram epochs");
    detail::require(options.learning_rate > 0 && options.subsample >= 0,
                    "skip-gram needs a positive learning rate, and a subsample of at least 0");
    return detail::SkipGram<Scalar, Walks>(corpus, options).train();
}

}  // namespace hgnn
