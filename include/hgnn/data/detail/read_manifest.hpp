// From a manifest to a data set.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/data/detail/edge_table.hpp"
#include "hgnn/data/detail/graph_checks.hpp"
#include "hgnn/data/detail/split_table.hpp"
#include "hgnn/data/detail/vertex_table.hpp"
#include "hgnn/graph/dataset.hpp"
#include "hgnn/graph/derive_features.hpp"
#include "hgnn/graph/row_digest.hpp"

namespace hgnn::detail {

template <Real Scalar>
class ManifestReader {
public:
    /// Reads the tables. Without `trained`, the encoding of the features is fitted to them.
    ManifestReader(const Manifest& manifest, const std::optional<FeatureEncoding>& trained,
                   Loading loading)
        : manifest_(manifest), trained_(trained), loading_(std::move(loading)) {
        for (const VertexSource& source : manifest.vertices) {
            std::ranges::move(VertexTableReader<Scalar>(source, loading_).encode(trained),
                              std::back_inserter(listed_));
        }
        FoundEdges found;
        for (const EdgeSource& source : manifest.edges) {
            types_of_[&source] = EdgeTableReader(source, loading_).read(found);
        }
        found.move_into(loading_, types_of_);
        if (manifest.labels) {
            const Schema& schema = loading_.builder.schema();
            require<DataError>(schema.has_vertex_type(manifest.labels->rows.type), manifest.name,
                               ": labels.type: unknown vertex type '", manifest.labels->rows.type,
                               "'; the types are ", join(schema.vertex_types()));
            label_rows_ = read_label_table(*manifest.labels, loading_);
        }
    }

    /// The types in which 1.0 was read as 1, though it stands among ids such as 1.5.
    [[nodiscard]] IdSpelling misspelt_types() const {
        IdSpelling spelling;
        const Schema& schema = loading_.builder.schema();
        for (const auto& changed : loading_.spelling.changed) {
            const std::string& name = changed.first;
            if (schema.has_vertex_type(name) &&
                has_fractions(loading_.builder.ids(schema.vertex_type(name)))) {
                spelling.kept.insert(name);
            }
        }
        for (const auto& [entry, types] : loading_.types_of_entry) {
            if (loading_.spelling.changed.contains(entry) &&
                std::ranges::any_of(
                    types, [&](Index type) { return has_fractions(loading_.builder.ids(type)); })) {
                spelling.kept.insert(entry);
            }
        }
        return spelling;
    }

    Dataset<Scalar> finish() && {
        Notes& notes = loading_.notes;
        const std::vector<Index> listed_edges = loading_.listed_edges();
        HeteroGraph built = std::move(loading_.builder).build();
        Features<Scalar> features(built);
        Dataset<Scalar> data{std::move(built), std::move(features), {}};
        const HeteroGraph& graph = data.graph;
        if (manifest_.labels) {
            data.labels = Labels(graph, manifest_.labels->rows.type, label_rows_.classes,
                                 label_rows_.pairs, {.multi_label = label_rows_.multi_label});
        }
        check_joins(graph, data.labels);
        note_edge_counts(graph, types_of_, listed_edges, notes);
        note_suspect_ids(graph, notes);
        data.encoding = trained_.value_or(FeatureEncoding());
        for (ListedVertices<Scalar>& listed : listed_) {
            add_features(std::move(listed), data);
        }
        if (manifest_.labels) {
            note_isolated_labels(graph, data.labels, notes);
        }
        if (manifest_.split) {
            data.split = read_split_table(*manifest_.split, graph, data.labels, loading_);
        }
        for (const auto& changed : loading_.spelling.changed) {
            notes.add(changed.second);
        }
        data.notes = notes.all();
        data.types_from_columns =
            !loading_.types_of_entry.empty() ||
            std::ranges::any_of(manifest_.edges, &EdgeSource::has_type_columns);
        data.allow_unmatched = manifest_.allow_unmatched ||
                               std::ranges::any_of(manifest_.edges, &EdgeSource::allow_unmatched);
        return data;
    }

private:
    void check_joins(const HeteroGraph& graph, const Labels& labels) const {
        for (Index type = 0; type < graph.schema().vertex_type_count(); ++type) {
            const auto listed = std::ranges::find(listed_, type, &ListedVertices<Scalar>::type);
            const bool has_table = listed != listed_.end();
            const JoinChecker checker(graph, type, types_of_, has_table ? listed->table : "",
                                      has_table ? listed->features.rows() : 0);
            checker.check_edges();
            if (const auto& source = manifest_.labels;
                source && !source->rows.allow_unmatched &&
                source->rows.type == graph.schema().vertex_types()[type]) {
                const Join join = checker.of_labels(labels, source->rows.table.name());
                // Where a table lists the vertices, a prediction can do without the labels.
                has_table ? join.check<DataError>() : join.check();
            }
        }
    }

    void add_features(ListedVertices<Scalar> listed, Dataset<Scalar>& data) {
        const HeteroGraph& graph = data.graph;
        const std::string& name = graph.schema().vertex_types()[listed.type];
        const Index all = graph.vertex_count(listed.type);
        const Index count = listed.features.rows();
        if (count < all) {
            loading_.notes.add(
                listed.table, ": ", name, " ids that only other tables have",
                listed.features.cols() > 0 ? ", given their neighbours' features: " : ": ",
                all - count, " (first ", excerpt(graph.ids(listed.type)[count]), ")");
        }
        note_isolated(graph, listed.type, first_vertices(count), listed.table + ": vertices",
                      loading_.notes);
        extend_features(graph, listed.type, std::move(listed.features), data.features);
        for (const auto& [column, members] : listed.categories) {
            const ColumnEncoding& encoding = listed.encoding[column];
            data.features.set_categories(name, encoding.name,
                                         Relation<>(all, std::ssize(encoding.categories), members));
        }
        if (listed.format.numbered_rows > 0) {
            listed.format.rows_digest =
                row_digest(graph, listed.type, data.features[listed.type], count);
        }
        data.encoding[name] = std::move(listed.encoding);
        data.cell_formats[name] = std::move(listed.format);
    }

    const Manifest& manifest_;
    const std::optional<FeatureEncoding>& trained_;
    Loading loading_;
    std::vector<ListedVertices<Scalar>> listed_;
    EntryTypes types_of_;
    LabelRows label_rows_;
};

template <Real Scalar>
Dataset<Scalar> read_manifest(const Manifest& manifest,
                              const std::optional<FeatureEncoding>& trained, bool strict) {
    // Whether 1.0 is 1 shows only when all ids are known. It seldom is not, so that is tried first.
    std::optional<ManifestReader<Scalar>> reader(std::in_place, manifest, trained,
                                                 Loading{Notes(strict)});
    if (IdSpelling spelling = reader->misspelt_types(); !spelling.kept.empty()) {
        reader.emplace(manifest, trained, Loading{Notes(strict), std::move(spelling)});
    }
    return std::move(*reader).finish();
}

}  // namespace hgnn::detail
