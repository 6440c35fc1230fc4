// The numbers of a Recording: it runs the operations, and their backward passes in reverse. A value
// has a buffer only until its last reader has run, and a gradient from its first term to its node's
// backward pass. So a few buffers serve many nodes.
#pragma once

#include <algorithm>
#include <any>
#include <concepts>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/nn/parameter.hpp"
#include "hgnn/nn/tape/buffer_pool.hpp"
#include "hgnn/nn/tape/recording.hpp"
#include "hgnn/ops/rows.hpp"

namespace hgnn {
template <Real Scalar>
struct VertexBatch;
}  // namespace hgnn

namespace hgnn::detail {

template <Real Scalar>
struct TapeParts;

template <Real Scalar>
class Tape final : public Recording {
public:
    /// All must outlive the backward pass.
    void begin(const TapeLayout& layout, std::span<const Parameter<Scalar>> parameters,
               const TapeParts<Scalar>& own_parts, const TapeBatch& batch, const Pass& own_pass) {
        Recording::begin(layout, batch, own_pass.training);
        parameters_ = parameters;
        parts = &own_parts;
        pass = own_pass;
        used_up_ = false;
    }

    [[nodiscard]] Eigen::Map<const Matrix<Scalar>> value(int node) const {
        return {slots_[node].data, at(node).rows.count, at(node).cols};
    }

    /// Runs what was noted. Of its values, only that of `output` may be read afterwards.
    void forward(nn::Tensor output) {
        pool_.restart();
        slots_.resize(std::max<std::size_t>(slots_.size(), size()));
        for (int node = 0; node < size(); ++node) {
            slots_[node].data = nullptr;
            slots_[node].held = -1;
            slots_[node].last_reader = node;
            note_readers(node);
        }
        slots_[output.node].last_reader = for_backward;
        for (int node = 0; node < size(); ++node) {
            run(node);
            const auto release = [&](int own) {
                if (slots_[own].last_reader == node && !keeps_all) {
                    pool_.give_back(slots_[own].held);
                }
            };
            std::ranges::for_each(at(node).inputs, release);
            release(node);
        }
    }

    /// Adds to the gradients of the parameters. It uses up the forward pass.
    void backward(nn::Tensor output, const ConstMatrixRef<Scalar>& gradient,
                  std::span<Parameter<Scalar>> parameters, TapeParts<Scalar>& own_parts) {
        require(pass.training && !std::exchange(used_up_, true),
                "backward must follow a training pass over the same batch");
        require_shape(gradient, output.rows(), output.cols(), "the output's gradient");
        learning_parts = &own_parts;

        for (int node = 0; node < size(); ++node) {
            const Index number = at(node).parameter;
            slots_[node].gradient = number >= 0 ? parameters[number].gradient.data() : nullptr;
            slots_[node].borrowed = -1;
        }
        gradient_of(output.node).first = gradient;
        for (int node = output.node; node >= 0; --node) {
            if (at(node).table != nullptr && at(node).learns && slots_[node].gradient != nullptr) {
                call(node, Direction::backward);
            }
            pool_.give_back(slots_[node].borrowed);
            if (node != output.node && !keeps_all) {
                pool_.give_back(slots_[node].held);
            }
        }
    }

    /// Calls visit(operation, what it kept) for those of one type.
    template <class Operation, class Kept>
    void for_each_of(const auto& visit) const {
        for (int node = 0; node < size(); ++node) {
            if (at(node).table == &table_of<Operation>) {
                visit(*std::launder(reinterpret_cast<const Operation*>(at(node).operation.data())),
                      std::any_cast<const Kept&>(slots_[node].kept));
            }
        }
    }

    Pass pass;
    bool keeps_all = false;  ///< every value, for OperationCheck
    const TapeParts<Scalar>* parts = nullptr;
    TapeParts<Scalar>* learning_parts = nullptr;  ///< the same, during backward
    const VertexBatch<Scalar>* input = nullptr;   ///< unless the batch is of whole graphs

private:
    friend class nn::Call<Scalar>;
    friend class OperationCheck;

    enum class Direction : std::uint8_t { forward, backward };

    static constexpr int for_backward = std::numeric_limits<int>::max();

    struct Slot {
        const Scalar* data = nullptr;
        Scalar* gradient = nullptr;  // null until it has a term
        int held = -1;               // the places of the two in the pool
        int borrowed = -1;
        int last_reader = 0;
        std::any kept;
    };

    void note_readers(int node) {
        const Node& own = at(node);
        const Reads reads =
            own.table != nullptr && own.learns && pass.training ? own.table->reads : Reads::nothing;
        for (std::size_t n = 0; n < own.inputs.size(); ++n) {
            const bool again =
                reads == Reads::all || (reads == Reads::other_input && n < 2 &&
                                        own.inputs.size() > 1 && at(own.inputs[1 - n]).learns);
            int& last = slots_[own.inputs[n]].last_reader;
            last = std::max(last, again ? for_backward : node);
        }
        if (reads == Reads::all || reads == Reads::output) {
            slots_[node].last_reader = for_backward;
        }
    }

    void run(int node) {
        if (const Index number = at(node).parameter; number >= 0) {
            slots_[node].data = parameters_[number].value.data();
            return;
        }
        call(node, Direction::forward);
        require(slots_[node].data != nullptr || at(node).cols == 0, "`", at(node).table->name,
                "` wrote no output");
    }

    void call(int node, Direction direction) {
        nn::Call<Scalar> own(*this, node);
        std::get<OperationTable::Passes<Scalar>>(
            at(node).table->passes)[static_cast<std::size_t>(direction)](at(node).operation.data(),
                                                                         own);
    }

    /// And whether it is new, in which case its content is unspecified.
    std::pair<Eigen::Map<Matrix<Scalar>>, bool> gradient_of(int node) {
        Slot& slot = slots_[node];
        const bool fresh = slot.gradient == nullptr && slot.borrowed < 0;
        if (fresh) {
            slot.gradient = pool_.lend(slot.borrowed, at(node).rows.count, at(node).cols);
        }
        return {{slot.gradient, at(node).rows.count, at(node).cols}, fresh};
    }

    std::span<const Parameter<Scalar>> parameters_;
    std::vector<Slot> slots_;
    BufferPool<Scalar> pool_;
    bool used_up_ = false;
    Buffer<Scalar> scratch_;
};

}  // namespace hgnn::detail

namespace hgnn::nn {

/// What one operation sees of the tape, in either pass.
template <Real Number>
class Call {
public:
    using Scalar = Number;
    using Values = Eigen::Map<const Matrix<Scalar>>;
    using Writable = Eigen::Map<Matrix<Scalar>>;

    Call(detail::Tape<Scalar>& own_tape, int node) : tape(own_tape), node_(node) {}

    [[nodiscard]] int inputs() const { return static_cast<int>(own().inputs.size()); }
    [[nodiscard]] Values input(int n) const { return tape.value(own().inputs.at(n)); }

    /// Forward writes all of it, and backward may read it.
    Writable output() {
        auto& slot = tape.slots_[node_];
        const Writable made(tape.pool_.lend(slot.held, own().rows.count, own().cols),
                            own().rows.count, own().cols);
        slot.data = made.data();
        return made;
    }

    /// In backward: that of the output.
    [[nodiscard]] Values gradient() const {
        return {tape.slots_[node_].gradient, own().rows.count, own().cols};
    }
    /// Whether an input depends on a parameter. If not, its gradient need not be computed.
    [[nodiscard]] bool learns(int n) const { return tape.at(own().inputs.at(n)).learns; }

    /// Backward adds to it, since other operations may read that input too.
    Writable input_gradient(int n) {
        auto [matrix, fresh] = raw_gradient(n);
        if (fresh) {
            detail::parallel_blocks(matrix.size(), detail::elements_per_task,
                                    [data = matrix.data()](Index first, Index count) {
                                        std::fill_n(data + first, count, Scalar{0});
                                    });
        }
        return matrix;
    }

    /// Whatever else backward needs of forward. It is kept from step to step, with its memory.
    template <std::default_initializable Kept>
    Kept& kept() {
        std::any& any = tape.slots_[node_].kept;
        auto* found = std::any_cast<Kept>(&any);
        return found != nullptr ? *found : any.emplace<Kept>();
    }

    /// The same as input_gradient, and whether it must be overwritten, which saves clearing it.
    std::pair<Writable, bool> raw_gradient(int n) { return tape.gradient_of(own().inputs.at(n)); }

    /// Internal: an input without a gradient yet takes over the output's, with its content. Returns
    /// whether it did.
    bool hand_over(int n) {
        auto& from = tape.slots_[node_];
        auto& to = tape.slots_[own().inputs.at(n)];
        if (!learns(n) || to.gradient != nullptr || from.borrowed < 0) {
            return false;
        }
        to.gradient = from.gradient;
        std::swap(to.borrowed, from.borrowed);
        return true;
    }

    /// For a kernel that overwrites: write(matrix) gives a term of an input's gradient.
    void add_gradient(int n, const std::invocable<Writable> auto& write) {
        if (!learns(n)) {
            return;
        }
        auto [matrix, fresh] = raw_gradient(n);
        write(fresh ? matrix : tape.scratch_.resize(matrix.rows(), matrix.cols()));
        if (!fresh) {
            detail::add_rows<Scalar>(tape.scratch_.view(), matrix);
        }
    }

    /// Internal, in place of output(): the result lies outside the tape, and lasts as long as the
    /// pass.
    void refer_to(const Scalar* data) { tape.slots_[node_].data = data; }

    detail::Tape<Scalar>& tape;  ///< internal

private:
    [[nodiscard]] const detail::Recording::Node& own() const { return tape.at(node_); }

    int node_;
};

}  // namespace hgnn::nn
