// The options of a JUST embedding, from settings that go by name.
#pragma once

#include <nlohmann/json.hpp>

#include "hgnn/embed/just.hpp"
#include "hgnn/run/detail/named_settings.hpp"

namespace hgnn {
namespace detail {

inline void take_just_settings(NamedSettings& given, JustOptions& just) {
    given.take("seed", just.seed);
    given.take("dimension", just.dimension);
    given.take("walks", just.walks);
    given.take("walk_length", just.length);
    given.take("window", just.window);
    given.take("alpha", just.alpha);
    given.take("walk_memory", just.memory);
    given.take("negatives", just.negatives);
    given.take("embedding_epochs", just.epochs);
    given.take("walk_paths", just.walk_paths);
}

}  // namespace detail

/// The settings have the names that plan_run takes for the embedding. Any other is refused.
inline JustOptions plan_embedding(const nlohmann::ordered_json& settings) {
    detail::NamedSettings given(settings);
    JustOptions options;
    detail::take_just_settings(given, options);
    if (const auto left = given.left(); !left.empty()) {
        detail::fail("`", left[0], "` does not apply to an embedding", given.hint_for(left[0]));
    }
    return options;
}

}  // namespace hgnn
