// The link models that runs and the command know by name. Every vertex model is one too.
#pragma once

#include <utility>
#include <variant>

#include "hgnn/models/complex.hpp"
#include "hgnn/models/decoded.hpp"
#include "hgnn/models/nbfnet.hpp"
#include "hgnn/models/vertex_models.hpp"
#include "hgnn/models/walks.hpp"

namespace hgnn {
namespace detail {

template <Real Scalar, class... VertexModels>
std::variant<Walks<Scalar>, NbfNet<Scalar>, Complex<Scalar>, Decoded<VertexModels>...>
link_models_with(const std::variant<VertexModels...>&);

}  // namespace detail

/// Later versions may add models, so visit it with a generic lambda.
template <Real Scalar>
using AnyLinkModel = decltype(detail::link_models_with<Scalar>(std::declval<AnyModel<Scalar>>()));

}  // namespace hgnn
