// The models of whole graphs that runs and the command know by name. A new one needs its header,
// and its place in this list.
#pragma once

#include <variant>

#include "hgnn/models/gin.hpp"
#include "hgnn/models/k_gnn.hpp"

namespace hgnn {

/// Later versions may add models, so visit it with a generic lambda.
template <Real Scalar>
using AnyGraphModel = std::variant<Gin<Scalar>, KGnn<Scalar>>;

}  // namespace hgnn
