// The operations that a model of your own is composed of. You write the forward pass, as a function
// of a Net. A tape notes each operation, and calls their hand-written backward passes in reverse.
//
//     nn::Tensor sage(nn::Net& net) {
//         nn::Tensor h = net.input(64);
//         for (const nn::Layer& layer : net.layers()) {
//             h = relu(linear("own", layer.own(h), 64) + layer.sum_over_edge_types(
//                 [&](const nn::Edges& edges) { return linear("mean", edges.mean(h), 64); }));
//         }
//         return linear("out", h, net.outputs());
//     }
//
// The function is first called without any data, to find its parameters. So it must ask for the
// same ones, in the same order, for every batch. Each call that names a parameter has one of its
// own. To share weights, use the Tensor from Net::parameter twice. Include <hgnn/compose.hpp>.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <string_view>

#include "hgnn/core/types.hpp"

namespace hgnn::detail {
class Recording;
struct EdgeBlock;
}  // namespace hgnn::detail

namespace hgnn::nn {

/// A run saves these, and takes them as settings by their names.
struct Options {
    Index hidden = 64;
    Index layers = 2;  ///< the length of Net::layers()
    Index heads = 4;
    double dropout = 0.2;
    Index neighbors = 0;     ///< the most that a vertex reads in one relation; 0 is all
    std::uint64_t seed = 0;  ///< of the initial weights and the samples

    static void visit_fields(auto& self, const auto& visit) {
        visit("hidden", self.hidden);
        visit("layers", self.layers);
        visit("heads", self.heads);
        visit("dropout", self.dropout);
        visit("neighbors", self.neighbors);
        visit("seed", self.seed);
    }
};

/// A matrix on the tape, valid for one pass. It knows what its rows stand for, so an operation on
/// vertices and edges that do not belong together is an ArgumentError. Its members are internal.
struct Tensor {
    detail::Recording* tape = nullptr;
    int node = -1;

    [[nodiscard]] Index rows() const;
    [[nodiscard]] Index cols() const;
};

/// Some edges along which the vertices of a layer read their neighbours. Its members are internal.
struct Edges {
    detail::Recording* tape;
    const detail::EdgeBlock* block;
    Index layer;

    /// How many vertices have such an edge, and how many distinct neighbours they read.
    [[nodiscard]] Index vertex_count() const;
    [[nodiscard]] Index neighbor_count() const;

    /// The rows of the vertices that have such an edge, or of the neighbours that they read.
    [[nodiscard]] Tensor own(Tensor x) const;
    [[nodiscard]] Tensor neighbors(Tensor x) const;
    /// A row for each edge: that of its vertex, or of its neighbour.
    [[nodiscard]] Tensor at_vertex(Tensor x) const;
    [[nodiscard]] Tensor at_neighbor(Tensor x) const;

    /// These have a row for each edge. Without any in the data, a weight is 1 and an age is 0.
    [[nodiscard]] Tensor weights() const;
    [[nodiscard]] Tensor features() const;  ///< of width 0 if there are none
    [[nodiscard]] Tensor ages() const;      ///< log(1 + days), or of the data's plain times
    [[nodiscard]] Tensor types() const;     ///< below Net::edge_types()

    /// A row for each vertex, over its edges. `x` has a row for each vertex of the layer's input,
    /// for each neighbour, or for each edge. Any `weights` multiply it first: they have a row for
    /// each edge, and a column for each head, which is one of as many equal parts of x's columns.
    [[nodiscard]] Tensor sum(Tensor x, Tensor weights = {}) const;
    [[nodiscard]] Tensor mean(Tensor x, Tensor weights = {}) const;
    [[nodiscard]] Tensor max(Tensor x, Tensor weights = {}) const;
    [[nodiscard]] Tensor min(Tensor x, Tensor weights = {}) const;

    /// Edges x heads: the inner product of the vertex's row and the neighbour's, within each head.
    [[nodiscard]] Tensor dot(Tensor of_vertices, Tensor of_neighbors, Index heads = 1) const;
    /// Of each column, over the edges of each vertex.
    [[nodiscard]] Tensor softmax(Tensor scores) const;
    /// GAT's attention, with nothing held for an edge: the sum of the neighbours' values, weighted
    /// by the softmax of LeakyReLU(own score + neighbour's score). Scores have a column for each
    /// head.
    [[nodiscard]] Tensor attend(Tensor values, Tensor own_scores, Tensor neighbor_scores,
                                double dropout = 0) const;
};

/// One round of messages. Its output has just the vertices that the next layer reads, so it has
/// fewer rows than its input. Its members are internal.
struct Layer {
    detail::Recording* tape;
    Index number;

    /// The rows of the output's vertices, from this layer's input or an earlier one's.
    [[nodiscard]] Tensor own(Tensor x) const;

    /// The edges of all types together. Each type's features have columns of their own.
    [[nodiscard]] Edges edges() const;

    /// Calls layer(edges) for each direction of each edge type, with parameters of its own. The
    /// results, which have a row for each vertex with such an edge, are added up.
    template <std::invocable<const Edges&> Function>
    [[nodiscard]] Tensor sum_over_edge_types(const Function& layer) const {
        return sum_over(std::cref(layer));
    }

private:
    [[nodiscard]] Tensor sum_over(const std::function<Tensor(const Edges&)>& layer) const;
};

enum class Start : std::uint8_t { glorot, zeros, ones };
enum class Pooling : std::uint8_t { sum, mean, max };

/// One batch of any task. Its members are internal.
struct Net {
    detail::Recording* tape;

    [[nodiscard]] const Options& options() const;
    [[nodiscard]] Index outputs() const;  ///< the width that the forward pass must return
    [[nodiscard]] bool training() const;
    [[nodiscard]] Index vertex_types() const;
    [[nodiscard]] Index edge_types() const;  ///< each direction counts

    /// The features of the vertices that the first layer reads, after `dropout`, and through a
    /// linear layer for each vertex type. Call it once.
    [[nodiscard]] Tensor input(Index width, double dropout = 0) const;
    /// The types of those vertices, as one column.
    [[nodiscard]] Tensor types() const;
    [[nodiscard]] std::span<const Layer> layers() const;

    /// A row for each example: for whole graphs it joins their vertices, and otherwise it is the
    /// own rows of the last layer. A forward pass that does not call it gets the mean.
    [[nodiscard]] Tensor pool(Tensor x, Pooling how = Pooling::mean) const;

    [[nodiscard]] Tensor parameter(std::string_view name, Index rows, Index cols,
                                   Start start = Start::glorot) const;
};

using Forward = std::function<Tensor(Net&)>;

/// x W + b, with parameters of its own.
Tensor linear(std::string_view name, Tensor x, Index width, bool bias = true);
Tensor matmul(Tensor x, Tensor weights);
/// The rows of `table` that one column of whole numbers names.
Tensor gather(Tensor table, Tensor numbers);
/// The same from a learned table of `count` rows.
Tensor embedding(std::string_view name, Tensor numbers, Index count, Index width);

Tensor relu(Tensor x);
Tensor leaky_relu(Tensor x, double slope = 0.2);
Tensor elu(Tensor x);
Tensor gelu(Tensor x);
Tensor sigmoid(Tensor x);
Tensor tanh(Tensor x);
Tensor exp(Tensor x);

/// Over each row, or over each column of a batch, with a learned scale and shift.
Tensor layer_norm(std::string_view name, Tensor x);
Tensor batch_norm(std::string_view name, Tensor x);
Tensor dropout(Tensor x, double rate);

/// Element by element. A parameter of one row, and any tensor of one column, is repeated.
Tensor operator+(Tensor a, Tensor b);
Tensor operator*(Tensor a, Tensor b);
/// factor x + shift
Tensor affine(Tensor x, double factor, double shift);
inline Tensor operator*(double factor, Tensor x) { return affine(x, factor, 0); }
inline Tensor operator*(Tensor x, double factor) { return affine(x, factor, 0); }
inline Tensor operator+(double shift, Tensor x) { return affine(x, 1, shift); }
inline Tensor operator+(Tensor x, double shift) { return affine(x, 1, shift); }
inline Tensor operator-(double shift, Tensor x) { return affine(x, -1, shift); }
inline Tensor operator-(Tensor x, double shift) { return affine(x, 1, -shift); }
inline Tensor operator-(Tensor a, Tensor b) { return a + affine(b, -1, 0); }

/// Side by side, and the reverse.
Tensor concatenate(std::span<const Tensor> parts);
template <std::same_as<Tensor>... More>
Tensor concatenate(Tensor first, More... more) {
    const std::initializer_list<Tensor> parts = {first, more...};
    return concatenate(parts);
}
Tensor columns(Tensor x, Index first, Index count);

}  // namespace hgnn::nn
