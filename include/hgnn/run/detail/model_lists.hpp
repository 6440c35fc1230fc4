// Treats one model and a variant of several alike.
#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "hgnn/formats/json_fields.hpp"
#include "hgnn/formats/parameter_file.hpp"
#include "hgnn/models/model.hpp"
#include "hgnn/run/run_content.hpp"

namespace hgnn::detail {

template <class Models>
struct ModelList : ModelList<std::variant<Models>> {};

template <class... Ms>
struct ModelList<std::variant<Ms...>> {
    using Options = std::variant<typename Ms::Options...>;

    template <class M>
    static constexpr bool has = (std::same_as<M, Ms> || ...);
    template <class Shape>
    static constexpr bool made_for = (SavedModel<Ms, Shape> && ...);

    /// Calls visit(std::type_identity<M>()) for each model, in order.
    static void for_each(const auto& visit) { (visit(std::type_identity<Ms>()), ...); }

    static std::vector<std::string> names() { return {std::string(Ms::name)...}; }
};

template <class T>
inline constexpr bool is_variant = false;
template <class... Ms>
inline constexpr bool is_variant<std::variant<Ms...>> = true;

template <class Models>
decltype(auto) visit_model(Models& models, const auto& visit) {
    if constexpr (is_variant<std::remove_const_t<Models>>) {
        return std::visit(visit, models);
    } else {
        return visit(models);
    }
}

/// Starts a run's content with its task's name, and with its model but for the weights.
template <Model M>
RunContent describe_model(std::string_view task, const M& model) {
    return {{{"task", task},
             {"model", {{"type", M::name}, {"options", encode_fields(model.options())}}}}};
}

/// The one of `Models` that the content names, made for the shape, if any, and with its weights.
template <class Models>
Models restore_model(RunContent& content, const auto&... shape) {
    const Json& saved = content.document.at("model");
    const auto name = saved.at("type").get<std::string>();
    std::optional<Models> restored;
    ModelList<Models>::for_each([&]<class M>(std::type_identity<M>) {
        if (name == M::name) {
            M model(shape..., decode_fields<typename M::Options>(saved.at("options")));
            decode_parameters(take_tensors(content, weights_file), model);
            restored.emplace(std::move(model));
        }
    });
    require(restored.has_value(), "the run's model is ", excerpt(name),
            ", and the models here are ", join(ModelList<Models>::names()),
            "; a model of your own is loaded with load_run<YourModel>");
    return *std::move(restored);
}

}  // namespace hgnn::detail
