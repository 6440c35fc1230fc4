// Runs a trained model.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>

#include "hgnn/models/hooks.hpp"
#include "hgnn/models/vertex_module.hpp"

namespace hgnn {

template <Real Scalar>
struct Inference {
    Matrix<Scalar> logits{};      ///< vertices, or graphs, x classes
    Matrix<Scalar> embeddings{};  ///< what the model's classifier reads; empty if it has none
};

namespace detail {

/// Fills the rows of `result` from `first` on with the model's output for one batch.
template <Model M>
void infer_rows(const M& model, const typename M::Batch& batch, Index first,
                typename M::State& state, Inference<typename M::Scalar>& result) {
    const auto logits = model.forward(batch, Pass{}, state);
    require<NumericError>(logits.allFinite(),
                          "the model's output is not finite; the features are too large");
    result.logits.middleRows(first, logits.rows()) = logits;
    if constexpr (hooks::Embeds<M>) {
        if (const auto vectors = model.embeddings(state); vectors.cols() > 0) {
            result.embeddings.resize(result.logits.rows(), vectors.cols());
            result.embeddings.middleRows(first, logits.rows()) = vectors;
        }
    }
}

/// The output for rows that a model has propagated.
template <Real Scalar>
Inference<Scalar> infer_from(const VertexModule<Scalar>& model, const Matrix<Scalar>& matrix,
                             std::span<const Vertex> rows) {
    constexpr std::size_t at_once = 1024;
    Inference<Scalar> result;
    result.logits.resize(std::ssize(rows), model.classes());
    typename Module<Scalar>::State state;
    for (std::size_t first = 0; first < rows.size(); first += at_once) {
        const auto part = rows.subspan(first, std::min(at_once, rows.size() - first));
        infer_rows(model, model.batch_of(matrix, part), static_cast<Index>(first), state, result);
    }
    return result;
}

/// The same for vertices whose rows are propagated for the occasion.
template <Real Scalar>
Inference<Scalar> infer_afresh(const VertexModule<Scalar>& model, const HeteroGraph& graph,
                               const Features<Scalar>& features, const KnownLabels& known,
                               const BatchRequest& request) {
    return infer_from(
        model,
        model.propagate_rows(graph, features, known, request.vertices, request.memory_budget),
        first_vertices(std::ssize(request.vertices)));
}

}  // namespace detail

/// The model's output for the vertices of `request`, `at_once` at a time so that memory stays
/// bounded. A vertex's rows have the same bits whichever others are asked for.
template <VertexModel M>
Inference<typename M::Scalar> infer(const M& model, const HeteroGraph& graph,
                                    const Features<typename M::Scalar>& features,
                                    const BatchRequest& request, Index at_once = 4096) {
    detail::require(at_once >= 1, "at least 1 vertex must be taken at once, got ", at_once);
    const Index count = std::ssize(request.vertices);
    Inference<typename M::Scalar> result;
    result.logits.resize(count, model.classes());
    typename M::State state;
    for (Index first = 0; first < count;) {
        const Index size = std::min(at_once, count - first);
        BatchRequest part = request;
        part.vertices = request.vertices.subspan(first, size);
        part.purpose = Purpose::inference;
        part.compact = true;
        try {
            detail::infer_rows(model, model.batch(graph, features, part), first, state, result);
        } catch (const LimitError&) {
            if (size == 1 || request.team != nullptr) {  // the other members would not follow
                throw;
            }
            at_once = detail::divide_up(size, 4);  // fewer rows may fit the memory budget
            continue;
        }
        first += size;
    }
    return result;
}

}  // namespace hgnn
