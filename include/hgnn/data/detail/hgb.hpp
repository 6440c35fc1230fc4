// Folders in the format of the Heterogeneous Graph Benchmark (Lv et al., KDD 2021).
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <map>
#include <regex>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "hgnn/data/detail/graph_checks.hpp"
#include "hgnn/data/detail/label_table.hpp"
#include "hgnn/data/detail/tally.hpp"
#include "hgnn/formats/json.hpp"
#include "hgnn/graph/dataset.hpp"
#include "hgnn/graph/graph_builder.hpp"
#include "hgnn/train/split.hpp"

namespace hgnn::detail {

class HgbReader {
public:
    HgbReader(std::filesystem::path folder, bool strict)
        : folder_(std::move(folder)), notes_(strict) {}

    Dataset<float> read(std::uint64_t seed) {
        read_names();
        read_nodes();
        read_links();
        const std::vector<Vertex> known = read_labels("label.dat");
        const std::vector<Vertex> test = read_labels("label.dat.test");
        HeteroGraph graph = std::move(builder_).build();
        Features<float> features(graph);
        for (Index type = 0; type < features.types(); ++type) {
            features.set_nonzeros(type, Relation<Weighted<float>>(std::move(values_[type])));
        }
        if (known.empty()) {
            return {std::move(graph), std::move(features), Labels(), std::nullopt, notes_.all()};
        }
        const std::string type = graph.schema().vertex_types()[labelled_type_];
        std::vector<std::string> classes;
        for (Vertex c = 0; c <= std::ranges::max(pairs_, {}, &Relation<>::Entry::column).column;
             ++c) {
            classes.push_back(name_of(
                concat("/label.dat/node type/", type_codes_[labelled_type_], "/", c), concat(c)));
        }
        Labels labels(graph, type, std::move(classes), pairs_,
                      {.multi_label = pairs_.size() > labelled_.size()});
        note_isolated_labels(graph, labels, notes_);
        Split split =
            stratified_split(labels, known, {.train = 0.8, .validation = 0.2, .seed = seed});
        split.test = test;
        return {std::move(graph), std::move(features), std::move(labels), std::move(split),
                notes_.all()};
    }

private:
    /// Features are often words, so their zeros are not held.
    using Values = Csr<Weighted<float>, Vertex>;

    using Weights = Relation<Weighted<double>>;
    struct Links {
        Index from;
        Index to;
        std::vector<Weights::Entry> entries;
    };

    static TableFormat format() {
        return {.separator = "\t", .header = false, .quotes = false, .ragged = true};
    }

    /// info.dat only supplies names. It is optional, and not always JSON.
    void read_names() {
        const auto file = folder_ / "info.dat";
        if (std::filesystem::exists(file)) {
            try {
                const std::string text = read_file(file, largest_json);
                info_ = parse_json(std::regex_replace(text, std::regex(": ?NaN"), ":null"),
                                   file.string());
            } catch (const DataError&) {
                notes_.remark(file.string() +
                              " is not JSON, so types and classes go by their numbers");
            }
        }
    }

    [[nodiscard]] std::string name_of(const std::string& pointer,
                                      const std::string& otherwise) const {
        const Json::json_pointer where(pointer);
        const bool named = info_.contains(where) && info_.at(where).is_string();
        std::string name = named ? info_.at(where).template get<std::string>() : "";
        return name.empty() ? otherwise : name;
    }

    static Vertex whole_number(const Table& table, std::string_view cell, const char* what) {
        const Vertex number = parse<Vertex>(cell).value_or(-1);
        if (number < 0) {
            table.fail("the ", what, " ", excerpt(cell), " is not a whole number");
        }
        return number;
    }

    void require_few_types(std::size_t count, const Table& table) const {
        constexpr std::size_t most = 1000;
        require<LimitError>(count <= most, table.name(), ":", table.line(), ": more than ", most,
                            " types");
    }

    void read_nodes() {
        std::vector<std::string_view> cells;
        for (Table table(folder_ / "node.dat", {"3"}, format()); table.next();) {
            const Vertex code = whole_number(table, table[2], "type");
            const Index type = std::ranges::find(type_codes_, code) - type_codes_.begin();
            split_values(table[3], ",", cells);
            if (type == std::ssize(type_codes_)) {
                std::string name =
                    name_of(concat("/node.dat/node type/", code), concat("type", code));
                while (builder_.add_vertex_type(name) != type) {
                    name += concat("_", code);
                }
                type_codes_.push_back(code);
                values_.emplace_back(0, std::ssize(cells));
                require_few_types(type_codes_.size(), table);
            }
            const Vertex id = whole_number(table, table[0], "id");
            if (!nodes_.emplace(id, TypedVertex{type, builder_.add_vertex(type, shortest(id))})
                     .second) {
                table.fail("the id ", id, " occurs twice");
            }
            Values& values = values_[type];
            if (std::ssize(cells) != values.cols || !table[4].empty()) {
                table.fail("expected ", values.cols,
                           " comma-separated features, as in the type's first row, and found ",
                           cells.size());
            }
            for (Vertex column = 0; column < values.cols; ++column) {
                const std::string_view cell = cells[column];
                if (cell == "0" || cell == "0.0") {
                    continue;
                }
                const double value = parse<double>(cell).value_or(std::nan(""));
                if (!(std::abs(value) <= std::numeric_limits<float>::max())) {
                    table.fail("the feature ", excerpt(cell), " is not a finite number");
                }
                if (value != 0 || std::signbit(value)) {
                    values.columns.push_back(column);
                    values.values.push_back(static_cast<float>(value));
                }
            }
            values.offsets.push_back(std::ssize(values.columns));
        }
        require<DataError>(!nodes_.empty(), (folder_ / "node.dat").string(), ": the file is empty");
    }

    [[nodiscard]] TypedVertex node(const Table& table, std::string_view cell) const {
        const auto found = nodes_.find(whole_number(table, cell, "id"));
        if (found == nodes_.end()) {
            table.fail("the id ", cell, " is not in node.dat");
        }
        return found->second;
    }

    void read_links() {
        std::map<Vertex, Links> links;
        for (Table table(folder_ / "link.dat", {"3"}, format()); table.next();) {
            const TypedVertex head = node(table, table[0]);
            const TypedVertex tail = node(table, table[1]);
            const Vertex code = whole_number(table, table[2], "relation");
            Links& same = links.try_emplace(code, Links{head.type, tail.type, {}}).first->second;
            require_few_types(links.size(), table);
            if (same.from != head.type || same.to != tail.type) {
                table.fail("relation ", code,
                           " joins other vertex types here than in its first row");
            }
            const double weight =
                table[3].empty() ? 1 : parse<double>(table[3]).value_or(std::nan(""));
            if (!std::isfinite(weight)) {
                table.fail("the weight ", excerpt(table[3]), " is not a finite number");
            }
            same.entries.push_back({head.vertex, tail.vertex, weight});
        }
        // A relation that is the exact reverse of an earlier one is that edge type walked
        // backwards.
        std::multimap<std::pair<Index, Index>, Weights> unpaired_reverses;
        for (const auto& [code, listed] : links) {
            const Weights relation(builder_.ids(listed.from).size(), builder_.ids(listed.to).size(),
                                   listed.entries);
            if (const Index repeats = std::ssize(listed.entries) - relation.entries();
                repeats > 0) {
                notes_.add((folder_ / "link.dat").string(), ": repeated edges of relation ", code,
                           ", merged: ", repeats);
            }
            const auto [first, last] = unpaired_reverses.equal_range({listed.from, listed.to});
            const auto pair =
                std::find_if(first, last, [&](const auto& one) { return one.second == relation; });
            if (pair != last) {
                unpaired_reverses.erase(pair);
                continue;
            }
            if (first != last) {
                notes_.remark(
                    (folder_ / "link.dat").string(), ": relation ", code,
                    " is an edge type of its own, since it is not the exact reverse of an "
                    "earlier one; a reverse must list every edge");
            }
            Weights reverse = transpose(relation);
            const bool symmetric = listed.from == listed.to && reverse == relation;
            add_edge_type(code, listed, symmetric);
            if (!symmetric) {
                unpaired_reverses.emplace(std::pair(listed.to, listed.from), std::move(reverse));
            }
        }
    }

    void add_edge_type(Vertex code, const Links& links, bool symmetric) {
        const auto types = builder_.schema().vertex_types();
        std::string name =
            name_of(concat("/link.dat/link type/", code, "/meaning"), concat("link", code));
        std::ranges::replace_if(name, [](char c) { return c == '/' || c == '~'; }, '_');
        while (builder_.schema().has_edge_type(name)) {
            name += concat("_", code);
        }
        const Index type =
            builder_.add_edge_type(name, types[links.from], types[links.to], {symmetric});
        for (const auto& [head, tail, weight] : links.entries) {
            builder_.add_edge(type, head, tail, weight == 1 ? std::nullopt : std::optional(weight));
        }
    }

    std::vector<Vertex> read_labels(const char* name) {
        std::vector<Vertex> vertices;
        if (!std::filesystem::exists(folder_ / name)) {
            return vertices;
        }
        std::vector<std::string_view> cells;
        Tally unlabelled;
        Table table(folder_ / name, {"3"}, format());
        while (table.next()) {
            const auto [type, vertex] = node(table, table[0]);
            split_values(table[3], ",", cells);
            if (cells.empty()) {
                unlabelled.add(table.line());
                continue;
            }
            if (!labelled_.empty() && type != labelled_type_) {
                table.fail("only one vertex type can be labelled, and this vertex has another");
            }
            if (!labelled_.insert(vertex).second) {
                table.fail("the id ", table[0], " is labelled twice");
            }
            labelled_type_ = type;
            vertices.push_back(vertex);
            for (const std::string_view cell : cells) {
                pairs_.push_back({vertex, whole_number(table, cell, "class")});
                require<LimitError>(pairs_.back().column < most_classes, table.name(), ":",
                                    table.line(), ": more than ", most_classes, " classes");
            }
        }
        unlabelled.remark(table, "rows without a label", notes_);
        std::ranges::sort(vertices);
        return vertices;
    }

    std::filesystem::path folder_;
    Json info_;
    Notes notes_;
    GraphBuilder builder_;
    std::unordered_map<Vertex, TypedVertex> nodes_;
    std::vector<Vertex> type_codes_;  // these three have one element per vertex type
    std::vector<Values> values_;
    Index labelled_type_ = 0;
    std::set<Vertex> labelled_;
    std::vector<Relation<>::Entry> pairs_;
};

}  // namespace hgnn::detail
