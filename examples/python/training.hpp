// What starts from data alone: training, features, embeddings and hashes.
#pragma once

#include <concepts>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "hgnn/data/embedding_cache.hpp"
#include "hgnn/formats/graph6.hpp"
#include "hgnn/run/checkpoint.hpp"
#include "hgnn/run/plan_embedding.hpp"
#include "hgnn/run/score_summary.hpp"
#include "hgnn/tasks/any_data.hpp"
#include "hgnn/train/doubts.hpp"
#include "hgnn/wl/graph_hash.hpp"
#include "python/call.hpp"
#include "python/results.hpp"
#include "python/source.hpp"

namespace python {

using Json = nlohmann::ordered_json;

/// Loaded data, of any task. Settings and scores cross to Python as JSON text.
class Data {
public:
    /// `folder` is where it will be trained, if that is known.
    Data(const nb::handle source, const Call& call, const std::filesystem::path& folder)
        : any_(load(Source(source), call, folder)) {}

    explicit Data(const nb::bytes& graph6)
        : any_(hgnn::GraphDataset{hgnn::parse_graph6({graph6.c_str(), graph6.size()})}) {}

    [[nodiscard]] std::vector<std::string> notes() const { return hgnn::notes_of(any_); }

    /// Returns the "metrics", the "notes", the "doubts" and the "decisions".
    [[nodiscard]] std::string train(const std::string& settings, bool cache,
                                    const std::filesystem::path& folder, const std::string& title,
                                    const Call& call) const {
        return released(call, "preparing", [&](const hgnn::ProgressCallback& progress) {
            const hgnn::RunRequest request{Json::parse(settings), folder, cache_folder(cache),
                                           title, progress};
            return outcome(any_, request).dump(-1, ' ', false, Json::error_handler_t::replace);
        });
    }

    /// The columns about the examples, the names of the features, and their matrix.
    [[nodiscard]] nb::tuple features(const std::string& settings, bool cache,
                                     const Call& call) const {
        auto table = released(call, "preparing", [&](const hgnn::ProgressCallback& progress) {
            const hgnn::RunRequest request{.settings = Json::parse(settings),
                                           .cache_folder = cache_folder(cache),
                                           .progress = progress};
            return hgnn::features_of_any(any_, request);
        });
        const hgnn::Dataset<float>& data = one_graph();
        const hgnn::Labels& labels = data.timeline ? data.timeline->labels : data.labels;
        nb::dict rows;
        rows["type"] = labels.type();
        rows["numeric"] = labels.numeric();
        rows["id"] = table.ids;
        rows["time"] = table.times;
        rows["part"] = table.parts;
        rows["label"] = table.labels;
        return nb::make_tuple(rows, table.names, to_array(std::move(table.matrix)));
    }

    /// For each vertex type: its name, its ids and their vectors.
    [[nodiscard]] nb::list embed(const std::string& settings, bool cache, const Call& call) const {
        const hgnn::HeteroGraph& graph = one_graph().graph;
        const auto vectors =
            released(call, "preparing", [&](const hgnn::ProgressCallback& progress) {
                hgnn::JustOptions options = hgnn::plan_embedding(Json::parse(settings));
                options.progress = progress;
                return hgnn::cached_just_embedding(graph, options, cache_folder(cache));
            });
        nb::list types;
        for (hgnn::Index type = 0; type < vectors.types(); ++type) {
            nb::list ids;
            for (hgnn::Index vertex = 0; vertex < graph.vertex_count(type); ++vertex) {
                ids.append(std::string(graph.ids(type)[vertex]));
            }
            types.append(
                nb::make_tuple(graph.schema().vertex_types()[type], ids, to_array(vectors[type])));
        }
        return types;
    }

    /// The number and the hash of each graph.
    [[nodiscard]] nb::list hashes(std::optional<hgnn::Index> rounds, const Call& call) const {
        const auto* many = std::get_if<hgnn::GraphDataset>(&any_);
        const auto all = released(call, "refining", [&](const hgnn::ProgressCallback&) {
            return many != nullptr
                       ? hgnn::graph_hashes(many->graphs, rounds)
                       : hgnn::graph_hashes(hgnn::make_graph_set(one_graph().graph), rounds);
        });
        nb::list rows;
        for (hgnn::Vertex graph = 0; graph < std::ssize(all); ++graph) {
            rows.append(nb::make_tuple(many != nullptr ? many->number(graph) : 1, all[graph]));
        }
        return rows;
    }

private:
    static hgnn::AnyData<float> load(const Source& source, const Call& call,
                                     const std::filesystem::path& folder) {
        return released(call, "loading", [&](const hgnn::ProgressCallback&) {
            hgnn::LoadOptions options = source.options();
            options.earlier_rules = hgnn::Checkpoint::needs_earlier_rules(folder);
            return hgnn::load_any_data(source.name, options, source.tu);
        });
    }

    static std::filesystem::path cache_folder(bool cache) {
        return cache ? examples::cache_folder() / "embeddings" : "";
    }

    static Json outcome(const hgnn::AnyData<>& data, const hgnn::RunRequest& request) {
        Json result = {
            {"notes", Json::array()}, {"doubts", Json::array()}, {"decisions", Json::array()}};
        const auto on_plan = [&](const hgnn::PlanNotes& plan) {
            result["notes"] = plan.notes;
            if (!plan.reason.empty()) {
                result["decisions"].push_back("chose `model` " + plan.model + ": " + plan.reason);
            }
        };
        const auto trials = hgnn::train_any(data, request, on_plan);
        for (const std::string& decision : trials.front().decisions) {
            result["decisions"].push_back(decision);
        }
        for (const auto& trial : trials) {
            const std::string prefix = trials.size() > 1 ? trial.varied.dump() + ": " : "";
            for (const std::string& doubt : trial.held_out().doubts) {
                result["doubts"].push_back(prefix + doubt);
            }
        }
        result["metrics"] =
            trials.size() > 1 ? hgnn::score_summary(trials) : hgnn::score_summary(trials.front());
        return result;
    }

    [[nodiscard]] const hgnn::Dataset<float>& one_graph() const { return hgnn::one_graph(any_); }

    hgnn::AnyData<float> any_;
};

}  // namespace python
