// The definitions of tu.hpp.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "hgnn/data/tu.hpp"
#include "hgnn/tables/number_file.hpp"

namespace hgnn {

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
    TuReader(const std::filesystem::path& folder, const TuOptions& options)
        : prefix_(find_prefix(folder)), options_(options) {}

    GraphDataset read() {
        GraphDataset data{.edge_labels = options_.edge_labels,
                          .directed = options_.directed,
                          .lacks_vertex_labels = true};
        read_indicator();
        if (has_gaps()) {
            data.numbers = graph_numbers_;
            note_gaps(data);
        }
        std::vector<GraphSet::Label> labels(number_of_.size());
        if (const auto file = vertex_file("node_labels", LineWidths::ragged)) {
            data.lacks_vertex_labels = false;
            for (Index line = 0; const GraphSet::Label label : file->labels()) {
                labels[number_of_[line++]] = label;
            }
        }
        const auto attributes =
            options_.attributes ? vertex_file("node_attributes", LineWidths::equal) : std::nullopt;
        data.attributes.resize(vertices(), attributes ? attributes->width() : 0);
        for (Index line = 0; attributes && line < vertices(); ++line) {
            std::copy_n(attributes->numbers().begin() + line * attributes->width(),
                        attributes->width(), row_data(data.attributes, number_of_[line]));
        }
        if (options_.classes) {
            read_classes(data);
        }
        data.graphs = {sizes_, read_edges(data), std::move(labels)};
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
    [[nodiscard]] Index graphs() const { return std::ssize(graph_numbers_); }
    [[nodiscard]] bool has_gaps() const { return graph_numbers_.back() > graphs(); }

    static Vertex place_in(const std::vector<std::int64_t>& ascending, std::int64_t value) {
        return static_cast<Vertex>(std::ranges::lower_bound(ascending, value) - ascending.begin());
    }

    template <class... Parts>
    void note(GraphDataset& data, const char* part, const Parts&... what) const {
        std::string text = concat(path(part), ": ", what...);
        require<DataError>(!options_.strict, text, "; `strict` refuses that");
        data.notes.push_back(std::move(text));
    }

    [[nodiscard]] std::optional<NumberFile> vertex_file(const char* part, LineWidths widths) const {
        if (!std::filesystem::exists(path(part))) {
            return std::nullopt;
        }
        NumberFile file(path(part), 1, widths);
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
        const auto numbers = file.integers();
        graph_numbers_ = distinct_labels(numbers);
        sizes_.resize(graphs());
        for (Index line = 0; line < file.rows(); ++line) {
            if (numbers[line] < 1) {
                file.fail_at(line, "graph ", numbers[line], " is out of range: they count from 1");
            }
            graph_of_.push_back(place_in(graph_numbers_, numbers[line]));
            ++sizes_[graph_of_.back()];
        }
        std::vector<Index> next(sizes_.size());
        std::exclusive_scan(sizes_.begin(), sizes_.end(), next.begin(), Index{0});
        for (const Vertex graph : graph_of_) {
            number_of_.push_back(static_cast<Vertex>(next[graph]++));
        }
    }

    void note_gaps(GraphDataset& data) const {
        Index first_gap = 1;
        while (graph_numbers_[first_gap - 1] == first_gap) {
            ++first_gap;
        }
        note(data, "graph_indicator",
             "graph numbers without a vertex, left out: ", graph_numbers_.back() - graphs(),
             " (the first is ", first_gap, ")");
    }

    /// With gaps, the file has a line for each graph that is left, or one for each number. The
    /// count of lines tells which, since the highest number is above the count of graphs. Only that
    /// second layout can have lines to spare, for numbers past the last graph with a vertex.
    std::vector<GraphSet::Label> read_graph_labels(GraphDataset& data) const {
        const NumberFile file(path("graph_labels"));
        file.require_width(1);
        if (!has_gaps() || file.rows() == graphs()) {
            file.require_rows(graphs(), "graphs");
            return file.integers();
        }
        if (file.rows() < graph_numbers_.back()) {
            file.fail_at(file.rows() - 1, "the file has ", file.rows(), " lines for ", graphs(),
                         " graphs with numbers up to ", graph_numbers_.back(),
                         "; it needs a line for each graph, or one for each number");
        }
        note(
            data, "graph_labels",
            "line g was read as the class of graph g; lines of graphs without a vertex, left out: ",
            file.rows() - graphs());
        std::vector<GraphSet::Label> labels;
        labels.reserve(graph_numbers_.size());
        for (const std::int64_t number : graph_numbers_) {
            labels.push_back(file.integer(number - 1));
        }
        return labels;
    }

    void read_classes(GraphDataset& data) const {
        if (!std::filesystem::exists(path("graph_labels"))) {
            return;
        }
        const auto labels = read_graph_labels(data);
        const auto known = distinct_labels(labels);
        for (const GraphSet::Label label : labels) {
            data.classes.push_back(place_in(known, label));
        }
        for (const GraphSet::Label label : known) {
            data.class_names.push_back(concat(label));
        }
    }

    /// Small labels are their own types, so that a graph's relations, and with them its hash, do
    /// not depend on which labels the rest of the folder has.
    std::vector<std::int64_t> read_edge_types(Index edges, GraphDataset& data) const {
        constexpr Index most_edge_types = 256;
        const NumberFile file(path("edge_labels"));
        file.require_rows(edges, "edges");
        file.require_width(1);
        auto labels = file.integers();
        auto known = distinct_labels(labels);
        if (known.empty() || (known.front() >= 0 && known.back() < most_edge_types)) {
            return labels;
        }
        require<DataError>(
            std::ssize(known) <= most_edge_types, path("edge_labels"), ": there are ", known.size(),
            " different labels; each is an edge type, and there may be at most ", most_edge_types);
        for (std::int64_t& label : labels) {
            label = place_in(known, label);
        }
        data.edge_label_values = std::move(known);
        return labels;
    }

    std::vector<GraphSet::Edges> read_edges(GraphDataset& data) const {
        const NumberFile file(path("A"), 2);
        file.require_width(2);
        const auto types = options_.edge_labels ? read_edge_types(file.rows(), data)
                                                : std::vector<std::int64_t>(file.rows());
        std::vector<std::vector<Relation<>::Entry>> by_type(
            types.empty() ? 1 : 1 + std::ranges::max(types));
        for (Index line = 0; line < file.rows(); ++line) {
            const Vertex from = file.id(line, 0, vertices(), "vertex");
            const Vertex to = file.id(line, 1, vertices(), "vertex");
            if (graph_of_[from] != graph_of_[to]) {
                file.fail_at(line, "the edge joins two graphs, ", graph_numbers_[graph_of_[from]],
                             " and ", graph_numbers_[graph_of_[to]]);
            }
            by_type[types[line]].push_back({number_of_[from], number_of_[to]});
        }
        std::vector<GraphSet::Edges> relations;
        Index distinct = 0;
        Index one_way = 0;
        for (const auto& entries : by_type) {
            const Relation<> edges(vertices(), vertices(), entries);
            append_edge_type(edges, options_.directed, relations);
            distinct += edges.entries();
            one_way += relations.back().entries() - edges.entries();
        }
        if (distinct < file.rows()) {
            note(data, "A", file.rows() - distinct, " repeated edges were merged");
        }
        if (one_way > 0) {
            note(data, "A", one_way,
                 " edges are listed in one direction only, and were read as undirected");
        }
        return relations;
    }

    std::string prefix_;
    TuOptions options_;
    std::vector<std::int64_t> graph_numbers_;  // those that have a vertex, ascending
    std::vector<Vertex> graph_of_;             // by the line of a vertex
    std::vector<Vertex> number_of_;            // in the graph set, by the line of a vertex
    std::vector<Index> sizes_;
};

}  // namespace detail

HGNN_INLINE bool is_tu_folder(const std::filesystem::path& folder) {
    std::error_code error;
    return !detail::tu_edge_files(folder, error).empty();
}

HGNN_INLINE GraphDataset read_tu(const std::filesystem::path& folder, const TuOptions& options) {
    return detail::TuReader(folder, options).read();
}

}  // namespace hgnn
