// The models that runs know by name.
#pragma once

#include <concepts>
#include <memory>
#include <utility>
#include <vector>

#include "hgnn/core/types.hpp"

namespace hgnn {

struct ModelKind;

/// Planning chooses among its models, and loading finds a run's model in it. To add one of your
/// own:
///
///     const Registry models = built_in_models().with(vertex_kind<YourModel>());
class Registry {
public:
    [[nodiscard]] Registry with(std::shared_ptr<const ModelKind> kind) const {
        Registry more = *this;
        more.kinds_.push_back(std::move(kind));
        return more;
    }

    [[nodiscard]] Registry with(const Registry& others) const {
        Registry more = *this;
        more.kinds_.insert(more.kinds_.end(), others.kinds_.begin(), others.kinds_.end());
        return more;
    }

    /// Those of one task, in their order.
    template <class Kind>
    [[nodiscard]] std::vector<std::shared_ptr<const Kind>> all() const {
        std::vector<std::shared_ptr<const Kind>> found;
        for (const auto& kind : kinds_) {
            if (auto own = std::dynamic_pointer_cast<const Kind>(kind)) {
                found.push_back(std::move(own));
            }
        }
        return found;
    }

private:
    std::vector<std::shared_ptr<const ModelKind>> kinds_;
};

/// It is a template so that only a program that asks for them compiles them.
template <std::same_as<float> Scalar = float>
const Registry& built_in_models();

namespace detail {

/// Adds the link model that is made of a vertex model, and if `in_time` its forecast.
template <std::same_as<float> Scalar = float>
Registry with_wrappers(Registry models, const std::shared_ptr<const ModelKind>& vertices,
                       bool in_time);

}  // namespace detail

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/models/registry-inl.hpp"
#endif
