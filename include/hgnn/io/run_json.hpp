// The content of run.json. Its keys are a file format: docs/runs.md describes them.
#pragma once

#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "hgnn/io/json.hpp"
#include "hgnn/io/run.hpp"

namespace hgnn::detail {

/// The saved names of an enumeration's values, in their order.
inline std::vector<std::string> names_of(Scope /*any*/) { return {"all", "target", "batch"}; }
inline std::vector<std::string> names_of(RowChoice /*any*/) { return {"sample", "most_paths"}; }
inline std::vector<std::string> names_of(HanVariant /*any*/) {
    return {"gat_per_path", "projection_per_type"};
}

inline const char* model_name(const RegatherOptions& /*any*/) { return "regather"; }
inline const char* model_name(const GatOptions& /*any*/) { return "gat"; }
inline const char* model_name(const HanOptions& /*any*/) { return "han"; }
inline const char* model_name(const LogisticOptions& /*any*/) { return "logistic"; }
inline const char* model_name(const PathOptions& /*any*/) { return "paths"; }

/// fields(record, field) calls field(key, member) for each member that is saved. One list serves
/// writing and reading, so the two cannot drift apart.
template <class T, class Record>
concept Either = std::same_as<std::remove_const_t<T>, Record>;

void attention_fields(auto& x, const auto& field) {
    field("classes", x.classes);
    field("hidden", x.hidden);
    field("heads", x.heads);
    field("projection", x.projection);
    field("dropout", x.dropout);
    field("attention_dropout", x.attention_dropout);
    field("seed", x.seed);
}

void fields(Either<RegatherOptions> auto& x, const auto& field) {
    attention_fields(x, field);
    field("semantic_width", x.semantic_width);
    field("scope", x.scope);
}

void fields(Either<HanOptions> auto& x, const auto& field) {
    attention_fields(x, field);
    field("semantic_width", x.semantic_width);
    field("scope", x.scope);
    field("variant", x.variant);
}

void fields(Either<GatOptions> auto& x, const auto& field) {
    attention_fields(x, field);
    field("layers", x.layers);
}

void fields(Either<LogisticOptions> auto& x, const auto& field) {
    field("classes", x.classes);
    field("type", x.type);
    field("seed", x.seed);
}

void fields(Either<PathOptions> auto& x, const auto& field) {
    field("classes", x.classes);
    field("hidden", x.hidden);
    field("semantic_width", x.semantic_width);
    field("dropout", x.dropout);
    field("hidden_dropout", x.hidden_dropout);
    field("threshold", x.threshold);
    field("labels", x.labels);
    field("folds", x.folds);
    field("max_width", x.max_width);
    field("seed", x.seed);
}

void fields(Either<RowLimit> auto& x, const auto& field) {
    field("entries", x.entries);
    field("choice", x.choice);
    field("seed", x.seed);
}

void fields(Either<ColumnEncoding> auto& x, const auto& field) {
    field("name", x.name);
    field("categorical", x.categorical);
    if (x.categorical) {
        field("categories", x.categories);
        field("delimiter", x.delimiter);
    } else {
        field("log", x.log);
        field("mean", x.mean);
        field("deviation", x.deviation);
        field("marks_missing", x.marks_missing);
    }
}

void fields(Either<EpochRecord> auto& x, const auto& field) {
    field("train_loss", x.train_loss);
    field("validation_loss", x.validation_loss);
}

void fields(Either<ClassScores> auto& x, const auto& field) {
    field("support", x.support);
    field("predicted", x.predicted);
    field("correct", x.correct);
    field("precision", x.precision);
    field("recall", x.recall);
    field("f1", x.f1);
}

void fields(Either<Scores> auto& x, const auto& field) {
    field("vertices", x.vertices);
    field("macro_f1", x.macro_f1);
    field("micro_f1", x.micro_f1);
    field("classes", x.classes);
}

void fields(Either<FitResult> auto& x, const auto& field) {
    field("best_epoch", x.best_epoch);
    field("test", x.test);
    field("validation", x.validation);
    field("history", x.history);
}

template <class T>
concept HasFields = requires(T& record) { fields(record, [](const char*, auto&) {}); };

template <class T>
concept List = std::same_as<T, std::vector<typename T::value_type>>;

template <class T>
Json encode(const T& value) {
    if constexpr (std::is_enum_v<T>) {
        return names_of(value).at(static_cast<std::size_t>(value));
    } else if constexpr (std::same_as<T, std::optional<double>>) {
        return value ? Json(*value) : Json();
    } else if constexpr (List<T>) {
        Json list = Json::array();
        for (const auto& element : value) {
            list.push_back(encode(element));
        }
        return list;
    } else if constexpr (HasFields<T>) {
        Json object;
        fields(value, [&](const char* key, const auto& member) { object[key] = encode(member); });
        return object;
    } else {
        return value;
    }
}

template <class T>
T decode(const Json& json) {
    if constexpr (std::is_enum_v<T>) {
        const auto names = names_of(T{});
        const auto number = std::ranges::find(names, json.get<std::string>()) - names.begin();
        require(number < std::ssize(names), json, " is not one of ", join(names));
        return static_cast<T>(number);
    } else if constexpr (std::same_as<T, std::optional<double>>) {
        return json.is_null() ? T() : T(json.get<double>());
    } else if constexpr (List<T>) {
        T list;
        for (const Json& element : json) {
            list.push_back(decode<typename T::value_type>(element));
        }
        return list;
    } else if constexpr (HasFields<T>) {
        T record;
        fields(record, [&]<class Member>(const char* key, Member& member) {
            member = decode<Member>(json.at(key));
        });
        return record;
    } else {
        return json.get<T>();
    }
}

template <VertexModel M>
Json encode_model(const M& model) {
    Json json = {{"type", model_name(model.options())}, {"options", encode(model.options())}};
    if constexpr (requires { model.options().neighbors; }) {
        if (model.options().neighbors.entries > 0) {
            json["options"]["neighbors"] = encode(model.options().neighbors);
        }
    }
    if constexpr (requires { model.paths(); }) {
        json["relations"] = model.paths().names();
    }
    return json;
}

template <Real Scalar>
AnyModel<Scalar> decode_model(const Json& json, const Schema& schema,
                              const std::vector<Index>& widths) {
    const auto paths = [&] {
        return named_paths(schema, json.at("relations").get<std::vector<std::string>>());
    };
    const Json& type = json.at("type");
    const Json& options = json.at("options");
    if (type == model_name(RegatherOptions())) {
        auto regather = decode<RegatherOptions>(options);
        if (options.contains("neighbors")) {
            regather.neighbors = decode<RowLimit>(options.at("neighbors"));
        }
        return Regather<Scalar>(paths(), widths, regather);
    }
    if (type == model_name(PathOptions())) {
        return PathModel<Scalar>(paths(), widths, decode<PathOptions>(options));
    }
    if (type == model_name(GatOptions())) {
        return Gat<Scalar>(schema, widths, decode<GatOptions>(options));
    }
    if (type == model_name(HanOptions())) {
        return Han<Scalar>(paths(), widths, decode<HanOptions>(options));
    }
    require(type == model_name(LogisticOptions()), "this version of hgnn does not know the model ",
            type);
    return Logistic<Scalar>(schema, widths, decode<LogisticOptions>(options));
}

template <Real Scalar>
Json encode_run(const Run<Scalar>& run) {
    const auto& names = run.schema().vertex_types();
    Json vertex_types = Json::array();
    for (std::size_t type = 0; type < names.size(); ++type) {
        const auto columns = run.encoding.find(names[type]);
        vertex_types.push_back(
            {{"name", names[type]},
             {"width", run.feature_widths()[type]},
             {"embedded", !run.embedding.used.empty() && run.embedding.used.at(type)},
             {"columns", columns != run.encoding.end() ? encode(columns->second) : Json::array()}});
    }
    Json edge_types = Json::array();
    for (const EdgeType& type : run.schema().edge_types()) {
        edge_types.push_back({{"name", type.name},
                              {"from", names[type.from]},
                              {"to", names[type.to]},
                              {"symmetric", type.symmetric}});
    }
    return {{"model", std::visit([](const auto& model) { return encode_model(model); }, run.model)},
            {"schema", {{"vertex_types", vertex_types}, {"edge_types", edge_types}}},
            {"target_type", run.target_type},
            {"class_names", run.class_names},
            {"multi_label", run.multi_label},
            {"settings", run.settings},
            {"metrics", encode(run.result)}};
}

/// The model's weights are still its initial ones, and the embedding has only its `used`.
template <Real Scalar>
Run<Scalar> decode_run(const Json& json) {
    Schema schema;
    std::vector<Index> widths;
    std::vector<bool> embedded;
    FeatureEncoding encoding;
    for (const Json& type : json.at("schema").at("vertex_types")) {
        const auto name = type.at("name").get<std::string>();
        schema.add_vertex_type(name);
        widths.push_back(type.at("width").get<Index>());
        embedded.push_back(type.at("embedded").get<bool>());
        encoding[name] = decode<std::vector<ColumnEncoding>>(type.at("columns"));
    }
    for (const Json& type : json.at("schema").at("edge_types")) {
        schema.add_edge_type({type.at("name").get<std::string>(),
                              schema.vertex_type(type.at("from").get<std::string>()),
                              schema.vertex_type(type.at("to").get<std::string>()),
                              type.at("symmetric").get<bool>()});
    }
    Run<Scalar> run(decode_model<Scalar>(json.at("model"), schema, widths),
                    json.at("target_type").get<std::string>(),
                    json.at("class_names").get<std::vector<std::string>>(),
                    json.at("multi_label").get<bool>());
    run.encoding = std::move(encoding);
    if (std::ranges::find(embedded, true) != embedded.end()) {
        run.embedding.used = embedded;
    }
    run.result = decode<FitResult>(json.at("metrics"));
    run.settings = json.at("settings");
    return run;
}

}  // namespace hgnn::detail
