// The task of predicting edges, as a run remembers it.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/graph/link_split.hpp"
#include "hgnn/models/link_models.hpp"
#include "hgnn/run/detail/vertex_files.hpp"
#include "hgnn/run/recommendation.hpp"
#include "hgnn/run/task.hpp"
#include "hgnn/train/link_scores.hpp"

namespace hgnn {

/// A data set that has `links`. Its type tells plan_run and the others which task it is for.
template <Real Scalar>
struct LinkDataset : Dataset<Scalar> {
    explicit LinkDataset(Dataset<Scalar> data) : Dataset<Scalar>(std::move(data)) {
        detail::require(this->links.has_value(),
                        R"(the data asks for no links; give the manifest "links": {"edge": NAME})");
    }
};

struct LinkOptions;

namespace detail {
template <Real Scalar>
class LinkTraining;
template <Real Scalar>
class LinkServing;
}  // namespace detail

/// The Task of a LinkRun. Its models are SavedLinkModels.
template <Real Scalar>
struct Linking {
    using Shape = LinkShape;
    using Scores = LinkScores;
    using Data = LinkDataset<Scalar>;
    using Options = LinkOptions;
    using Training = detail::LinkTraining<Scalar>;
    using Serving = detail::LinkServing<Scalar>;
    using Answer = Recommendation;

    static constexpr std::string_view name = "links";

    FeatureEncoding encoding{};  ///< load_data_for reads later data by it
    /// How the test was held out, so that evaluate_run takes no edge that training has seen.
    HeldOutBy test_by = HeldOutBy::chance;
    LinkSplitOptions split{};
    Time test_from = 0;  ///< if it was by time

    void save(const SavedLinkModel auto& model, RunContent& content) const {
        const LinkShape& shape = model.shape();
        const Schema& schema = shape.schema();
        detail::Json vertex_types = detail::Json::array();
        for (const std::string& type : schema.vertex_types()) {
            vertex_types.push_back(
                {{"name", type}, {"width", shape.feature_widths[vertex_types.size()]}});
            if (const auto columns = encoding.find(type); columns != encoding.end()) {
                vertex_types.back()["columns"] = encode_fields(columns->second);
            }
        }
        std::vector<std::string> steps;
        steps.reserve(shape.steps.size());
        for (const Step step : shape.steps) {
            steps.push_back(schema.name(step));
        }
        content.document["model"]["relations"] = shape.paths.names();
        content.document.update({{"schema",
                                  {{"vertex_types", vertex_types},
                                   {"edge_types", detail::encode_edge_types(schema, encoding)}}},
                                 {"asked", steps},
                                 {"test_by", encode_fields(test_by)},
                                 {"split", encode_fields(split)},
                                 {"test_from", test_from}});
        if (!shape.ids.empty()) {
            detail::TensorWriter writer;
            for (std::size_t type = 0; type < shape.ids.size(); ++type) {
                writer.add_text(detail::concat("ids.", type), detail::encode_ids(shape.ids[type]));
            }
            content.files[detail::seen_file] = writer.bytes();
        }
    }

    static std::pair<Linking, Shape> load(RunContent& content) {
        const detail::Json& json = content.document;
        Linking task{{},
                     decode_fields<HeldOutBy>(json.at("test_by")),
                     decode_fields<LinkSplitOptions>(json.at("split")),
                     json.at("test_from").get<Time>()};
        const Schema schema = detail::decode_schema(json.at("schema"));
        Shape shape{
            named_paths(schema, json.at("model").at("relations").get<std::vector<std::string>>())};
        for (const std::string& step : json.at("asked").get<std::vector<std::string>>()) {
            shape.steps.push_back(named_paths(schema, {step})[0][0]);
        }
        detail::require(!shape.steps.empty(), "the run predicts no edge type");
        for (const detail::Json& type : json.at("schema").at("vertex_types")) {
            shape.feature_widths.push_back(type.at("width").get<Index>());
            if (type.contains("columns")) {
                task.encoding[type.at("name").get<std::string>()] =
                    decode_fields<std::vector<ColumnEncoding>>(type.at("columns"));
            }
        }
        detail::decode_edge_columns(json.at("schema"), task.encoding);
        if (content.files.contains(detail::seen_file)) {
            const detail::TensorFile file = detail::take_tensors(content, detail::seen_file);
            for (Index type = 0; type < schema.vertex_type_count(); ++type) {
                shape.ids.push_back(detail::decode_ids(file, detail::concat("ids.", type)));
            }
        }
        return {std::move(task), std::move(shape)};
    }
};

/// A trained link model, with all that recommending needs. save_run saves it.
template <Real Scalar, class Models = AnyLinkModel<Scalar>>
using LinkRun = TaskRun<Linking<Scalar>, Models>;

/// Loads the run of a built-in link model.
template <Real Scalar = float>
LinkRun<Scalar> load_link_run(const std::filesystem::path& folder) {
    return load_run<Linking<Scalar>, AnyLinkModel<Scalar>>(folder);
}

#ifdef HGNN_COMPILED
extern template LinkRun<float> load_link_run<float>(const std::filesystem::path&);
#endif

}  // namespace hgnn
