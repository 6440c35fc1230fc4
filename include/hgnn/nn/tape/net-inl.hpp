// The definitions of net.hpp's Net, Layer and Edges.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "hgnn/nn/tape/learning.hpp"
#include "hgnn/nn/tape/reductions.hpp"
#include "hgnn/nn/tape/reshaping.hpp"

namespace hgnn::detail {

inline const LayerBlock& layer_block(const Recording& tape, Index layer) {
    return tape.batch().layers[tape.batch().whole_graphs ? 0 : layer];
}

/// The input of a layer, which is the output of the one before.
inline RowSpace rows_before(const Recording& tape, Index layer) {
    const TapeBatch& batch = tape.batch();
    if (layer == 0 || batch.whole_graphs) {
        return {RowSpace::Of::vertices, &batch, batch.types.rows()};
    }
    return {RowSpace::Of::vertices, &batch.layers[layer - 1],
            std::ssize(batch.layers[layer - 1].self)};
}

inline nn::Tensor pick_rows(nn::Tensor x, const Vertex* rows, const RowSpace& space,
                            bool distinct = true) {
    return x.tape->add(operations::PickRows{rows, distinct}, {&x, 1}, space, x.cols());
}

/// Brings the input of any earlier layer down to that of `layer`, and leaves all else as it is.
inline nn::Tensor brought_to(nn::Tensor x, Index layer) {
    for (Index n = 0; n < layer && node_of(x).rows != rows_before(*x.tape, layer); ++n) {
        if (node_of(x).rows == rows_before(*x.tape, n)) {
            x = pick_rows(x, layer_block(*x.tape, n).self.data(), rows_before(*x.tape, n + 1));
        }
    }
    return x;
}

inline RowSpace ends_of(const nn::Edges& edges) {
    return edges.block->kind < 0
               ? rows_before(*edges.tape, edges.layer + 1)
               : RowSpace{RowSpace::Of::ends, edges.block, edges.block->relation.rows()};
}
inline RowSpace neighbors_of(const nn::Edges& edges) {
    return {RowSpace::Of::neighbors, edges.block, edges.block->relation.cols()};
}
inline RowSpace entries_of(const nn::Edges& edges) {
    return {RowSpace::Of::edges, edges.block, edges.block->relation.entries()};
}

inline nn::Tensor edge_values(const nn::Edges& edges, const Matrix<float>& values,
                              bool TapeNeeds::* part) {
    edges.tape->need(part);
    return edges.tape->add(operations::Constant{&values}, {}, entries_of(edges), values.cols());
}

inline operations::Route from_input(const EdgeBlock& block) {
    return {&block.relation, block.input_columns.data(), &block.by_source, block.sources.data()};
}

/// make(route) is the operation.
nn::Tensor reduce_edges(const nn::Edges& edges, nn::Tensor x, nn::Tensor weights, const char* name,
                        const auto& make) {
    const EdgeBlock& block = *edges.block;
    operations::Route route = from_input(block);
    x = brought_to(x, edges.layer);
    if (node_of(x).rows == entries_of(edges)) {
        edges.tape->need(&TapeNeeds::edge_rows);
        route = {&block.by_edge, block.by_edge.columns().data(), &block.edge_rows, nullptr};
    } else if (node_of(x).rows == neighbors_of(edges)) {
        route = {&block.relation, block.relation.columns().data(), &block.by_source, nullptr};
    } else {
        require_rows(x, rows_before(*edges.tape, edges.layer), name);
    }
    if (weights.tape != nullptr) {
        require_rows(weights, entries_of(edges), name);
        require(weights.cols() >= 1 && x.cols() % weights.cols() == 0, "shape mismatch: `", name,
                "` cannot divide a width of ", x.cols(), " among ", weights.cols(), " heads");
    }
    const std::array inputs = {x, weights};
    return edges.tape->add(make(route), std::span(inputs).first(weights.tape != nullptr ? 2 : 1),
                           ends_of(edges), x.cols());
}

}  // namespace hgnn::detail

namespace hgnn::nn {

HGNN_INLINE Index Edges::vertex_count() const { return block->relation.rows(); }
HGNN_INLINE Index Edges::neighbor_count() const { return block->relation.cols(); }

HGNN_INLINE Tensor Edges::own(Tensor x) const {
    const detail::RowSpace ends = detail::ends_of(*this);
    if (detail::node_of(x).rows == ends) {
        return x;
    }
    if (detail::node_of(x).rows == detail::rows_before(*tape, layer + 1)) {
        return detail::pick_rows(x, block->rows.data(), ends);
    }
    x = detail::brought_to(x, layer);
    detail::require_rows(x, detail::rows_before(*tape, layer), "own");
    return detail::pick_rows(x, block->own.data(), ends);
}

HGNN_INLINE Tensor Edges::neighbors(Tensor x) const {
    if (detail::node_of(x).rows == detail::neighbors_of(*this)) {
        return x;
    }
    x = detail::brought_to(x, layer);
    detail::require_rows(x, detail::rows_before(*tape, layer), "neighbors");
    return detail::pick_rows(x, block->sources.data(), detail::neighbors_of(*this));
}

HGNN_INLINE Tensor Edges::at_vertex(Tensor x) const {
    tape->need(&detail::TapeNeeds::edge_rows);
    return detail::pick_rows(own(x), block->edge_rows.relation.columns().data(),
                             detail::entries_of(*this), false);
}

HGNN_INLINE Tensor Edges::at_neighbor(Tensor x) const {
    return detail::pick_rows(neighbors(x), block->relation.columns().data(),
                             detail::entries_of(*this), false);
}

HGNN_INLINE Tensor Edges::weights() const {
    return detail::edge_values(*this, block->weights, &detail::TapeNeeds::weights);
}
HGNN_INLINE Tensor Edges::features() const {
    return detail::edge_values(*this, block->features, &detail::TapeNeeds::features);
}
HGNN_INLINE Tensor Edges::ages() const {
    return detail::edge_values(*this, block->ages, &detail::TapeNeeds::features);
}
HGNN_INLINE Tensor Edges::types() const {
    return detail::edge_values(*this, block->kinds, &detail::TapeNeeds::features);
}

HGNN_INLINE Tensor Edges::sum(Tensor x, Tensor weights) const {
    return detail::reduce_edges(*this, x, weights, "sum", [](auto route) {
        return detail::operations::SumOfEdges{route, nullptr};
    });
}
HGNN_INLINE Tensor Edges::mean(Tensor x, Tensor weights) const {
    return detail::reduce_edges(*this, x, weights, "mean", [&](auto route) {
        return detail::operations::SumOfEdges{route, block->shares.data()};
    });
}
HGNN_INLINE Tensor Edges::max(Tensor x, Tensor weights) const {
    return detail::reduce_edges(*this, x, weights, "max", [](auto route) {
        return detail::operations::ExtremeOfEdges{route, 1};
    });
}
HGNN_INLINE Tensor Edges::min(Tensor x, Tensor weights) const {
    return detail::reduce_edges(*this, x, weights, "min", [](auto route) {
        return detail::operations::ExtremeOfEdges{route, -1};
    });
}

HGNN_INLINE Tensor Edges::dot(Tensor of_vertices, Tensor of_neighbors, Index heads) const {
    detail::require(
        heads >= 1 && of_vertices.cols() == of_neighbors.cols() && of_vertices.cols() % heads == 0,
        "shape mismatch: `dot` got widths of ", of_vertices.cols(), " and ", of_neighbors.cols(),
        " for ", heads, " heads");
    const std::array inputs = {own(of_vertices), neighbors(of_neighbors)};
    return tape->add(detail::operations::EdgeDots{block}, inputs, detail::entries_of(*this), heads);
}

HGNN_INLINE Tensor Edges::softmax(Tensor scores) const {
    detail::require_rows(scores, detail::entries_of(*this), "softmax");
    return detail::record(detail::operations::EdgeSoftmax{block}, {scores}, scores.cols());
}

HGNN_INLINE Tensor Edges::attend(Tensor values, Tensor own_scores, Tensor neighbor_scores,
                                 double dropout) const {
    detail::require_dropout_rate(dropout);
    const std::array inputs = {neighbors(values), own(own_scores), neighbors(neighbor_scores)};
    return tape->add(
        detail::operations::Attend{block, tape->training() ? dropout : 0, tape->next_mask()},
        inputs, detail::ends_of(*this), values.cols());
}

HGNN_INLINE Tensor Layer::own(Tensor x) const {
    x = detail::brought_to(x, number + 1);
    detail::require_rows(x, detail::rows_before(*tape, number + 1), "own");
    return x;
}

HGNN_INLINE Edges Layer::edges() const {
    tape->need(&detail::TapeNeeds::all_edges);
    return {tape, &detail::layer_block(*tape, number).all, number};
}

HGNN_INLINE Tensor Layer::sum_over(const std::function<Tensor(const Edges&)>& layer) const {
    const detail::LayerBlock& block = detail::layer_block(*tape, number);
    const std::size_t first = tape->pending.size();
    Index width = -1;
    auto next = block.kinds.begin();
    for (Index kind = 0; kind < std::ssize(tape->layout().steps); ++kind) {
        const Index own =
            tape->within_edge_type(kind, next != block.kinds.end() && next->kind == kind, [&] {
                const Edges edges{tape, &*next++, number};
                const Tensor result = layer(edges);
                detail::require_rows(result, detail::ends_of(edges), "sum_over_edge_types");
                return tape->pending.emplace_back(result);
            });
        detail::require(width < 0 || own == width,
                        "shape mismatch: `sum_over_edge_types` got widths of ", width, " and ",
                        own);
        width = own;
    }
    detail::require(width >= 0, "the model passes messages, and the data has no type of edge");
    const Tensor sum =
        tape->add(detail::operations::SumOverKinds{&block}, std::span(tape->pending).subspan(first),
                  detail::rows_before(*tape, number + 1), width);
    tape->pending.resize(first);
    return sum;
}

HGNN_INLINE const Options& Net::options() const { return tape->layout().options; }
HGNN_INLINE Index Net::outputs() const { return tape->layout().outputs; }
HGNN_INLINE bool Net::training() const { return tape->training(); }
HGNN_INLINE Index Net::vertex_types() const { return tape->layout().vertex_types; }
HGNN_INLINE Index Net::edge_types() const { return std::ssize(tape->layout().steps); }

HGNN_INLINE Tensor Net::input(Index width, double dropout) const {
    const detail::RowSpace rows = detail::rows_before(*tape, 0);
    if (const detail::TapeBatch& batch = tape->batch(); batch.whole_graphs) {
        const Tensor given = tape->add(detail::operations::Constant{&batch.features}, {}, rows,
                                       batch.features.cols());
        return linear("input", nn::dropout(given, dropout), width);
    }
    detail::require(tape->take({detail::Declaration::What::input, 0, width, Start::glorot, dropout},
                               "input") == 0,
                    "a forward pass may call input() once");
    return tape->add(detail::operations::Input(), {}, rows, width);
}

HGNN_INLINE Tensor Net::types() const {
    return tape->add(detail::operations::Constant{&tape->batch().types}, {},
                     detail::rows_before(*tape, 0), 1);
}

HGNN_INLINE std::span<const Layer> Net::layers() const {
    tape->need(&detail::TapeNeeds::layers);
    return tape->layers();
}

HGNN_INLINE Tensor Net::pool(Tensor x, Pooling how) const {
    const detail::TapeBatch& batch = tape->batch();
    const detail::RowSpace graphs{detail::RowSpace::Of::graphs, &batch,
                                  batch.members.relation.rows()};
    if (detail::node_of(x).rows == graphs) {
        return x;
    }
    const Index last = tape->layout().needs.layers ? options().layers : 0;
    x = detail::brought_to(x, last);
    detail::require_rows(x, detail::rows_before(*tape, last), "pool");
    if (!batch.whole_graphs) {
        return x;
    }
    const detail::operations::Route route = detail::from_input(batch.members);
    if (how == Pooling::max) {
        return tape->add(detail::operations::ExtremeOfEdges{route, 1}, {&x, 1}, graphs, x.cols());
    }
    const float* shares = how == Pooling::mean ? batch.members.shares.data() : nullptr;
    return tape->add(detail::operations::SumOfEdges{route, shares}, {&x, 1}, graphs, x.cols());
}

HGNN_INLINE Tensor Net::parameter(std::string_view name, Index rows, Index cols,
                                  Start start) const {
    return tape->add_parameter(name, "", rows, cols, start);
}

}  // namespace hgnn::nn
