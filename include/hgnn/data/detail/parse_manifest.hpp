// From JSON to a manifest, with errors that name the place in the JSON.
#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/data/detail/cell_values.hpp"
#include "hgnn/data/detail/manifest.hpp"
#include "hgnn/data/detail/parse_times.hpp"
#include "hgnn/data/detail/question/parse_question.hpp"
#include "hgnn/data/detail/question/question_tables.hpp"
#include "hgnn/formats/detail/json_place.hpp"
#include "hgnn/graph/schema.hpp"
#include "hgnn/tables/date_format.hpp"

namespace hgnn::detail {

inline std::string leak_complaint(std::string_view column) {
    return concat("the column '", column,
                  "' is also a feature or part of an edge, which would show the model its answers");
}

class ManifestParser {
public:
    ManifestParser(const Json& document, const std::filesystem::path& path, Storage storage)
        : root_(document, path.string()),
          folder_(path.parent_path()),
          storage_(std::move(storage)),
          manifest_{path.string()} {}

    Manifest parse() {
        root_.allow_only(
            with_shared_keys({"vertices", "edges", "labels", "links", "split", "ask"}));
        defaults_ = format(root_);
        manifest_.allow_unmatched = allows_unmatched(root_);
        if (root_.has("vertices")) {
            for (const std::string& name : root_["vertices"].keys()) {
                add_vertices(name, root_["vertices"][name]);
            }
        }
        for (const std::string& name : root_["edges"].keys()) {
            add_edges(name, root_["edges"][name]);
        }
        inherit_times();
        if (root_.has("labels")) {
            set_labels(root_["labels"]);
        }
        if (root_.has("links")) {
            set_links(root_["links"]);
        }
        if (root_.has("ask")) {
            set_question(root_["ask"]);
        }
        if (root_.has("split")) {
            set_split(root_["split"]);
        }
        return manifest_;
    }

private:
    /// An edge from a row that has a time came to be with that row. Unless the row is one of its
    /// ends, nothing else would keep it from examples of an earlier time.
    void inherit_times() {
        for (EdgeSource& edges : manifest_.edges) {
            const auto is_own_table = [&](const auto& entry) {
                return entry.table.overlaps(edges.table);
            };
            const auto is_end = [&](const VertexSource& rows) {
                return is_own_table(rows) && rows.has_time() &&
                       (edges.ends[0].type == rows.name || edges.ends[1].type == rows.name ||
                        !rows.type_column.empty());
            };
            if (!edges.time_column.empty() || edges.timeless ||
                std::ranges::any_of(manifest_.vertices, is_end)) {
                continue;
            }
            const auto take = [&](const auto& entry) {
                if (edges.time_column.empty() && is_own_table(entry) &&
                    !entry.time_column.empty()) {
                    edges.time_column = entry.time_column;
                    edges.table.format.date_format = entry.table.format.date_format;
                    edges.table.format.zone = entry.table.format.zone;
                }
            };
            std::ranges::for_each(manifest_.vertices, take);
            std::ranges::for_each(manifest_.edges, take);
            for (const VertexSource& rows : manifest_.vertices) {
                if (edges.time_column.empty() && is_own_table(rows) && rows.has_time()) {
                    root_["edges"][edges.name].fail(
                        "its rows have times as '", rows.name,
                        "', and these edges would show them to earlier examples; make '", rows.name,
                        "' one of the ends");
                }
            }
        }
    }

    static std::vector<std::string> with_shared_keys(std::vector<std::string> keys) {
        keys.insert(keys.end(), {"separator", "header", "quotes", "escapes", "decimal", "missing",
                                 "comment", "date_format", "zone", "allow_unmatched"});
        return keys;
    }

    [[nodiscard]] bool allows_unmatched(const JsonPlace& place) const {
        return place.flag("allow_unmatched", manifest_.allow_unmatched);
    }

    static std::string separator(const JsonPlace& place) {
        std::string text = place.text();
        // "tab" and "\\t" are attempts to name a separator.
        const auto in_name = [](char c) {
            return c == '\\' || (lower_case(c) >= 'a' && lower_case(c) <= 'z');
        };
        if (text.find_first_of("\"\r\n") != std::string::npos ||
            std::ranges::all_of(text, in_name)) {
            place.fail(R"(expected the text between two cells, such as "," or "\t" or "::")");
        }
        return text;
    }

    [[nodiscard]] TableFormat format(const JsonPlace& place) const {
        TableFormat result = defaults_;
        if (place.has("separator")) {
            result.separator = separator(place["separator"]);
        }
        if (place.has("decimal")) {
            const std::string mark = place["decimal"].text();
            if (mark != "." && mark != ",") {
                place["decimal"].fail(R"(expected one of "." ",")");
            }
            result.decimal = mark[0];
        }
        if (place.has("comment")) {
            result.comment = place["comment"].value() == false ? "" : place["comment"].text();
        }
        result.date_format = place.text("date_format", result.date_format);
        if (place.has("date_format") && !is_date_format(result.date_format)) {
            place["date_format"].fail(
                R"(expected "unix", "unix_ms", "unix_us", "unix_ns", "julian", "excel", "number", )"
                R"(or a format with a year such as "%d/%m/%Y", )"
                "made of %Y %y %m %b %d %a %H %I %M %S %f %p and %z");
        }
        result.zone = place.text("zone", result.zone);
        if (place.has("zone") && !parse_zone(result.zone)) {
            place["zone"].fail(
                R"(expected an offset such as "+01:00", or a zone that this system has, such as "Europe/Oslo")");
        }
        result.header = place.flag("header", result.header);
        result.quotes = place.flag("quotes", result.quotes);
        result.escapes = place.flag("escapes", result.escapes);
        if (place.has("missing")) {
            std::ranges::copy(place["missing"].texts(), std::back_inserter(result.missing));
        }
        return result;
    }

    [[nodiscard]] TableSource table(const JsonPlace& place,
                                    std::vector<std::string> other_keys) const {
        other_keys.insert(other_keys.begin(), {"file", "table"});
        place.allow_only(with_shared_keys(std::move(other_keys)));
        return {files(place["file"]), format(place), place.text("table", ""), storage_};
    }

    [[nodiscard]] std::vector<std::filesystem::path> files(const JsonPlace& place) const {
        std::vector<std::filesystem::path> paths;
        for (const std::string& file : place.texts()) {
            paths.push_back(is_postgres(file) ? std::filesystem::path(without_password(file))
                                              : (folder_ / file).lexically_normal());
        }
        return paths;
    }

    /// `usual` is the key that names the columns where "key" does not.
    static Cells id_cells(const JsonPlace& place, const char* usual) {
        if (!place.has("key")) {
            return usual == std::string_view("id")
                       ? Cells{{place[usual].text()}}
                       : Cells{place[usual].texts(), place.text("delimiter", "")};
        }
        if (place.has(usual) || (usual != std::string_view("id") && place.has("delimiter"))) {
            place["key"].fail("it takes the place of \"", usual, "\", and has no delimiter");
        }
        const std::vector<std::string> columns = place["key"].texts();
        return {columns, "", columns.size() > 1};
    }

    static std::string type_column(const JsonPlace& place) {
        place.allow_only({"column"});
        return place["column"].text();
    }

    static ColumnKind kind(const JsonPlace& place) {
        const auto found = std::ranges::find(column_kind_names, place.text());
        if (found == column_kind_names.end()) {
            place.fail(R"(expected "numeric", "categorical", "vector", "date" or "text")");
        }
        return static_cast<ColumnKind>(found - column_kind_names.begin());
    }

    static FeatureSource feature(const JsonPlace& place) {
        if (!place.value().is_object()) {
            return {.column = place.text()};
        }
        const bool range = place.has("from") || place.has("to");
        std::vector<std::string> keys = {"from",      "to",    "type", "log",
                                         "delimiter", "width", "known"};
        if (!range) {
            keys.insert(keys.begin(), "column");
        }
        place.allow_only(keys);
        FeatureSource source{place[range ? "from" : "column"].text(),
                             range ? place["to"].text() : "",
                             {},
                             place.flag("log", false),
                             place.text("delimiter", "")};
        if (place.has("width")) {
            constexpr Index widest = 10'000;
            source.width = tools::parse<Index>(place["width"].text()).value_or(0);
            if (source.width < 1 || source.width > widest) {
                place["width"].fail("expected a whole number from 1 to ", widest);
            }
        }
        if (place.has("known") && is_duration(place["known"])) {
            source.known_after = parse_duration(place["known"]);
        } else {
            source.known_column = place.text("known", "");
        }
        const bool categorical = place.has("delimiter") || place.has("width");
        if (place.has("type")) {
            source.kind = kind(place["type"]);
        } else if (source.log || categorical) {
            source.kind = source.log ? ColumnKind::numeric : ColumnKind::categorical;
        }
        if (source.kind == ColumnKind::text) {
            source.kind = ColumnKind::categorical;
            source.delimiter = between_words;
        }
        if ((source.kind == ColumnKind::categorical ? source.log : categorical) ||
            (source.kind == ColumnKind::date && source.log)) {
            place.fail(
                R"("log" is for numeric columns, and "delimiter" and "width" for categorical ones)");
        }
        return source;
    }

    /// Runs a change to the schema, and blames its complaint on this place of the manifest.
    static void at(const JsonPlace& place, const auto& change) {
        try {
            change();
        } catch (const ArgumentError& error) {
            place.fail(error.what());
        }
    }

    static bool is_timeless(const JsonPlace& place) {
        return place.has("time") && place["time"].value() == false;
    }

    void add_vertices(const std::string& name, const JsonPlace& place) {
        at(place, [&] { stated_.add_vertex_type(name); });
        const TableSource rows = table(place, {"id", "key", "type", "features", "time"});
        VertexSource source{name, place.has("type") ? type_column(place["type"]) : "", rows,
                            id_cells(place, "id")};
        types_in_columns_ = types_in_columns_ || place.has("type");
        for (const JsonPlace& item :
             place.has("features") ? place["features"].elements() : std::vector<JsonPlace>()) {
            const FeatureSource one = feature(item);
            const bool is_file = item.value().is_string() && one.column.ends_with(".npy");
            if (is_file
                    ? !source.vectors.empty()
                    : std::ranges::count(source.features, one.column, &FeatureSource::column) > 0) {
                item.fail("a type takes each column once, and one .npy file");
            }
            if (is_file) {
                source.vectors = folder_ / one.column;
            } else {
                source.features.push_back(one);
            }
        }
        if (place.has("time") && place["time"].value().is_object()) {
            place["time"].allow_only({"via", "first"});
            source.time_of_first = place["time"].flag("first", false);
            source.time_via = place["time"]["via"].text();
        } else if (is_timeless(place)) {
            source.timeless = true;
        } else {
            source.time_column = place.text("time", "");
        }
        manifest_.vertices.push_back(std::move(source));
    }

    EndSource end(const JsonPlace& place) {
        place.allow_only({"type", "column", "key", "delimiter"});
        if (place["type"].value().is_object()) {
            types_in_columns_ = true;
            return {"", type_column(place["type"]), id_cells(place, "column")};
        }
        return {place["type"].text(), "", id_cells(place, "column")};
    }

    void add_edges(const std::string& name, const JsonPlace& place) {
        const TableSource rows = table(place, {"from", "to", "relation", "weight", "symmetric",
                                               "reverse", "time", "features", "id", "key"});
        EdgeSource source{name,
                          place.text("relation", ""),
                          rows,
                          {end(place["from"]), end(place["to"])},
                          place.text("weight", ""),
                          place.flag("symmetric", false),
                          allows_unmatched(place),
                          !place.flag("reverse", true),
                          is_timeless(place) ? "" : place.text("time", "")};
        source.timeless = is_timeless(place);
        source.id = place.has("id") || place.has("key") ? id_cells(place, "id") : Cells();
        for (const JsonPlace& item :
             place.has("features") ? place["features"].elements() : std::vector<JsonPlace>()) {
            source.features.push_back(feature(item));
            if (item.value().is_string() && source.features.back().column.ends_with(".npy")) {
                item.fail("the features of edges are columns of their table, and no .npy file");
            }
        }
        // A type from a column is not known yet, so the other end's stands in for it.
        const auto type_of = [&](int side) {
            const std::string& type =
                source.ends[source.ends[side].type.empty() ? 1 - side : side].type;
            return stated_.add_vertex_type(type.empty() ? name : type);
        };
        at(place, [&] {
            stated_.add_edge_type({name, type_of(0), type_of(1), source.symmetric, source.one_way});
        });
        manifest_.edges.push_back(source);
    }

    [[nodiscard]] TypedRows typed_rows(const JsonPlace& place, const std::string& type,
                                       const std::vector<std::string>& keys) const {
        const TableSource source = table(place, keys);
        TypedRows rows{type, "", source, id_cells(place, "id"), allows_unmatched(place)};
        for (const VertexSource& vertices : manifest_.vertices) {
            if (!vertices.type_column.empty() && vertices.table.overlaps(source)) {
                rows.type_column = vertices.type_column;
            }
        }
        return rows;
    }

    void set_labels(const JsonPlace& place) {
        const TypedRows rows = typed_rows(place, place.text("type", ""),
                                          {"type", "id", "key", "column", "delimiter", "classes",
                                           "multi_label", "time", "horizon", "task"});
        LabelSource labels{
            rows,
            {place["column"].texts(), place.text("delimiter", "")},
            place.has("classes") ? place["classes"].texts() : std::vector<std::string>(),
            place.flag("multi_label", false),
            place.text("time", "")};
        if (place.has("horizon") && is_duration(place["horizon"])) {
            labels.horizon = parse_duration(place["horizon"]);
        } else {
            labels.horizon_column = place.text("horizon", "");
        }
        if (place.has("task")) {
            const std::string task = place["task"].text();
            if (task != "classification" && task != "regression") {
                place["task"].fail(R"(expected "classification" or "regression")");
            }
            if (task == "regression" && labels.means_classes()) {
                place["task"].fail(R"(regression predicts one column of numbers, )"
                                   R"(without "classes", "delimiter" or "multi_label")");
            }
            labels.regression = task == "regression";
        }
        at(place["type"],
           [&] { static_cast<void>(types_in_columns_ ? 0 : stated_.vertex_type(rows.type)); });
        if (!place.flag("multi_label", true) &&
            (labels.cells.columns.size() > 1 || place.has("delimiter"))) {
            place["multi_label"].fail("cannot be false with several columns or a delimiter");
        }
        manifest_.labels = labels;
        manifest_.labelled_type = rows.type;
        refuse_leaks(place, labels);
    }

    void refuse_leaks(const JsonPlace& place, const LabelSource& labels) {
        std::vector<std::string> inputs = {labels.time_column};
        for (VertexSource& vertices : manifest_.vertices) {
            if (vertices.table.overlaps(labels.rows.table)) {
                vertices.label_columns = labels.cells.columns;
                inputs.insert(inputs.end(), {vertices.type_column, vertices.time_column});
                for (const FeatureSource& one : vertices.features) {
                    inputs.push_back(one.column);
                }
            }
        }
        for (EdgeSource& edges : manifest_.edges) {
            if (edges.table.overlaps(labels.rows.table)) {
                edges.label_columns = labels.cells.columns;
                inputs.insert(inputs.end(),
                              {edges.relation_column, edges.weight, edges.time_column});
                for (const FeatureSource& one : edges.features) {
                    inputs.push_back(one.column);
                }
                for (const EndSource& one : edges.ends) {
                    inputs.push_back(one.type_column);
                    std::ranges::copy(one.cells.columns, std::back_inserter(inputs));
                }
            }
        }
        const auto same = [](auto& a, auto& b) { return same_letters(trim(a), trim(b)); };
        if (const auto leak = std::ranges::find_first_of(labels.cells.columns, inputs, same);
            leak != labels.cells.columns.end()) {
            place.fail(leak_complaint(*leak));
        }
    }

    void set_links(const JsonPlace& place) {
        place.allow_only({"edge", "validation", "test"});
        if (manifest_.labels) {
            place.fail(R"(a manifest asks one question, so it has either "labels" or "links")");
        }
        const std::vector<std::string> names = root_["edges"].keys();
        const auto found = std::ranges::find(names, place["edge"].text());
        if (found == names.end()) {
            place["edge"].fail(excerpt(place["edge"].text()),
                               R"( is not under "edges", which has )", join(names));
        }
        LinkSource links{static_cast<std::size_t>(found - names.begin())};
        for (std::size_t part = 0; const char* key : {"validation", "test"}) {
            if (place.has(key)) {
                links.held_out[part] = held_out_table(place[key], manifest_.edges[links.entry]);
            }
            ++part;
        }
        manifest_.links = links;
    }

    /// Names of files, which are read as the entry's are, or a table with its own keys.
    [[nodiscard]] TableSource held_out_table(const JsonPlace& place,
                                             const EdgeSource& entry) const {
        TableSource source = entry.table;
        if (place.value().is_object()) {
            source = table(place, {});
        } else {
            source.table.clear();
            source.files = files(place);
        }
        for (const EdgeSource& edges : manifest_.edges) {
            if (edges.table.overlaps(source)) {
                place.fail("this table also gives the '", edges.name,
                           "' edges, which would show the model its answers");
            }
        }
        return source;
    }

    /// A column of things without a time is an ordinary label.
    void set_question(const JsonPlace& place) {
        if (manifest_.labels || manifest_.links || root_.has("split")) {
            place.fail(R"(a question takes the place of "labels", "links" and "split")");
        }
        Question question = parse_question(place.text());
        if (question.asks_for_column()) {
            const QuestionTables tables(manifest_);
            const std::string name = tables[tables.named(question.entity.table)].name;
            const auto rows = std::ranges::find(manifest_.vertices, name, &VertexSource::name);
            const ColumnName& column = question.columns[0];
            if (rows == manifest_.vertices.end() ||
                (!column.table.text.empty() && tables[tables.named(column.table)].name != name)) {
                fail_at(column.column, "a column to predict must be one of ", name, "'s own");
            }
            place_of_name(question.entity.column, rows->id.columns, "it is not the key of " + name);
            if (!rows->has_time()) {
                if (question.condition) {
                    fail_at(
                        question.entity.table,
                        "its rows have no time, so a question about a column cannot have a WHERE");
                }
                Json labels = root_["vertices"][name].value();
                for (const char* key : {"features", "time"}) {
                    labels.erase(key);
                }
                labels.update({{"type", name}, {"column", column.column.text}});
                set_labels(JsonPlace(labels, manifest_.name));
                return;
            }
        }
        manifest_.question = std::move(question);
    }

    void set_split_times(const JsonPlace& place) {
        place.allow_only({"validation", "test"});
        const auto time = [&](const char* key) {
            return place.has(key) ? std::optional(parse_stated_time(place[key])) : std::nullopt;
        };
        const auto validation = time("validation");
        const auto test = time("test");
        if (validation && test && validation->date == test->date &&
            validation->value >= test->value) {
            place.fail("validation must start before the test");
        }
        manifest_.split_times = {validation, test};
    }

    void set_split(const JsonPlace& place) {
        if (manifest_.links) {
            if (place.has("file")) {
                place.fail(R"(links are split by times here, or by tables under "links")");
            }
            set_split_times(place);
            for (const std::size_t part : {0, 1}) {
                if (manifest_.split_times[part] && manifest_.links->held_out[part]) {
                    place.fail(R"(a part that has a table under "links" cannot have a time too)");
                }
            }
            return;
        }
        if (!manifest_.labels) {
            place.fail(R"(a split needs "labels" or "links")");
        }
        if (!place.has("file") && !place.has("train") &&
            (place.has("validation") || place.has("test"))) {
            set_split_times(place);
            return;
        }
        const TypedRows rows = typed_rows(place, manifest_.labels->rows.type,
                                          {"id", "key", "column", "train", "validation", "test"});
        if (!place.has("train") && !place.has("validation") && !place.has("test")) {
            manifest_.split = {rows, place["column"].text()};
        } else if (place.has("column")) {
            place["column"].fail("a split has either this, or a mask for each part");
        } else {
            manifest_.split = {
                rows,
                "",
                {place["train"].text(), place.text("validation", ""), place.text("test", "")}};
        }
    }

    JsonPlace root_;
    std::filesystem::path folder_;
    Storage storage_;
    Manifest manifest_;
    TableFormat defaults_;
    Schema stated_;  // the types so far, which checks their names
    bool types_in_columns_ = false;
};

/// Paths in the manifest are relative to `path`'s folder.
inline Manifest parse_manifest(const Json& document, const std::filesystem::path& path,
                               const Storage& storage = Storage()) {
    return ManifestParser(document, path, storage).parse();
}

}  // namespace hgnn::detail
