// The definitions of linking.hpp.
#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/run/detail/stored_schema.hpp"
#include "hgnn/tasks/links/linking.hpp"

namespace hgnn {

HGNN_INLINE void LinkingTask::save(const Module& model, RunContent& content) const {
    const LinkShape& shape = model.shape();
    const Schema& schema = shape.schema();
    std::vector<std::string> steps;
    steps.reserve(shape.steps.size());
    for (const Step step : shape.steps) {
        steps.push_back(schema.name(step));
    }
    detail::encode_schema({shape.paths, shape.feature_widths, encoding, shape.edge_widths},
                          content.document);
    content.document.update({{"asked", steps},
                             {"test_by", encode_fields(test_by)},
                             {"split", encode_fields(split)},
                             {"test_from", test_from},
                             {"rules", {{"earlier", earlier_rules}}}});
    if (!shape.ids.empty()) {
        detail::TensorWriter writer;
        for (std::size_t type = 0; type < shape.ids.size(); ++type) {
            writer.add_text(detail::concat("ids.", type), detail::encode_ids(shape.ids[type]));
        }
        content.files[detail::seen_file] = writer.bytes();
    }
}

HGNN_INLINE std::pair<LinkingTask, LinkShape> LinkingTask::load(RunContent& content) {
    const detail::Json& json = content.document;
    const detail::StoredSchema stored = detail::decode_schema(json);
    const Schema& schema = stored.paths.schema();
    LinkingTask task{stored.encoding, decode_fields<HeldOutBy>(json.at("test_by")),
                     decode_fields<LinkSplitOptions>(json.at("split")),
                     json.at("test_from").get<Time>(), json.at("rules").at("earlier").get<bool>()};
    Shape shape{stored.paths, {}, stored.widths, {}, stored.edge_widths};
    for (const std::string& step : json.at("asked").get<std::vector<std::string>>()) {
        shape.steps.push_back(named_paths(schema, {step})[0][0]);
    }
    detail::require(!shape.steps.empty(), "the run predicts no edge type");

    if (content.files.contains(detail::seen_file)) {
        const detail::TensorFile file = detail::take_tensors(content, detail::seen_file);
        for (Index type = 0; type < schema.vertex_type_count(); ++type) {
            shape.ids.push_back(detail::decode_ids(file, detail::concat("ids.", type)));
        }
    }
    return {std::move(task), std::move(shape)};
}

HGNN_INLINE LinkRun<> decode_as(std::type_identity<LinkingTask> /*task*/, RunContent& content,
                                const Registry& models) {
    return detail::decode_built_in<LinkingTask>(content, models);
}

}  // namespace hgnn
