// The definitions of answer_json.hpp.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "hgnn/core/types.hpp"
#include "hgnn/formats/json.hpp"
#include "hgnn/live/answer_json.hpp"

namespace hgnn {
namespace detail {

inline Json json_of(const Prediction<float>& prediction) {
    Json object = Json::object();
    object["id"] = prediction.id;
    if (!prediction.time.empty()) {
        object["time"] = prediction.time;
    }
    if (prediction.value) {
        object["value"] = *prediction.value;
    } else {
        object["labels"] = prediction.labels;
        object["probabilities"] = prediction.probabilities;
    }
    if (prediction.p10 && prediction.p50 && prediction.p90) {
        object["p10"] = *prediction.p10;
        object["p50"] = *prediction.p50;
        object["p90"] = *prediction.p90;
    }
    object["evidence"] = prediction.evidence;
    return object;
}

inline Json json_of(std::span<const Reason> reasons, Index top) {
    const auto or_null = [](const std::optional<double>& value) {
        return value ? Json(*value) : Json();
    };
    Json list = Json::array();
    for (const Reason& reason : reasons.first(std::min<Index>(top, std::ssize(reasons)))) {
        list.push_back({{"path", reason.path},
                        {"column", reason.column},
                        {"category", reason.category},
                        {"statistic", reason.statistic},
                        {"value", or_null(reason.value)},
                        {"usual", or_null(reason.usual)},
                        {"effect", reason.effect},
                        {"text", reason.text}});
    }
    return list;
}

inline Json json_of(std::span<const ExplainedRelation> explained, Index top) {
    Json relations = Json::array();
    Json neighbors = Json::array();
    for (const ExplainedRelation& relation : explained) {
        relations.push_back({{"name", relation.name},
                             {"beta", relation.weight},
                             {"neighbors", relation.neighbors.size()}});
        for (const auto& [type, id, alpha] :
             std::span(relation.neighbors)
                 .first(std::min<Index>(top, std::ssize(relation.neighbors)))) {
            neighbors.push_back(
                {{"relation", relation.name}, {"type", type}, {"id", id}, {"alpha", alpha}});
        }
    }
    return {{"relations", relations}, {"neighbors", neighbors}};
}

inline Json json_of(const LinkExplanation& explanation) {
    const Recommendation& link = explanation.link;
    const ScoredTarget& target = link.targets.at(0);
    Json paths = Json::array();
    for (const ExplainedPath& path : explanation.paths) {
        paths.push_back({{"weight", path.weight},
                         {"edges", path.edges},
                         {"types", path.types},
                         {"ids", path.ids}});
    }
    return {{"id", link.id},
            {"edge", link.edge},
            {"target", target.id},
            {"rank", target.rank},
            {"score", target.score},
            {"popular", link.popular},
            {"from_model", explanation.from_model},
            {"paths", paths}};
}

inline Json with_classes(const RunSummary& run, Json predictions) {
    Json object = Json::object();
    object["classes"] = run.classes;
    object["predictions"] = std::move(predictions);
    return object;
}

}  // namespace detail

HGNN_INLINE nlohmann::ordered_json answer_json(const RunSummary& run,
                                               std::span<const Prediction<float>> predictions) {
    detail::Json list = detail::Json::array();
    for (const Prediction<float>& prediction : predictions) {
        list.push_back(detail::json_of(prediction));
    }
    return detail::with_classes(run, std::move(list));
}

HGNN_INLINE nlohmann::ordered_json answer_json(std::span<const Recommendation> recommendations) {
    detail::Json list = detail::Json::array();
    for (const Recommendation& one : recommendations) {
        detail::Json targets = detail::Json::array();
        for (const ScoredTarget& target : one.targets) {
            targets.push_back(
                {{"rank", target.rank}, {"target", target.id}, {"score", target.score}});
        }
        list.push_back(
            {{"id", one.id}, {"edge", one.edge}, {"popular", one.popular}, {"targets", targets}});
    }
    return {{"recommendations", list}};
}

HGNN_INLINE nlohmann::ordered_json answer_json(const RunSummary& run,
                                               const Explanation& explanation, Index top) {
    if (!explanation.prediction) {
        return detail::json_of(explanation.link.value());
    }
    detail::Json whole = detail::json_of(*explanation.prediction);
    whole["classes"] = run.classes;
    if (explanation.link) {
        const ScoredTarget& target = explanation.link->link.targets.at(0);
        whole.update(
            detail::Json{{"target", target.id}, {"rank", target.rank}, {"score", target.score}});
    }
    whole["reasons"] = detail::json_of(explanation.reasons, top);
    if (explanation.relations) {
        whole.update(detail::json_of(*explanation.relations, top));
    }
    return whole;
}

HGNN_INLINE nlohmann::ordered_json answer_json(const RunSummary& run,
                                               std::span<const Explanation> explanations,
                                               Index top) {
    detail::Json list = detail::Json::array();
    for (const Explanation& one : explanations) {
        list.push_back(one.prediction ? detail::json_of(*one.prediction)
                                      : detail::json_of(one.link.value()));
        if (one.prediction) {
            list.back()["reasons"] = detail::json_of(one.reasons, top);
        }
    }
    return detail::with_classes(run, std::move(list));
}

}  // namespace hgnn
