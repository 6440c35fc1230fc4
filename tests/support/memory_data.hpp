// Small data sets whose tables are in the test itself.
#pragma once

#include <fstream>
#include <string>
#include <vector>

#include "hgnn/data/load_dataset.hpp"
#include "hgnn/formats/json.hpp"

#ifdef HGNN_WITH_SQLITE
#include <sqlite3.h>
#endif

#include "support/catch.hpp"

namespace testing {

/// People who visit shops, in tables that each test changes a little.
struct Visits {
    hgnn::detail::Json manifest = hgnn::detail::Json::parse(R"({
        "vertices": {"person": {"file": "people.csv", "id": "person", "features": ["a", "b"]}},
        "edges": {"visits": {"file": "visits.csv", "from": {"type": "person", "column": "person"},
                             "to": {"type": "shop", "column": "shop"}}},
        "labels": {"type": "person", "file": "people.csv", "id": "person", "column": "group"}})");
    hgnn::MemoryFiles files{
        {"people.csv", "person,a,b,group\n1,0.5,7,x\n2,1.5,3,y\n3,-2,4,x\n4,0,0,y\n"},
        {"visits.csv", "person,shop\n1,101\n2,102\n3,101\n4,102\n4,103\n"}};

    /// Merges JSON into the manifest, where null removes a key.
    Visits& patch(const std::string& json) {
        manifest.merge_patch(hgnn::detail::Json::parse(json));
        return *this;
    }
    Visits& write(const std::string& name, const std::string& bytes) {
        files[name] = bytes;
        return *this;
    }

    /// Writes the manifest, and the tables beside it.
    void save(const std::filesystem::path& file) const {
        std::ofstream(file) << manifest.dump();
        for (const auto& [name, bytes] : files) {
            std::ofstream(file.parent_path() / name, std::ios::binary)
                << std::get<std::string>(bytes);
        }
    }

    /// The options that read these tables, whose manifest is m.json.
    hgnn::LoadOptions options(bool strict = false) {
        write("m.json", manifest.dump());
        return {.strict = strict, .files = &files};
    }
    hgnn::Dataset<float> load(bool strict = false) {
        return hgnn::load_dataset("m.json", options(strict));
    }
    std::string notes() { return hgnn::tools::join(load().notes, "\n"); }
};

/// Every edge by name, such as "visits 1 101".
inline std::vector<std::string> named_edges(const hgnn::HeteroGraph& graph) {
    std::vector<std::string> all;
    for (hgnn::Step step; step.edge_type < graph.schema().edge_type_count(); ++step.edge_type) {
        const hgnn::EdgeType& type = graph.schema().type_of(step);
        for (hgnn::Index from = 0; from < graph.edges(step).rows(); ++from) {
            for (const hgnn::Vertex to : graph.edges(step).row(from)) {
                all.push_back(hgnn::tools::concat(type.name, ' ', graph.ids(type.from)[from], ' ',
                                                  graph.ids(type.to)[to]));
            }
        }
    }
    return all;
}

/// Checks that the data is what an unchanged Visits gives.
inline void check_same_visits(const hgnn::Dataset<float>& data) {
    const auto plain = Visits().load();
    CHECK(named_edges(data.graph) == named_edges(plain.graph));
    CHECK(data.graph.vertex_count() == 7);
    REQUIRE(data.features.widths() == plain.features.widths());
    CHECK(data.features["person"] == plain.features["person"]);
    CHECK(data.labels.targets(data.labels.labelled()) ==
          plain.labels.targets(plain.labels.labelled()));
}

#ifdef HGNN_WITH_SQLITE
inline void make_database(const std::filesystem::path& file, const char* sql) {
    sqlite3* database = nullptr;
    sqlite3_open(file.c_str(), &database);
    const int status = sqlite3_exec(database, sql, nullptr, nullptr, nullptr);
    sqlite3_close(database);
    REQUIRE(status == SQLITE_OK);
}
#endif

}  // namespace testing
