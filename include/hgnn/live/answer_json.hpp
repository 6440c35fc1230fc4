// Answers as the command prints them with --json.
#pragma once

#include <nlohmann/json.hpp>
#include <span>

#include "hgnn/service/service.hpp"

namespace hgnn {

nlohmann::ordered_json answer_json(const RunSummary& run,
                                   std::span<const Prediction<float>> predictions);
nlohmann::ordered_json answer_json(std::span<const Recommendation> recommendations);

/// With its `top` reasons, and so many neighbours for each relation.
nlohmann::ordered_json answer_json(const RunSummary& run, const Explanation& explanation,
                                   Index top);

/// For what Service::explain_all gives.
nlohmann::ordered_json answer_json(const RunSummary& run, std::span<const Explanation> explanations,
                                   Index top);

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/live/answer_json-inl.hpp"
#endif
