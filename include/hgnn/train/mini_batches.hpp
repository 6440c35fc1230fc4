// The batches of a split, as the training loop takes them.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "hgnn/core/random.hpp"
#include "hgnn/graph/labels.hpp"
#include "hgnn/relations/batch.hpp"

namespace hgnn {
namespace detail {

/// Calls visit(part) for the fewest consecutive parts of at most `size` items. They are equally
/// large, to within one, since statistics such as beta are means over a part's rows.
template <class Item>
void for_each_part(std::span<const Item> items, Index size,
                   const std::invocable<std::span<const Item>> auto& visit) {
    const Index count = std::ssize(items);
    const Index parts = count > 0 ? divide_up(count, size) : 0;
    for (Index n = 0; n < parts; ++n) {
        visit(items.first(count * (n + 1) / parts).subspan(count * n / parts));
    }
}

}  // namespace detail

struct MiniBatchOptions {
    Index size = 0;          ///< the most examples in a batch; 0 is all
    std::uint64_t seed = 0;  ///< of each epoch's order
};

/// A BatchSource of the training examples, in a new order for each epoch, and of the validation
/// examples. It never asks for a test example. make(examples, purpose, seed) returns the pair of a
/// model's batch and its targets, and may sample with the seed. A part of the split that fits one
/// batch is made once and kept. It refers to the split.
template <std::invocable<std::span<const Vertex>, Purpose, std::uint64_t> Make>
class MiniBatches {
    using Part = std::invoke_result_t<Make, std::span<const Vertex>, Purpose, std::uint64_t>;

public:
    using Targets = typename Part::second_type;

    MiniBatches(const Split& split, const MiniBatchOptions& options, Make make)
        : split_(&split),
          options_(options),
          make_(std::move(make)),
          train_(make_if_small(split.train, Purpose::training)),
          validation_(make_if_small(split.validation, Purpose::inference)) {}

    void training(Index epoch, const auto& visit) const {
        if (train_) {
            visit(train_->first, train_->second);
            return;
        }
        const std::uint64_t seed = derive_seed(options_.seed, epoch);
        std::vector<Vertex> order = split_->train;
        Random(seed).shuffle(order);
        visit_parts(order, Purpose::training, seed, visit);
    }

    void validation(const auto& visit) const {
        if (validation_) {
            visit(validation_->first, validation_->second);
        } else {
            visit_parts(split_->validation, Purpose::inference, 0, visit);
        }
    }

private:
    [[nodiscard]] std::optional<Part> make_if_small(std::span<const Vertex> examples,
                                                    Purpose purpose) const {
        detail::require(options_.size >= 0, "the batch size must not be negative, got ",
                        options_.size);
        if (examples.empty() || (options_.size > 0 && std::ssize(examples) > options_.size)) {
            return std::nullopt;
        }
        return make_(examples, purpose, 0);
    }

    void visit_parts(std::span<const Vertex> examples, Purpose purpose, std::uint64_t seed,
                     const auto& visit) const {
        detail::for_each_part(examples, options_.size, [&](std::span<const Vertex> chosen) {
            const Part part = make_(chosen, purpose, seed);
            visit(part.first, part.second);
        });
    }

    const Split* split_;
    MiniBatchOptions options_;
    Make make_;
    std::optional<Part> train_;
    std::optional<Part> validation_;
};

}  // namespace hgnn
