// The fast way from rows to edges of one type.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "hgnn/graph/graph_builder.hpp"
#include "hgnn/tables/text_column.hpp"

namespace hgnn::detail {

/// Holds rows of an edge table back until a few dozen ids wait, which are then looked up together.
/// A row joins each of its `from` ids to each of its `to` ids.
class EdgeQueue {
public:
    EdgeQueue(GraphBuilder& builder, Index type) : builder_(builder), type_(type) {}

    void push(std::span<const std::string_view> from, std::span<const std::string_view> to,
              std::optional<double> weight) {
        for (const std::string_view id : from) {
            ids_[0].push_back(id);
        }
        for (const std::string_view id : to) {
            ids_[1].push_back(id);
        }
        rows_.push_back({{ids_[0].size(), ids_[1].size()}, weight});
        if (ids_[0].size() + ids_[1].size() >= ids_at_once) {
            flush();
        }
    }

    void flush() {
        const EdgeType& type = builder_.schema().edge_types()[type_];
        const std::array types = {type.from, type.to};
        for (const int side : {0, 1}) {
            const IdTable& known = builder_.ids(types[side]);
            in_order_[side] = ids_[side].size() > 0 && known.find_near(last_[side], ids_[side][0]);
            if (!in_order_[side]) {
                views_.resize(ids_[side].size());
                std::ranges::generate(views_,
                                      [&, n = Index{0}]() mutable { return ids_[side][n++]; });
                known.prefetch(views_);
            }
        }
        std::array<Index, 2> next = {0, 0};
        for (const Row& row : rows_) {
            for (const int side : {0, 1}) {
                vertices_[side].clear();
                while (next[side] < row.ends[side]) {
                    const std::string_view id = ids_[side][next[side]++];
                    const auto near = in_order_[side]
                                          ? builder_.ids(types[side]).find_near(last_[side], id)
                                          : std::nullopt;
                    last_[side] = near ? *near : builder_.add_vertex(types[side], id);
                    vertices_[side].push_back(last_[side]);
                }
            }
            for (const Vertex head : vertices_[0]) {
                for (const Vertex tail : vertices_[1]) {
                    builder_.add_edge(type_, head, tail, row.weight);
                }
            }
        }
        rows_.clear();
        ids_[0].clear();
        ids_[1].clear();
    }

private:
    static constexpr Index ids_at_once = 64;

    struct Row {
        std::array<Index, 2> ends;  // in ids_
        std::optional<double> weight;
    };

    GraphBuilder& builder_;
    Index type_;
    std::array<TextColumn, 2> ids_;
    std::vector<Row> rows_;
    std::vector<std::string_view> views_;
    std::array<std::vector<Vertex>, 2> vertices_;
    std::array<Vertex, 2> last_ = {-1, -1};
    std::array<bool, 2> in_order_{};  // the waiting ids start where the last ones ended
};

}  // namespace hgnn::detail
