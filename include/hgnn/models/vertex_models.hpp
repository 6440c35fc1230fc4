// The vertex models that runs and the command know by name. A new one needs its header, and its
// place in this list.
#pragma once

#include <variant>

#include "hgnn/models/gat.hpp"
#include "hgnn/models/gtn.hpp"
#include "hgnn/models/han.hpp"
#include "hgnn/models/hetgnn.hpp"
#include "hgnn/models/hgt.hpp"
#include "hgnn/models/logistic.hpp"
#include "hgnn/models/path_model.hpp"
#include "hgnn/models/regather.hpp"
#include "hgnn/models/rgcn.hpp"
#include "hgnn/models/simple_hgn.hpp"

namespace hgnn {

/// Later versions may add models, so visit it with a generic lambda.
template <Real Scalar>
using AnyModel =
    std::variant<Regather<Scalar>, Gat<Scalar>, Han<Scalar>, Logistic<Scalar>, PathModel<Scalar>,
                 Rgcn<Scalar>, Hgt<Scalar>, SimpleHgn<Scalar>, Gtn<Scalar>, HetGnn<Scalar>>;

}  // namespace hgnn
