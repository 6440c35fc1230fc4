// The folders of the TUDataset collection (Morris et al., 2020). Vertices and graphs count from 1.
//
//     NAME_A.txt                 an edge on each line: two vertices
//     NAME_graph_indicator.txt   line v: the graph of vertex v
//     NAME_graph_labels.txt      line g: the class of graph g       (optional, like the rest)
//     NAME_node_labels.txt       line v: the label of vertex v
//     NAME_node_attributes.txt   line v: its numbers
//     NAME_edge_labels.txt       line e: the label of the edge on line e of NAME_A.txt
#pragma once

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/formats/detail/number_file.hpp"
#include "hgnn/graph/graph_batch.hpp"
#include "hgnn/graph/make_graph_set.hpp"

namespace hgnn {

struct TuOptions {
    /// Edges with the label l, from 0 to 255, are edge type l. Published accuracies ignore them.
    bool edge_labels = false;
    bool directed = false;    ///< if not, an edge holds both ways however it is listed
    bool attributes = false;  ///< read the vertices' attributes, where there are any
    bool classes = true;      ///< read the graphs' classes, where there are any
};

namespace detail {

inline std::vector<std::string> tu_edge_files(const std::filesystem::path& folder,
                                              std::error_code& error) {
    std::vector<std::string> found;
    for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
        const std::string name = entry.path().filename().string();
        if (name.ends_with("_A.txt") && !name.starts_with('.')) {
            found.push_back(name);
        }
    }
    return found;
}

class TuReader {
public:
    explicit TuReader(const std::filesystem::path& folder) : prefix_(find_prefix(folder)) {}

    GraphDataset read(const TuOptions& options) {
        GraphDataset data{.edge_labels = options.edge_labels,
                          .directed = options.directed,
                          .lacks_vertex_labels = true};
        read_indicator();
        std::vector<GraphSet::Label> labels(number_of_.size());
        if (const auto file = vertex_file("node_labels")) {
            data.lacks_vertex_labels = false;
            for (Index line = 0; const GraphSet::Label label : file->labels()) {
                labels[number_of_[line++]] = label;
            }
        }
        const auto attributes = options.attributes ? vertex_file("node_attributes") : std::nullopt;
        data.attributes.resize(vertices(), attributes ? attributes->width() : 0);
        for (Index line = 0; attributes && line < vertices(); ++line) {
            std::copy_n(attributes->numbers().begin() + line * attributes->width(),
                        attributes->width(), row_data(data.attributes, number_of_[line]));
        }
        if (options.classes) {
            read_classes(data);
        }
        data.graphs = {sizes_, read_edges(options, data.notes), std::move(labels)};
        return data;
    }

private:
    /// NAME comes from the files, since folders get renamed.
    static std::string find_prefix(const std::filesystem::path& folder) {
        constexpr std::string_view ending = "A.txt";
        std::error_code error;
        const std::vector<std::string> found = tu_edge_files(folder, error);
        require<FileError>(!error, "cannot read ", folder.string(), ": ", error.message());
        require<FileError>(found.size() == 1, "a TU folder has one file named NAME_A.txt, and ",
                           folder.string(), " has ", found.size(),
                           found.empty() ? "; name the folder that holds it, such as raw/" : "");
        return (folder / found[0].substr(0, found[0].size() - ending.size())).string();
    }

    [[nodiscard]] std::string path(const char* part) const { return prefix_ + part + ".txt"; }
    [[nodiscard]] Index vertices() const { return std::ssize(graph_of_); }

    [[nodiscard]] std::optional<NumberFile> vertex_file(const char* part) const {
        if (!std::filesystem::exists(path(part))) {
            return std::nullopt;
        }
        NumberFile file(path(part));
        file.require_rows(vertices(), "vertices");
        return file;
    }

    /// A graph's vertices need not be consecutive in the files. They keep their order.
    void read_indicator() {
        const NumberFile file(path("graph_indicator"));
        file.require_width(1);
        if (file.rows() == 0) {
            file.fail_at(-1, "there is no vertex");
        }
        for (Index line = 0; line < file.rows(); ++line) {
            graph_of_.push_back(file.id(line, 0, file.rows(), "graph"));
            sizes_.resize(std::max<std::size_t>(sizes_.size(), graph_of_.back() + 1));
            ++sizes_[graph_of_.back()];
        }
        if (const auto empty = std::ranges::find(sizes_, 0); empty != sizes_.end()) {
            const auto later = std::ranges::find_if(
                graph_of_, [&](Vertex graph) { return graph > empty - sizes_.begin(); });
            file.fail_at(later - graph_of_.begin(), "there is a graph ", *later + 1, ", but graph ",
                         empty - sizes_.begin() + 1, " has no vertex");
        }
        std::vector<Index> next(sizes_.size());
        std::exclusive_scan(sizes_.begin(), sizes_.end(), next.begin(), Index{0});
        for (const Vertex graph : graph_of_) {
            number_of_.push_back(static_cast<Vertex>(next[graph]++));
        }
    }

    void read_classes(GraphDataset& data) const {
        if (!std::filesystem::exists(path("graph_labels"))) {
            return;
        }
        const NumberFile file(path("graph_labels"));
        file.require_width(1);
        file.require_rows(std::ssize(sizes_), "graphs");
        const auto labels = file.labels();
        const auto known = distinct_labels(labels);
        for (const GraphSet::Label label : labels) {
            data.classes.push_back(
                static_cast<Vertex>(std::ranges::lower_bound(known, label) - known.begin()));
        }
        for (const GraphSet::Label label : known) {
            data.class_names.push_back(concat(label));
        }
    }

    std::vector<GraphSet::Edges> read_edges(const TuOptions& options,
                                            std::vector<std::string>& notes) const {
        constexpr Index most_edge_labels = 256;
        const NumberFile file(path("A"), 2);
        file.require_width(2);
        std::vector<GraphSet::Label> labels(file.rows());
        if (options.edge_labels) {
            const NumberFile label_file(path("edge_labels"));
            label_file.require_rows(file.rows(), "edges");
            label_file.require_width(1);
            labels = label_file.labels();
            for (Index line = 0; line < file.rows(); ++line) {
                if (labels[line] < 0 || labels[line] >= most_edge_labels) {
                    label_file.fail_at(line, "an edge label must be from 0 to ",
                                       most_edge_labels - 1, ", got ", labels[line]);
                }
            }
        }
        std::vector<std::vector<Relation<>::Entry>> by_label(
            labels.empty() ? 1 : 1 + std::ranges::max(labels));
        for (Index line = 0; line < file.rows(); ++line) {
            const Vertex from = file.id(line, 0, vertices(), "vertex");
            const Vertex to = file.id(line, 1, vertices(), "vertex");
            if (graph_of_[from] != graph_of_[to]) {
                file.fail_at(line, "the edge joins two graphs, ", graph_of_[from] + 1, " and ",
                             graph_of_[to] + 1);
            }
            by_label[labels[line]].push_back({number_of_[from], number_of_[to]});
        }
        std::vector<GraphSet::Edges> relations;
        Index distinct = 0;
        Index one_way = 0;
        for (const auto& entries : by_label) {
            const Relation<> edges(vertices(), vertices(), entries);
            append_edge_type(edges, options.directed, relations);
            distinct += edges.entries();
            one_way += relations.back().entries() - edges.entries();
        }
        if (distinct < file.rows()) {
            notes.push_back(
                concat(path("A"), ": ", file.rows() - distinct, " repeated edges were merged"));
        }
        if (one_way > 0) {
            notes.push_back(
                concat(path("A"), ": ", one_way,
                       " edges are listed in one direction only, and were read as undirected"));
        }
        return relations;
    }

    std::string prefix_;
    std::vector<Vertex> graph_of_;   // by the line of a vertex
    std::vector<Vertex> number_of_;  // in the graph set, by the line of a vertex
    std::vector<Index> sizes_;
};

}  // namespace detail

/// Whether `folder` has a file named NAME_A.txt.
inline bool is_tu_folder(const std::filesystem::path& folder) {
    std::error_code error;
    return !detail::tu_edge_files(folder, error).empty();
}

/// Classes are numbered in ascending order. Throws a DataError with the file and the line.
inline GraphDataset read_tu(const std::filesystem::path& folder, const TuOptions& options = {}) {
    return detail::TuReader(folder).read(options);
}

}  // namespace hgnn
