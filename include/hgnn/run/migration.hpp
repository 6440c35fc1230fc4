// Opens what earlier releases stored. A run is brought up to today's format as it is read, so the
// code that loads it knows one format. An unfinished run keeps its version and that version's
// defaults until it is finished. tests/fixtures has runs of each version.
//
//     1  had vertices and solvers, and named no task
//     2  added the other tasks, and described the types of a forecast in a way of its own
//     3  describes the types of all tasks alike, and reads times by stricter rules. An earlier run
//     keeps
//        the earlier ones; see LoadOptions::earlier_rules
#pragma once

#include <map>
#include <string>
#include <vector>

#include "hgnn/formats/detail/safetensors.hpp"
#include "hgnn/formats/json.hpp"

namespace hgnn::detail::migration {

/// Version 1 left a file as NAME.new until run.json had committed it.
inline constexpr const char* version_1_staged_ending = ".new";

/// Version 1 saved no shares of the classes. They are those among its known labels, or else among
/// its validation vertices. There are none if it has neither.
inline std::vector<double> recovered_shares(const Json& document,
                                            const std::map<std::string, std::string>& files) {
    std::vector<double> shares;
    if (const auto labels = files.find("labels.safetensors"); labels != files.end()) {
        const TensorFile file(labels->second, labels->first);
        const auto count = static_cast<double>(parse_json(file.text("ids"), file.name()).size());
        shares.resize(document.at("class_names").size());
        for (const Vertex label : file.integers("classes")) {
            require_in_range(label, std::ssize(shares), "class");
            shares[label] += 1 / count;
        }
        return shares;
    }
    const Json& validation = document.at("metrics").at("validation");
    if (const auto count = validation.at("vertices").get<double>(); count > 0) {
        for (const Json& one : validation.at("classes")) {
            // One more of each, since a small set may lack a class.
            shares.push_back((one.at("support").get<double>() + 1) /
                             (count + static_cast<double>(validation.at("classes").size())));
        }
    }
    return shares;
}

inline void upgrade_from_1(Json& document, const std::map<std::string, std::string>& files) {
    if (document.contains("solver_model")) {
        const Json options = document["solver_model"];
        document["task"] = "programs";
        document["model"] = {{"type", options.at("name")}, {"options", options}};
    } else {
        document["task"] = "vertices";
        const Json objective = {{"multi_label", document.at("multi_label")},
                                {"shares", recovered_shares(document, files)}};
        document["objective"] = objective;
    }
}

inline void upgrade_from_2(Json& document) {
    if (document.at("task") == "forecasts" || document.at("task") == "links") {
        document["rules"] = {{"earlier", true}};
    }
    if (document.at("task") != "forecasts") {
        return;
    }
    Json edge_widths = Json::object();
    for (Json& type : document.at("schema").at("vertex_types")) {
        const Json features = type.at("features");
        type.update(features);
        type.erase("features");
    }
    for (Json& type : document.at("schema").at("edge_types")) {
        const Json features = type.at("features");
        edge_widths[type.at("name").get<std::string>()] = features.at("width");
        type["columns"] = features.at("columns");
        type.erase("features");
    }
    document["edge_widths"] = edge_widths;
}

/// Brings run.json up to today's version.
inline void upgrade(Json& document, const std::map<std::string, std::string>& files) {
    const int version = document.at("format_version").get<int>();
    if (version < 2) {
        upgrade_from_1(document, files);
    }
    if (version < 3) {
        upgrade_from_2(document);
    }
}

/// The run.json of an untrained run as a version had it. A checkpoint's fingerprint covers that.
inline Json as_in_version(Json document, int version) {
    if (version < 3) {
        document.erase("rules");
        if (const Json::json_pointer numbers("/objective/numbers"); document.contains(numbers)) {
            document[numbers].erase("mean");
            document[numbers].erase("deviation");
        }
    }
    if (version < 3 && document.at("task") == "forecasts") {
        const Json edge_widths = document.value("edge_widths", Json());
        document.erase("edge_widths");
        for (const char* list : {"vertex_types", "edge_types"}) {
            for (Json& type : document["schema"][list]) {
                const Json features = {
                    {"width", type.contains("width")
                                  ? type["width"]
                                  : edge_widths.at(type["name"].get<std::string>())},
                    {"columns", type["columns"]}};
                type.erase("width");
                type.erase("columns");
                type["features"] = features;
            }
        }
    }
    if (version < 2 && document.at("task") == "vertices") {
        document.erase("task");
        document.erase("objective");
        document["settings"].erase("threshold");
        for (Json& type : document["schema"]["vertex_types"]) {
            type.erase("cells");
            for (Json& column : type["columns"]) {
                column.erase("least");
                column.erase("most");
            }
        }
    }
    return document;
}

/// The defaults that an unfinished run was planned with, where they are not today's.
struct EarlierDefaults {
    /// Version 1 followed the papers: their models, walks and split, and no tuning.
    bool of_papers = false;
    /// Version 2 tuned nothing on a published benchmark.
    bool untuned = false;
};

inline EarlierDefaults defaults_of(int version, bool published) {
    return {version < 2, version < 2 || (version < 3 && published)};
}

/// Whether a fingerprint covers the ids of the vertices, and reads sparse features as such.
inline bool fingerprints_ids(int version) { return version >= 2; }

}  // namespace hgnn::detail::migration
