// Runs a trained vertex model.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>

#include "hgnn/models/model.hpp"

namespace hgnn {

template <Real Scalar>
struct Inference {
    Matrix<Scalar> logits{};      ///< vertices x classes
    Matrix<Scalar> embeddings{};  ///< what the model's classifier reads; empty if it has none
};

/// The model's output for the vertices of `request`, a few thousand at a time so that memory stays
/// bounded. A vertex's rows have the same bits whichever others are asked for.
template <VertexModel M>
Inference<typename M::Scalar> infer(const M& model, const HeteroGraph& graph,
                                    const Features<typename M::Scalar>& features,
                                    const BatchRequest& request) {
    Index at_once = 4096;
    const Index count = std::ssize(request.vertices);
    Inference<typename M::Scalar> result;
    result.logits.resize(count, model.classes());
    typename M::State state;
    for (Index first = 0; first < count;) {
        const Index size = std::min(at_once, count - first);
        BatchRequest part = request;
        part.vertices = request.vertices.subspan(first, size);
        part.purpose = Purpose::inference;
        try {
            result.logits.middleRows(first, size) =
                model.forward(model.batch(graph, features, part), Pass{}, state);
        } catch (const LimitError&) {
            if (size == 1) {
                throw;
            }
            at_once = detail::divide_up(size, 4);  // fewer rows may fit the memory budget
            continue;
        }
        if constexpr (requires { model.embeddings(state); }) {
            result.embeddings.resize(count, model.embeddings(state).cols());
            result.embeddings.middleRows(first, size) = model.embeddings(state);
        }
        first += size;
    }
    detail::require<NumericError>(result.logits.allFinite(),
                                  "the model's output is not finite; the features are too large");
    return result;
}

}  // namespace hgnn
