// Two layers, in which a vertex takes the mean and the maximum of its neighbours, weighted by the
// edges' ratings. A gate decides how much of that joins what the vertex has.
#pragma once

#include <hgnn/compose.hpp>

inline hgnn::nn::Tensor gated_network(hgnn::nn::Net& net) {
    using namespace hgnn::nn;
    const auto width = net.options().hidden;
    Tensor h = net.input(width);
    for (const Layer& layer : net.layers()) {
        const Tensor message = layer.sum_over_edge_types([&](const Edges& edges) {
            const Tensor ratings = edges.weights();
            return linear("message", concatenate(edges.mean(h, ratings), edges.max(h, ratings)),
                          width);
        });
        const Tensor own = layer.own(h);
        const Tensor gate = sigmoid(linear("gate", concatenate(own, message), width));
        h = layer_norm("norm", own + gate * relu(message));
        h = dropout(h, net.options().dropout);
    }
    return linear("out", net.pool(h), net.outputs());
}
