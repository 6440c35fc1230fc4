// What a training on vertices will hold at once, estimated before any of it is made.
#pragma once

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/container.hpp"
#include "hgnn/models/path_model.hpp"
#include "hgnn/models/regather.hpp"
#include "hgnn/tasks/vertices/vertex_shape.hpp"

namespace hgnn::detail {

/// The bytes that this process may use. It is not what happens to be free, so that a plan repeats.
inline double machine_memory() {
    double bytes =
        static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(getpagesize());
    if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0) {
        bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
    }
    return std::min(bytes, memory_quota().value_or(bytes));
}

class MemoryEstimate {
public:
    /// `remedy` says how to make this part smaller.
    void add(double bytes, const std::string& what, const std::string& remedy) {
        total_ += bytes;
        if (bytes > most_) {
            most_ = bytes;
            largest_ = concat("the largest part, ", format_bytes(bytes), ", is ", what);
            remedy_ = remedy;
        }
    }

    [[nodiscard]] double total() const { return total_; }
    [[nodiscard]] const std::string& largest() const { return largest_; }
    [[nodiscard]] const std::string& remedy() const { return remedy_; }

private:
    double total_ = 0;
    double most_ = 0;
    std::string largest_;
    std::string remedy_;
};

inline double matrix_bytes(Index rows, Index cols) {
    return static_cast<double>(rows) * static_cast<double>(cols) * sizeof(float);
}

/// ", of which the column ... is ...", or nothing.
inline std::string widest_column(const FeatureEncoding& encoding, const std::string& type) {
    const auto columns = encoding.find(type);
    if (columns == encoding.end() || columns->second.empty()) {
        return "";
    }
    const auto widest = std::ranges::max_element(columns->second, {}, &ColumnEncoding::width);
    return concat(", of which the column '", widest->name, "' is ", widest->width());
}

/// What does not depend on the model: the data, its embedding, and the outputs that are scored.
inline MemoryEstimate memory_of_data(const Dataset<float>& data, const RunOptions& options) {
    const HeteroGraph& graph = data.graph;
    const Schema& schema = graph.schema();
    MemoryEstimate memory;
    constexpr Index bytes_of_an_id = 64;
    memory.add(static_cast<double>(bytes_of_an_id * graph.vertex_count()),
               concat("the ids of ", graph.vertex_count(), " vertices"), "Leave a table out");
    for (Step step; step.edge_type < schema.edge_type_count(); ++step.edge_type) {
        const Relation<>& edges = graph.edges(step);
        memory.add(static_cast<double>(8 * (edges.entries() + edges.rows() + edges.cols())),
                   concat("the '", schema.name(step), "' edges"), "Leave them out");
    }
    bool embeds = !options.use_features;
    for (Index type = 0; type < data.features.types(); ++type) {
        const std::string& name = schema.vertex_types()[type];
        const Index width = data.features.width(type);
        embeds = embeds || width == 0;
        const bool stays_sparse = data.features.nonzeros(type) != nullptr &&
                                  options.model.get_if<PathOptions>() == nullptr;
        memory.add(
            stays_sparse ? 0 : matrix_bytes(graph.vertex_count(type), width),
            concat("the ", width, " features of '", name, "'", widest_column(data.encoding, name)),
            "Leave columns out");
    }
    if (embeds) {  // two tables while it is trained, and their result
        memory.add(3 * matrix_bytes(graph.vertex_count(), options.just.dimension),
                   "the embedding for the types without features", "Lower `dimension`");
    }
    constexpr Index learned_width = 64;
    memory.add(
        matrix_bytes(std::ssize(data.labels.labelled()), 2 * data.labels.outputs() + learned_width),
        concat("the outputs for ", data.labels.outputs(), " classes"), "Merge rare classes");
    return memory;
}

/// The steps between the path model's features and its channels.
inline double memory_of_propagating(const HeteroGraph& graph, const VertexShape& shape) {
    double most = 0;
    for (Index type = 0; type < graph.schema().vertex_type_count(); ++type) {
        most = std::max(most, matrix_bytes(graph.vertex_count(type), 1));
    }
    const Index widest = std::max(std::ranges::max(shape.feature_widths), shape.outputs);
    return most * static_cast<double>(std::min<Index>(widest, 128) * (shape.paths.order() + 1));
}

/// Adds the path model's channels, with their weights, gradients and moments.
inline void add_model_memory(const Dataset<float>& data, const RunOptions& options,
                             const VertexShape& shape, const PathOptions& given,
                             MemoryEstimate& memory) {
    const Index vertices = data.graph.vertex_count(shape.type);
    const PathOptions own =
        PathModel<float>::within_budget(given, shape, vertices, options.task.memory_budget);
    const PathChannels channels(shape.paths, shape.feature_widths,
                                {.classes = own.labels ? shape.outputs : 0,
                                 .max_width = own.max_width,
                                 .category_columns = shape.category_columns});
    const Channel& widest = *std::ranges::max_element(channels.all(), {}, &Channel::width);
    const Index end = widest.path < 0 ? channels.type() : shape.paths.to(widest.path);
    const bool of_features =
        widest.kind == Channel::Kind::features || widest.kind == Channel::Kind::self;
    memory.add(matrix_bytes(vertices + 5 * own.hidden, channels.width()),
               concat("the channels. The widest, '", channels.name(widest), "', has ", widest.width,
                      " numbers",
                      of_features && own.max_width == 0
                          ? widest_column(data.encoding, shape.schema().vertex_types()[end])
                          : ""),
               "Lower `max_width` or `order`");
    memory.add(memory_of_propagating(data.graph, shape), "the sums along the paths",
               "Lower `order`");
}

/// Adds the vectors of one step of REGATHER: three for each row, and one for each vertex read.
inline void add_model_memory(const Dataset<float>& data, const RunOptions& options,
                             const VertexShape& shape, const RegatherOptions& own,
                             MemoryEstimate& memory) {
    Index rows =
        own.scope == Scope::all ? data.graph.vertex_count() : data.graph.vertex_count(shape.type);
    if (own.scope == Scope::batch) {
        rows = std::min(std::ssize(data.labels.labelled()),
                        options.task.batch_size > 0 ? options.task.batch_size : rows);
    }
    Index vectors = 0;
    for (Index n = 0; n < shape.paths.size(); ++n) {
        const Index limit = own.neighbors.entries > 0 ? own.neighbors.entries : 16;
        vectors += 3 * rows + std::min(data.graph.vertex_count(shape.paths.to(n)), rows * limit);
    }
    memory.add(matrix_bytes(vectors, own.heads * own.hidden),
               concat("a step through ", shape.paths.size(), " relations"),
               "Lower `order` or `batch_size`");
}

}  // namespace hgnn::detail
