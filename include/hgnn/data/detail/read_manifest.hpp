// From a manifest to a data set.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/data/detail/copied_tables.hpp"
#include "hgnn/data/detail/edge_table.hpp"
#include "hgnn/data/detail/graph_checks.hpp"
#include "hgnn/data/detail/link_tables.hpp"
#include "hgnn/data/detail/make_labels.hpp"
#include "hgnn/data/detail/question/pick_examples.hpp"
#include "hgnn/data/detail/split_table.hpp"
#include "hgnn/data/detail/time_split.hpp"
#include "hgnn/data/detail/timeless_tables.hpp"
#include "hgnn/data/detail/vertex_times.hpp"
#include "hgnn/graph/dataset.hpp"
#include "hgnn/graph/derive_features.hpp"
#include "hgnn/graph/row_digest.hpp"

namespace hgnn::detail {

class ManifestReader {
public:
    /// Reads the tables. Without `trained`, the encoding of the features is fitted to them.
    ManifestReader(const Manifest& manifest, const std::optional<FeatureEncoding>& trained,
                   Loading loading)
        : manifest_(manifest), trained_(trained), loading_(std::move(loading)) {
        loading_.clocks.earlier_rules = manifest.earlier_rules;
        for (const VertexSource& source : manifest.vertices) {
            waiting_.emplace_back(source, loading_, listings_);
            if (!manifest.has_timed_rows() &&
                (!manifest.labels || manifest.labels->time_column.empty())) {
                encode(waiting_.back(), std::nullopt);  // at once, which frees its text
                waiting_.pop_back();
            }
        }
        FoundEdges found;
        for (const EdgeSource& source : manifest.edges) {
            EdgeTableReader reader(source, loading_);
            types_of_[&source] = reader.read(found);

            if (source.has_values()) {
                edge_values_.push_back(std::move(reader).values());
            }
        }
        found.move_into(loading_, types_of_);
        for (EdgeValues& values : edge_values_) {
            if (values.rows_of_edges.empty()) {
                for (const Index type : types_of_[values.source]) {
                    values.rows_of_edges[type] = found.take_rows(type);
                }
            }
        }
        for (std::size_t part = 0; manifest.links && part < held_out_.size(); ++part) {
            if (const auto& table = manifest.links->held_out[part]) {
                held_out_[part] =
                    read_held_out(manifest.edges[manifest.links->entry], *table, loading_);
                held_out_from_[part] =
                    first_time_of(manifest.edges[manifest.links->entry], *table, loading_);
            }
        }
        if (manifest.labels) {
            const Schema& schema = loading_.builder.schema();
            require<DataError>(schema.has_vertex_type(manifest.labels->rows.type), manifest.name,
                               ": labels.type: unknown vertex type '", manifest.labels->rows.type,
                               "'; the types are ", join(schema.vertex_types()));
            label_cells_ = read_label_table(*manifest.labels, loading_);
        }
        for (Index type = 0;
             loading_.whole != nullptr && type < loading_.builder.schema().vertex_type_count();
             ++type) {
            const auto ids =
                loading_.whole->ids.find(loading_.builder.schema().vertex_types()[type]);
            for (const std::string& id :
                 ids != loading_.whole->ids.end() ? ids->second : std::span<const std::string>()) {
                loading_.builder.add_vertex(type, id);
            }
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

    /// If `timed`, there is a timeline even without examples.
    Dataset<float> finish(bool timed) && {
        Notes& notes = loading_.notes;
        const std::vector<Index> listed_edges = loading_.listed_edges();
        EdgeTables<float> edge_tables;
        for (EdgeValues& values : edge_values_) {
            add_edge_rows(values, loading_.builder, edge_tables);
        }
        HeteroGraph built = std::move(loading_.builder).build();
        Features<float> features(built);
        Dataset<float> data{std::move(built), std::move(features), {}};
        data.edge_tables = std::move(edge_tables);

        const HeteroGraph& graph = data.graph;
        add_labels_and_times(timed, data);
        const Labels of_examples =
            data.timeline ? labelled_vertices(graph, *data.timeline) : Labels();
        const Labels& labelled = data.timeline ? of_examples : data.labels;
        const bool whole = !loading_.clocks.of_slice;
        if (manifest_.checks_joins) {
            check_joins(graph, labelled);
        }
        note_edge_counts(graph, types_of_, listed_edges, notes);
        note_suspect_ids(graph, notes);
        data.earlier_rules = manifest_.earlier_rules;
        if (data.timeline) {
            loading_.clocks.check();
        }
        if (data.timeline && is_new_training()) {
            refuse_timeless_events(manifest_, data, types_of_);
            check_examples(manifest_, graph, *data.timeline);
        }
        if (!trained_ && !data.timeline && manifest_.labels) {
            note_label_among_features(manifest_, *manifest_.labels, notes);
        }
        if (data.timeline && manifest_.labels && whole) {
            Notes of_a_sample;
            split_examples(manifest_, graph, loading_, *data.timeline, !trained_,
                           loading_.whole != nullptr ? of_a_sample : notes);
        }
        add_all_features(data);
        if (manifest_.labels && loading_.whole == nullptr) {
            note_isolated_labels(graph, labelled, notes);
        }
        if (manifest_.split && !data.timeline) {
            data.split = read_split_table(*manifest_.split, graph, data.labels, loading_);
        }
        for (const auto& changed : loading_.spelling.changed) {
            notes.add(changed.second);
        }
        data.notes = notes.all();
        if (loading_.record != nullptr) {
            loading_.record->spelling.kept = loading_.spelling.kept;
            loading_.record->clocks = loading_.clocks;
            loading_.record->losses = notes.losses();
        }
        data.types_from_columns =
            !loading_.types_of_entry.empty() ||
            std::ranges::any_of(manifest_.edges, &EdgeSource::has_type_columns);
        data.allow_unmatched = manifest_.allow_unmatched ||
                               std::ranges::any_of(manifest_.edges, &EdgeSource::allow_unmatched);
        return data;
    }

private:
    void encode(VertexTableReader& reader, const std::optional<Timeline>& timeline) {
        std::ranges::move(reader.encode(trained_, timeline), std::back_inserter(listed_));
    }

    [[nodiscard]] bool is_new_training() const { return !trained_ && !manifest_.earlier_rules; }

    void add_labels_and_times(bool timed, Dataset<float>& data) {
        const HeteroGraph& graph = data.graph;
        Notes& notes = loading_.notes;
        Timeline timeline{loading_.clocks.dates(),
                          VertexTimeFinder(graph, listings_, manifest_.name, loading_).find()};
        if (manifest_.links) {
            add_links(*manifest_.links, std::move(timeline), timed, data);
            return;
        }
        if (manifest_.question) {
            add_question(manifest_, *manifest_.question, data, loading_, !trained_, timeline);
            data.labels = Labels::of_classes(timeline.labels.type(),
                                             graph.vertex_count(timeline.labels.type()), {}, {});
            data.timeline = std::move(timeline);
            return;
        }
        const std::string& type = manifest_.labelled_type;
        if (manifest_.labels && label_cells_) {
            const LabelSource& source = *manifest_.labels;
            LabelCells& cells = *label_cells_;
            const bool own_times = !source.time_column.empty();
            const bool have_times = own_times || timeline.vertex_times.contains(type);
            if (have_times && !own_times) {
                const std::vector<Time>& times = timeline.vertex_times.at(type);
                for (const Vertex vertex : cells.vertices) {
                    cells.times.push_back(dated(times[vertex]));
                }
            }
            check_stated_times(source, have_times);
            const auto& validation = manifest_.split_times[0];
            const auto& stated = validation ? validation : manifest_.split_times[1];
            LabelMaker maker(source, std::move(cells), stated ? stated->value : never,
                             manifest_.earlier_rules, notes);
            if (have_times) {
                maker.add_examples(graph.ids(graph.schema().vertex_type(type)), timeline);
                if (source.horizon) {
                    timeline.horizon = source.horizon->value;
                }
            } else {
                data.labels = maker.of_vertices(graph.vertex_count(type));
            }
            timed = have_times;
            if (!timed && manifest_.has_timed_rows()) {
                notes.remark(
                    "the times of vertices and edges are not used, since the labels and "
                    "their vertices have none; to predict from the past alone, "
                    R"(give the labels a "time")");
            }
        }
        if (timed) {
            if (graph.schema().has_vertex_type(type)) {
                data.labels = Labels::of_classes(type, graph.vertex_count(type), {}, {});
            }
            data.timeline = std::move(timeline);
        }
    }

    void add_links(const LinkSource& source, Timeline timeline, bool trained_with_times,
                   Dataset<float>& data) {
        Notes& notes = loading_.notes;
        const EdgeSource& entry = manifest_.edges[source.entry];
        const std::set<Index>& types = types_of_[&entry];
        LinkTargets& links = data.links.emplace(LinkTargets{{types.begin(), types.end()}});
        for (std::size_t part = 0; auto* held : {&links.validation, &links.test}) {
            if (const auto& table = source.held_out[part]) {
                *held = held_out_[part].links(data.graph.schema(), types, table->name(), notes);
                if (!entry.allow_unmatched) {
                    check_held_out_ids(data.graph, **held, table->name());
                }
                if (is_new_training()) {
                    refuse_known_links(data.graph, **held, table->name());
                }
            }
            ++part;
        }
        const bool stated = manifest_.split_times[0] || manifest_.split_times[1];
        std::vector<Time> times;
        if (stated || !entry.time_column.empty()) {
            data.timeline = std::move(timeline);
            times = sorted_moments(moments_by_time(data), links.edge_types);
        }
        const bool timed = !times.empty() && (trained_with_times || times.front() != times.back());
        check_split_times(
            timed ? ""
                  : concat("the '", entry.name,
                           R"(' edges have no times, or just one; give them a "time")"));
        for (std::size_t part = 0; timed && is_new_training() && part < held_out_from_.size();
             ++part) {
            if (const auto& table = source.held_out[part];
                table && held_out_from_[part] < dated(times.back())) {
                const bool dates = loading_.clocks.dates();
                fail<DataError>(
                    table->name(), ": its rows start at ",
                    tools::format_time(held_out_from_[part], dates), ", and the '", entry.name,
                    "' edges go on until ", tools::format_time(dated(times.back()), dates),
                    R"(, so they would be ranked from their own future. Put all rows in one table and give a "split" by time, or take the "time" out)");
            }
        }
        if (timed) {
            split_links_by_time(manifest_, times, !trained_, *data.timeline, links, notes);
        } else {
            data.timeline.reset();
        }
        if (!timed && manifest_.has_timed_rows()) {
            notes.remark("times are not used, since the '", entry.name,
                         "' edges have none, or just one; to predict from the past alone, ",
                         R"(give them a "time")");
        }
        for (const EdgeSource& other : manifest_.edges) {
            if (!timed && !trained_ && !links.test && &other != &entry &&
                other.table.overlaps(entry.table)) {
                notes.remark("the '", other.name, "' edges come from the same rows as '",
                             entry.name,
                             "', and are not held out with them; if they tell the link, the scores "
                             "are too high");
            }
        }
    }

    /// `lack` says why no time can be stated, if none can.
    void check_time(const std::optional<StatedTime>& time, const char* key, const char* for_dates,
                    const std::string& lack) const {
        if (!time) {
            return;
        }
        require<DataError>(lack.empty(), manifest_.name, ": ", key, ": ", lack);
        require<DataError>(
            !loading_.clocks.seen(!time->date), manifest_.name, ": ", key,
            ": the times in the tables are ",
            time->date ? concat("plain numbers, so this must be one too. If they stand for dates, ",
                                date_format_advice)
                       : concat("dates, so this must be ", for_dates));
    }

    void check_split_times(const std::string& lack) const {
        const char* date = R"(one too, such as "2020-03-04")";
        check_time(manifest_.split_times[0], "split.validation", date, lack);
        check_time(manifest_.split_times[1], "split.test", date, lack);
    }

    void check_stated_times(const LabelSource& source, bool examples_have_times) const {
        const std::string lack =
            examples_have_times
                ? ""
                : R"(the examples have no times; give the labels, or their vertices, a "time")";
        check_split_times(lack);
        require<DataError>(source.horizon_column.empty() || examples_have_times, manifest_.name,
                           ": labels.horizon: ", lack);
        if (source.horizon && (source.horizon->value > 0 || !examples_have_times)) {
            check_time(source.horizon, "labels.horizon", R"(a number with a unit, such as "30d")",
                       lack);
        }
    }

    void add_all_features(Dataset<float>& data) {
        for (VertexTableReader& reader : waiting_) {
            encode(reader, data.timeline);
        }
        data.encoding = trained_.value_or(FeatureEncoding());
        for (ListedVertices& listed : listed_) {
            add_features(std::move(listed), data);
        }
        for (const auto& [entry, types] : types_of_) {
            for (const Index type : types) {
                const std::string& name = data.graph.schema().edge_types()[type].name;
                const auto trained = data.encoding.find(edge_encoding_key(name));
                if (entry->features.empty() && trained != data.encoding.end()) {
                    FeatureTable::require_columns({name}, {}, trained->second);
                }
            }
        }
        for (EdgeValues& values : edge_values_) {
            add_edge_features(std::move(values), trained_, loading_, data);
        }
        if (data.links && data.timeline && !manifest_.to_answer) {
            blank_late_cells(data);
        }
    }

    /// Neighbours may lie in the future, so with times a vertex without a row has missing values.
    static void pad_features(ListedVertices& listed, Index all) {
        const Index count = listed.features.rows();
        listed.features.conservativeResize(all, Eigen::NoChange);
        listed.features.bottomRows(all - count).setZero();
        Index end = 0;
        for (const ColumnEncoding& column : listed.encoding) {
            end += column.width();
            if (all > count && !column.categorical && column.marks_missing) {
                listed.features.col(end - 1).tail(all - count).setOnes();
            }
        }
    }

    void check_joins(const HeteroGraph& graph, const Labels& labels) const {
        for (Index type = 0; type < graph.schema().vertex_type_count(); ++type) {
            const auto listed = listings_.find(type);
            const bool has_table = listed != listings_.end();
            const JoinChecker checker(graph, type, types_of_,
                                      has_table ? listed->second.source->table.name() : "",
                                      has_table ? listed->second.count : 0);
            checker.check_edges();
            if (const auto& source = manifest_.labels;
                source && !source->rows.allow_unmatched &&
                source->rows.type == graph.schema().vertex_types()[type]) {
                checker.of_labels(labels, source->rows.table.name()).check();
            }
        }
    }

    void add_features(ListedVertices listed, Dataset<float>& data) {
        const HeteroGraph& graph = data.graph;
        const std::string& name = graph.schema().vertex_types()[listed.type];
        const Index all = graph.vertex_count(listed.type);
        const Index count = listed.features.rows();
        if (count < all) {
            const char* given = data.timeline ? ", whose features count as missing: "
                                              : ", given their neighbours' features: ";
            loading_.notes.add(listed.table, ": ", name, " ids that only other tables have",
                               listed.features.cols() > 0 ? given : ": ", all - count, " (first ",
                               excerpt(graph.ids(listed.type)[count]), ")");
        }
        if (loading_.whole == nullptr) {
            note_isolated(graph, listed.type, first_vertices(count), listed.table + ": vertices",
                          loading_.notes);
        }
        if (data.timeline) {
            pad_features(listed, all);
            for (LateColumn& column : listed.late) {
                column.times.resize(all, always);
                data.timeline->late_columns[name].push_back(std::move(column));
            }
        }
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
    std::vector<ListedVertices> listed_;
    EntryTypes types_of_;
    Listings listings_;
    std::vector<VertexTableReader> waiting_;  // for the time at which validation starts
    std::vector<EdgeValues> edge_values_;

    std::optional<LabelCells> label_cells_;
    std::array<FoundEdges, 2> held_out_;
    std::array<Time, 2> held_out_from_ = {never, never};
};

inline Dataset<float> read_manifest(const Manifest& manifest,
                                    const std::optional<FeatureEncoding>& trained, Loading loading,
                                    bool timed = false) {
    // Whether 1.0 is 1 shows only when all ids are known. It seldom is not, so that is tried first.
    std::optional<ManifestReader> reader(std::in_place, manifest, trained, loading);
    if (const IdSpelling spelling = reader->misspelt_types(); !spelling.kept.empty()) {
        require<DataError>(
            !loading.clocks.of_slice, manifest.name, ": a few of the ", *spelling.kept.begin(),
            " ids have fractions, so it is not clear whether 1.0 is 1; write them in one way");
        loading.spelling = spelling;
        reader.emplace(manifest, trained, loading);
    }
    return std::move(*reader).finish(timed && trained);
}

}  // namespace hgnn::detail
