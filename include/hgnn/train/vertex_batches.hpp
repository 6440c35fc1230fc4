// The batches of a vertex task, as the training loop takes them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/models/model.hpp"

namespace hgnn {
template <Real Scalar>
class VertexTask;
}  // namespace hgnn

namespace hgnn::detail {

/// The training and the validation vertices, each in one batch that is kept, or in mini-batches
/// that are made as they are needed. It holds no test label.
template <VertexModel M>
class VertexBatches {
public:
    using Targets = Relation<>;

    VertexBatches(const M& model, const VertexTask<typename M::Scalar>& task, std::uint64_t seed)
        : model_(model), task_(task), size_(task.batch_size()), seed_(seed) {
        if constexpr (requires { M::usual_batch_size; }) {
            size_ = size_ > 0 ? size_ : M::usual_batch_size;
        }
        train_ = make_if_small(task.split().train, Purpose::training);
        validation_ = make_if_small(task.split().validation, Purpose::inference);
    }

    void training(Index epoch, const auto& visit) const {
        if (train_) {
            visit(train_->first, train_->second);
            return;
        }
        const std::uint64_t seed = derive_seed(seed_, -1, epoch);
        std::vector<Vertex> order = task_.split().train;
        Random(seed).shuffle(order);
        visit_parts(order, Purpose::training, seed, visit);
    }

    void validation(const auto& visit) const {
        if (validation_) {
            visit(validation_->first, validation_->second);
        } else {
            visit_parts(task_.split().validation, Purpose::inference, 0, visit);
        }
    }

private:
    using Part = std::pair<typename M::Batch, Targets>;

    [[nodiscard]] Part make(std::span<const Vertex> vertices, Purpose purpose,
                            std::uint64_t seed) const {
        BatchRequest request = task_.request(vertices, purpose);
        request.seed = seed;
        request.team = task_.team();
        return {model_.batch(task_.graph(), task_.features(), request),
                task_.labels().targets(vertices)};
    }

    [[nodiscard]] std::optional<Part> make_if_small(std::span<const Vertex> vertices,
                                                    Purpose purpose) const {
        if (vertices.empty() || (size_ > 0 && std::ssize(vertices) > size_)) {
            return std::nullopt;
        }
        return make(vertices, purpose, 0);
    }

    /// The parts are equally large, since beta is a mean over a part's rows.
    void visit_parts(std::span<const Vertex> vertices, Purpose purpose, std::uint64_t seed,
                     const auto& visit) const {
        const Index count = std::ssize(vertices);
        const Index parts = count > 0 ? divide_up(count, size_) : 0;
        for (Index n = 0; n < parts; ++n) {
            const Index first = count * n / parts;
            const Part part =
                make(vertices.subspan(first, count * (n + 1) / parts - first), purpose, seed);
            visit(part.first, part.second);
        }
    }

    const M& model_;
    const VertexTask<typename M::Scalar>& task_;
    Index size_;
    std::uint64_t seed_;
    std::optional<Part> train_;
    std::optional<Part> validation_;
};

}  // namespace hgnn::detail
