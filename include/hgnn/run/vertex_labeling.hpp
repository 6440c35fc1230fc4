// The task of labelling the vertices of one type, as a run remembers it.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/graph/dataset.hpp"
#include "hgnn/graph/edge_summary.hpp"
#include "hgnn/run/detail/vertex_files.hpp"
#include "hgnn/run/task.hpp"
#include "hgnn/train/objective.hpp"

namespace hgnn {

struct RunOptions;
template <Real Scalar>
struct Prediction;

namespace detail {
template <Real Scalar>
class VertexTraining;
template <Real Scalar>
class VertexServing;
}  // namespace detail

/// JUST vectors by id. Each member has one element per vertex type, or none if no type uses them.
template <Real Scalar>
struct StoredEmbedding {
    std::vector<IdTable> ids{};
    std::vector<Matrix<Scalar>> vectors{};
    /// Whether they are the type's features. The other types keep theirs for new neighbours.
    std::vector<bool> used{};
};

/// The Task of a Run. Its models are SavedVertexModels.
template <Real Scalar>
struct VertexLabeling {
    using Shape = VertexShape;
    using Scores = hgnn::Scores;
    using Data = Dataset<Scalar>;
    using Options = RunOptions;
    using Training = detail::VertexTraining<Scalar>;
    using Serving = detail::VertexServing<Scalar>;
    using Answer = Prediction<Scalar>;

    static constexpr std::string_view name = "vertices";

    std::string target_type{};
    std::vector<std::string> class_names{};
    bool multi_label = false;
    FeatureEncoding encoding{};  ///< pass it to load_dataset when loading data to predict on
    CellFormats cell_formats{};  ///< how the training tables spelled the cells of those columns
    StoredEmbedding<Scalar> embedding{};
    KnownLabels known_labels{};  ///< the training labels, for a model that propagates them
    /// What the outputs mean. After your own `fit`, set it to task.objective(); numbers need it.
    Objective objective{};
    EdgeWidths edge_widths{};  ///< of the edge features that are summarised at their ends
    IdTable seen{};  ///< the training and validation vertices, which evaluation leaves out

    /// `objective`, once it is clear that it fits the labels.
    [[nodiscard]] Objective checked_objective() const {
        detail::require(
            objective.numbers.has_value() == class_names.empty(),
            "the run does not know what its outputs mean; set run.objective to task.objective()");
        Objective own = objective;
        own.multi_label = multi_label;
        return own;
    }

    /// Whether a type's features are JUST vectors.
    [[nodiscard]] bool embeds(Index type) const {
        return !embedding.used.empty() && embedding.used.at(type);
    }

    /// Whether the model reads `known_labels`. Throws if it does and they were never set.
    template <SavedVertexModel M>
    [[nodiscard]] bool gives_labels_to(const M& model) const {
        const bool reads = detail::reads_labels(model);
        detail::require(
            !reads || known_labels.outputs() == model.classes(),
            "the model reads the training labels; set run.known_labels to task.known_labels()");
        return reads;
    }

    template <SavedVertexModel M>
    void save(const M& model, RunContent& content) const {
        if constexpr (hooks::KeepsPaths<M>) {
            content.document["model"]["relations"] = model.paths().names();
        }
        save_types(model.schema(), model.feature_widths(), content);
        content.document["objective"] = encode_fields(checked_objective());
        if (!edge_widths.empty()) {
            content.document["edge_widths"] = edge_widths;
        }
        if (seen.size() > 0) {
            detail::TensorWriter writer;
            writer.add_text("ids", detail::encode_ids(seen));
            content.files[detail::seen_file] = writer.bytes();
        }
        if (gives_labels_to(model)) {
            content.files[detail::labels_file] = detail::encode_labels(known_labels);
        }
    }

    static std::pair<VertexLabeling, Shape> load(RunContent& content) {
        const detail::Json& json = content.document;
        VertexLabeling task{json.at("target_type").get<std::string>(),
                            json.at("class_names").get<std::vector<std::string>>(),
                            json.at("multi_label").get<bool>()};
        const Schema schema = detail::decode_schema(json.at("schema"));
        Shape shape{
            named_paths(schema, json.at("model").value("relations", std::vector<std::string>())),
            {},
            task.target_type,
            std::max<Index>(std::ssize(task.class_names), 1)};
        std::vector<bool> embedded;
        for (const detail::Json& type : json.at("schema").at("vertex_types")) {
            const auto type_name = type.at("name").get<std::string>();
            shape.feature_widths.push_back(type.at("width").get<Index>());
            embedded.push_back(type.at("embedded").get<bool>());
            task.encoding[type_name] =
                decode_fields<std::vector<ColumnEncoding>>(type.at("columns"));
            if (type.contains("cells")) {
                task.cell_formats[type_name] = decode_fields<CellFormat>(type.at("cells"));
            }
        }
        if (std::ranges::find(embedded, true) != embedded.end()) {
            task.embedding.used = embedded;
            task.load_embedding(schema, detail::take_tensors(content, detail::embedding_file));
        }
        if (content.files.contains(detail::labels_file)) {
            task.known_labels = detail::decode_labels(
                detail::take_tensors(content, detail::labels_file), std::ssize(task.class_names),
                task.encoding[task.target_type]);
        }
        task.load_optional(content);
        return {std::move(task), std::move(shape)};
    }

private:
    /// What a run of format version 1 lacks.
    void load_optional(RunContent& content) {
        const detail::Json& json = content.document;
        objective =
            json.contains("objective")
                ? decode_fields<Objective>(json.at("objective"))
                : Objective{multi_label,
                            detail::recovered_shares(
                                known_labels,
                                decode_fields<Scores>(json.at("metrics").at("validation")))};
        const detail::Json widths = json.value("edge_widths", detail::Json::object());
        for (const auto& type : widths.items()) {
            edge_widths[type.key()] = type.value().get<Index>();
        }
        detail::decode_edge_columns(json.at("schema"), encoding);
        if (content.files.contains(detail::seen_file)) {
            seen = detail::decode_ids(detail::take_tensors(content, detail::seen_file), "ids");
        }
    }

    void save_types(const Schema& schema, const std::vector<Index>& widths,
                    RunContent& content) const {
        const auto& names = schema.vertex_types();
        detail::Json types = detail::Json::array();
        for (Index type = 0; type < std::ssize(names); ++type) {
            const auto columns = encoding.find(names[type]);
            types.push_back({{"name", names[type]},
                             {"width", widths.at(type)},
                             {"embedded", embeds(type)},
                             {"columns", columns != encoding.end() ? encode_fields(columns->second)
                                                                   : detail::Json::array()}});
            if (const auto format = cell_formats.find(names[type]); format != cell_formats.end()) {
                types.back()["cells"] = encode_fields(format->second);
            }
        }
        content.document["schema"] = {{"vertex_types", types},
                                      {"edge_types", detail::encode_edge_types(schema, encoding)}};
        content.document["target_type"] = target_type;
        content.document["class_names"] = class_names;
        content.document["multi_label"] = multi_label;
        if (!embedding.used.empty()) {
            content.files[detail::embedding_file] = encode_embedding(names);
        }
    }

    /// Per type, "vectors.TYPE" and "ids.TYPE", a JSON list as bytes.
    [[nodiscard]] std::string encode_embedding(const std::vector<std::string>& types) const {
        detail::TensorWriter writer;
        for (std::size_t type = 0; type < types.size(); ++type) {
            writer.add("vectors." + types[type], embedding.vectors.at(type));
        }
        for (std::size_t type = 0; type < types.size(); ++type) {
            writer.add_text("ids." + types[type], detail::encode_ids(embedding.ids.at(type)));
        }
        return writer.bytes();
    }

    void load_embedding(const Schema& schema, const detail::TensorFile& file) {
        for (const std::string& type : schema.vertex_types()) {
            const IdTable& ids =
                embedding.ids.emplace_back(detail::decode_ids(file, "ids." + type));
            embedding.vectors.push_back(file.matrix<Scalar>("vectors." + type));
            detail::require_shape(embedding.vectors.back(), ids.size(), embedding.vectors[0].cols(),
                                  "an embedding");
        }
    }
};

}  // namespace hgnn
