// The first layer of a model: brings the features that a batch reads into one matrix.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/nn/dropout.hpp"
#include "hgnn/nn/linear.hpp"
#include "hgnn/relations/batch.hpp"

namespace hgnn {

struct FeatureInputOptions {
    Index projection = 128;  ///< the common width, where the types' widths differ
    bool always_project = false;
    double dropout = 0;  ///< on the features, before any projection
    /// A longer row is read as if it had this length; 0 is no limit. Attention's scores grow with
    /// the features. Rows of counts, or of hundreds of ones, would give all weight to one neighbour
    /// from the first step on, and no gradient would come back.
    double max_norm = 0;
};

/// Where the vertex types' widths differ, each type gets a learned projection to a common width.
/// A type without features then has just its bias, which marks the type.
template <Real Number>
class FeatureInput {
public:
    using Scalar = Number;

    struct State {
        Buffer<Scalar> output;            // inputs x width()
        std::vector<Buffer<Scalar>> raw;  // per type, before the projection
        std::vector<std::optional<Relation<Weighted<Scalar>>>> sparse;  // in place of that
    };

    FeatureInput(const Schema& schema, std::vector<Index> widths,
                 const FeatureInputOptions& options, Random& random)
        : types_(schema.vertex_types()),
          widths_(std::move(widths)),
          dropout_(options.dropout),
          max_norm_(static_cast<Scalar>(options.max_norm)) {
        detail::require(widths_.size() == types_.size(), "shape mismatch: ", widths_.size(),
                        " feature widths for ", types_.size(), " vertex types");
        detail::require(std::ranges::any_of(widths_, [](Index width) { return width > 0; }),
                        "no vertex type has features; just_embedding makes some from the graph");
        detail::require_dropout_rate(dropout_);
        detail::require(options.max_norm >= 0, "`max_norm` must not be negative");
        if (options.always_project || std::ranges::min(widths_) != std::ranges::max(widths_)) {
            detail::require_width(options.projection, "the projection's width");
            for (std::size_t type = 0; type < types_.size(); ++type) {
                projections_.emplace_back("input." + types_[type], widths_[type],
                                          options.projection, random);
            }
        }
    }

    [[nodiscard]] const std::vector<Index>& feature_widths() const { return widths_; }
    [[nodiscard]] Index width() const { return learns() ? projections_[0].out() : widths_[0]; }

    /// Whether backward has anything to do. If not, later layers can skip their input's gradient.
    [[nodiscard]] bool learns() const { return !projections_.empty(); }

    void forward(const VertexBatch<Scalar>& batch, const Pass& pass, State& state) const {
        detail::require(batch.features != nullptr && batch.features->types() == std::ssize(types_),
                        "the batch was not made by this model");
        auto output = state.output.resize(std::ssize(batch.inputs), width());
        state.raw.resize(projections_.size());
        state.sparse.assign(projections_.size(), std::nullopt);
        for (Index type = 0, first = 0; type < std::ssize(types_); ++type) {
            const Index given = batch.features->width(type);
            detail::require(given == widths_[type], "shape mismatch: the features of '",
                            types_[type], "' are ", given, " wide and the model expects ",
                            widths_[type]);
            const auto inputs =
                std::ranges::equal_range(batch.inputs, type, {}, &TypedVertex::type);
            const Index count = std::ssize(inputs);
            const auto gather = [&](MatrixRef<Scalar> to) {
                const Matrix<Scalar>& features = (*batch.features)[type];
                const bool drops = pass.training && dropout_ > 0;
                const auto mask = detail::dropout_mask(dropout_, pass.part(type).seed);
                const auto out = detail::strided_rows(to);
                detail::parallel_rows(count, to.cols(), [&](Index n) {
                    const Scalar* row = detail::row_data(features, inputs[n].vertex);
                    detail::prefetch(
                        std::min<Index>(given, 128),
                        detail::row_data(features, inputs[std::min(n + 2, count - 1)].vertex));
                    Scalar squares = 0;
                    if (max_norm_ > 0) {
                        detail::run_kernel(
                            detail::RowDots<Scalar>{0, 1, 1, given, {{row}}, {{row}}, {&squares}});
                    }
                    detail::run_kernel(detail::Mapping<Scalar>{detail::Formula::affine, given, row,
                                                               out[n], shortening(squares)});
                    if (drops) {
                        detail::run_kernel(
                            detail::DropRows<Scalar>{n, n + 1, given, {out}, out, nullptr, mask});
                    }
                });
            };
            if (const auto* nonzeros = batch.features->nonzeros(type); nonzeros && learns()) {
                state.sparse[type] = gather_sparse(*nonzeros, inputs, pass.part(type));
                projections_[type].forward(*state.sparse[type], output.middleRows(first, count));
            } else if (learns()) {
                gather(state.raw[type].resize(count, widths_[type]));
                projections_[type].forward(state.raw[type].view(), output.middleRows(first, count));
            } else {
                gather(output.middleRows(first, count));
            }
            first += count;
        }
    }

    void backward(const State& state, const ConstMatrixRef<Scalar>& output_gradient) {
        detail::require_shape(output_gradient, state.output.rows(), width(),
                              "the output's gradient");
        for (Index type = 0, first = 0; type < std::ssize(projections_); ++type) {
            const auto through = [&](const auto& raw) {
                projections_[type].backward(raw, output_gradient.middleRows(first, raw.rows()));
                first += raw.rows();
            };
            const auto& sparse = state.sparse.at(type);
            sparse ? through(*sparse) : through(state.raw[type].view());
        }
    }

    static void visit_parameters(auto& self, const auto& visit) {
        for (auto& projection : self.projections_) {
            Linear<Scalar>::visit_parameters(projection, visit);
        }
    }

private:
    [[nodiscard]] Scalar shortening(Scalar squares) const {
        return max_norm_ > 0 && squares > max_norm_ * max_norm_ ? max_norm_ / std::sqrt(squares)
                                                                : 1;
    }

    /// The rows of these vertices, after the dropout that a dense matrix of them would get.
    [[nodiscard]] Relation<Weighted<Scalar>> gather_sparse(
        const Relation<Weighted<Scalar>>& nonzeros, std::span<const TypedVertex> vertices,
        const Pass& pass) const {
        const auto mask = detail::dropout_mask(pass.training ? dropout_ : 0, pass.seed);
        const auto scale = static_cast<Scalar>(mask.scale);
        detail::Csr<Weighted<Scalar>, Vertex> csr(std::ssize(vertices), nonzeros.cols());
        Index at = 0;
        for (const TypedVertex one : vertices) {
            at += std::ssize(nonzeros.row(one.vertex));
        }
        csr.truncate(std::exchange(at, 0));
        for (Index n = 0; n < std::ssize(vertices); ++n) {
            Scalar squares = 0;
            if (max_norm_ > 0) {
                nonzeros.for_each_in_row(vertices[n].vertex, [&](Index /*column*/, Scalar value) {
                    squares += value * value;
                });
            }
            const Scalar factor = scale * shortening(squares);
            nonzeros.for_each_in_row(vertices[n].vertex, [&](Index j, Scalar value) {
                csr.set(at, j, factor * value);
                at += mask.keeps(detail::DropoutMask::place(n, j)) ? 1 : 0;
            });
            csr.offsets[n + 1] = at;
        }
        csr.truncate(at);
        return Relation<Weighted<Scalar>>(std::move(csr));
    }

    std::vector<std::string> types_;
    std::vector<Index> widths_;
    double dropout_;
    Scalar max_norm_;
    std::vector<Linear<Scalar>> projections_;
};

}  // namespace hgnn
