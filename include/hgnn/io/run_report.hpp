// Gathers what report.html shows about a run.
#pragma once

#include <filesystem>
#include <string>
#include <variant>
#include <vector>

#include "hgnn/io/report.hpp"
#include "hgnn/io/run_folder.hpp"

namespace hgnn {

struct ReportOptions {
    std::string title = "hgnn run";
    std::vector<std::string> notes{};  ///< such as a data set's
};

/// Writes one self-contained page about a run, given the task that it was trained on.
template <Real Scalar>
void write_report(const std::filesystem::path& file, const Run<Scalar>& run,
                  const VertexTask<Scalar>& task, const ReportOptions& options = {}) {
    const HeteroGraph& graph = task.graph();
    const bool tested = !task.split().test.empty();
    const std::vector<Vertex>& scored = tested ? task.split().test : task.split().validation;
    detail::ReportData data{.title = options.title,
                            .notes = options.notes,
                            .schema = run.schema(),
                            .target_type = run.target_type,
                            .class_names = run.class_names,
                            .multi_label = run.multi_label,
                            .result = run.result,
                            .scored_set = tested ? "test" : "validation",
                            .truth = task.labels().targets(scored)};
    for (Index type = 0; type < graph.schema().vertex_type_count(); ++type) {
        data.vertex_counts.push_back(graph.vertex_count(type));
    }
    for (const EdgeType& type : graph.schema().edge_types()) {
        data.edge_counts.push_back(graph.edge_count(type.name));
    }
    for (const Vertex vertex : scored) {
        data.ids.emplace_back(graph.ids(graph.schema().vertex_type(run.target_type))[vertex]);
    }
    detail::Json settings;
    std::visit(
        [&](const auto& model) {
            const auto output =
                infer(model, graph, task.prepared_for(model).features(), task.request(scored));
            data.predicted = predicted_classes<Scalar>(output.logits, run.multi_label,
                                                       detail::threshold_of(model));
            data.embeddings = output.embeddings.template cast<float>();
            if constexpr (requires { model.channel_weights(); }) {
                data.relation_weights = model.channel_weights();
            } else if constexpr (requires { model.relation_weights(); }) {
                for (Index r = 0; const double weight : model.relation_weights()) {
                    data.relation_weights.emplace_back(model.paths().name(r++), weight);
                }
            }
            const detail::Json described = detail::encode_model(model);
            settings["model"] = described.at("type");
            settings.update(described.at("options"));
        },
        run.model);
    settings.update(run.settings);
    const detail::Json flat = settings.flatten();
    for (const auto& item : flat.items()) {
        std::string name = item.key().substr(1);
        std::ranges::replace_if(name, [](char c) { return c == '_' || c == '/'; }, ' ');
        data.settings.emplace_back(name, item.value().is_string()
                                             ? item.value().template get<std::string>()
                                             : item.value().dump());
    }
    detail::write_bytes(file, detail::render_report(data));
}

}  // namespace hgnn
