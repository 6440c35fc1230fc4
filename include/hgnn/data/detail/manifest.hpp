// The manifest: a JSON description of a user's tables. docs/data.md is its reference.
#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "hgnn/formats/detail/json_place.hpp"
#include "hgnn/formats/detail/table.hpp"
#include "hgnn/graph/schema.hpp"

namespace hgnn::detail {

struct TableSource {
    std::filesystem::path file{};
    TableFormat format{};
};

/// One or more columns, each of which may hold several values.
struct Cells {
    std::vector<std::string> columns{};
    std::string delimiter{};
};

struct FeatureSource {
    std::string column{};
    std::optional<bool> categorical{};  ///< none: as the values suggest
    bool log = false;
    std::string delimiter{};
};

struct VertexSource {
    std::string type{};
    TableSource table{};
    std::string id{};
    std::vector<FeatureSource> features{};
    std::filesystem::path vectors{};
};

struct EdgeSource {
    TableSource table{};
    Cells from{};
    Cells to{};
    std::string weight{};
};

struct LabelSource {
    std::string type{};
    TableSource table{};
    std::string id{};
    Cells cells{};
    std::vector<std::string> classes{};
    bool several_rows = false;  ///< the rows of one vertex add up
};

struct SplitSource {
    TableSource table{};
    std::string id{};
    std::string column{};
};

struct Manifest {
    Schema schema{};
    std::vector<VertexSource> vertices{};
    std::vector<EdgeSource> edges{};  ///< one per edge type of the schema
    std::optional<LabelSource> labels{};
    std::optional<SplitSource> split{};
};

class ManifestParser {
public:
    ManifestParser(const Json& document, const std::filesystem::path& path)
        : root_(document, path.string()), folder_(path.parent_path()) {}

    Manifest parse() {
        root_.allow_only(with_format_keys({"vertices", "edges", "labels", "split"}));
        defaults_ = format(root_);
        if (root_.has("vertices")) {
            for (const std::string& type : root_["vertices"].keys()) {
                add_vertices(type, root_["vertices"][type]);
            }
        }
        for (const std::string& name : root_["edges"].keys()) {
            add_edges(name, root_["edges"][name]);
        }
        if (root_.has("labels")) {
            set_labels(root_["labels"]);
        }
        if (root_.has("split")) {
            set_split(root_["split"]);
        }
        return manifest_;
    }

private:
    static std::vector<std::string> with_format_keys(std::vector<std::string> keys) {
        keys.insert(keys.end(), {"separator", "header", "quotes", "decimal", "missing"});
        return keys;
    }

    [[nodiscard]] TableFormat format(const JsonPlace& place) const {
        const auto character = [&](const char* key, std::string_view allowed, const char* shown,
                                   char otherwise) {
            const std::string text = place.text(key, std::string(1, otherwise));
            if (place.has(key) &&
                (text.size() != 1 || allowed.find(text[0]) == std::string_view::npos)) {
                place[key].fail("expected one of ", shown);
            }
            return text[0];
        };
        TableFormat result = defaults_;
        result.separator =
            character("separator", ",;\t| :", R"("," ";" "\t" "|" " " ":")", result.separator);
        result.decimal = character("decimal", ".,", R"("." ",")", result.decimal);
        result.header = place.flag("header", result.header);
        result.quotes = place.flag("quotes", result.quotes);
        if (place.has("missing")) {
            std::ranges::copy(place["missing"].texts(), std::back_inserter(result.missing));
        }
        return result;
    }

    [[nodiscard]] TableSource table(const JsonPlace& place,
                                    std::vector<std::string> other_keys) const {
        other_keys.insert(other_keys.begin(), "file");
        place.allow_only(with_format_keys(std::move(other_keys)));
        return {(folder_ / place["file"].text()).lexically_normal(), format(place)};
    }

    static Cells cells(const JsonPlace& place) {
        return {place["column"].texts(), place.text("delimiter", "")};
    }

    static FeatureSource feature(const JsonPlace& place) {
        if (!place.value().is_object()) {
            return {.column = place.text()};
        }
        place.allow_only({"column", "type", "log", "delimiter"});
        FeatureSource source{
            place["column"].text(), {}, place.flag("log", false), place.text("delimiter", "")};
        const std::string type = place.text(
            "type", source.log ? "numeric" : (place.has("delimiter") ? "categorical" : ""));
        if (!type.empty() && type != "numeric" && type != "categorical") {
            place["type"].fail(R"(expected "numeric" or "categorical")");
        }
        if (type == "numeric" ? place.has("delimiter") : source.log) {
            place.fail(R"("log" is for numeric columns, and "delimiter" for categorical ones)");
        }
        source.categorical = type.empty() ? std::nullopt : std::optional(type == "categorical");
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

    void add_vertices(const std::string& type, const JsonPlace& place) {
        at(place, [&] { manifest_.schema.add_vertex_type(type); });
        VertexSource source{type, table(place, {"id", "features"}), place["id"].text()};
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
        manifest_.vertices.push_back(std::move(source));
    }

    void add_edges(const std::string& name, const JsonPlace& place) {
        const TableSource source = table(place, {"from", "to", "weight", "symmetric"});
        const auto end_type = [&](const char* end) {
            place[end].allow_only({"type", "column", "delimiter"});
            return manifest_.schema.add_vertex_type(place[end]["type"].text());
        };
        at(place, [&] {
            manifest_.schema.add_edge_type(
                {name, end_type("from"), end_type("to"), place.flag("symmetric", false)});
        });
        manifest_.edges.push_back(
            {source, cells(place["from"]), cells(place["to"]), place.text("weight", "")});
    }

    void set_labels(const JsonPlace& place) {
        const TableSource source =
            table(place, {"type", "id", "column", "delimiter", "classes", "multi_label"});
        const LabelSource labels{
            place["type"].text(),
            source,
            place["id"].text(),
            cells(place),
            place.has("classes") ? place["classes"].texts() : std::vector<std::string>(),
            place.flag("multi_label", false)};
        at(place["type"], [&] { static_cast<void>(manifest_.schema.vertex_type(labels.type)); });
        if (!place.flag("multi_label", true) &&
            (labels.cells.columns.size() > 1 || place.has("delimiter"))) {
            place["multi_label"].fail("cannot be false with several columns or a delimiter");
        }
        const auto refuse_leak = [&](const TableSource& other, const std::string& column) {
            for (const std::string& label : labels.cells.columns) {
                if (other.file == source.file && same_letters(column, label)) {
                    place.fail("the column '", label,
                               "' is also a feature or the end of an edge, which "
                               "would show the model its answers");
                }
            }
        };
        for (const VertexSource& vertices : manifest_.vertices) {
            for (const FeatureSource& one : vertices.features) {
                refuse_leak(vertices.table, one.column);
            }
        }
        for (const EdgeSource& edges : manifest_.edges) {
            for (const Cells* end : {&edges.from, &edges.to}) {
                for (const std::string& column : end->columns) {
                    refuse_leak(edges.table, column);
                }
            }
        }
        manifest_.labels = labels;
    }

    void set_split(const JsonPlace& place) {
        if (!manifest_.labels) {
            place.fail("a split needs \"labels\"");
        }
        manifest_.split = {table(place, {"id", "column"}), place["id"].text(),
                           place["column"].text()};
    }

    JsonPlace root_;
    std::filesystem::path folder_;
    TableFormat defaults_;
    Manifest manifest_;
};

/// Paths in the manifest are relative to `path`'s folder.
inline Manifest parse_manifest(const Json& document, const std::filesystem::path& path) {
    return ManifestParser(document, path).parse();
}

}  // namespace hgnn::detail
