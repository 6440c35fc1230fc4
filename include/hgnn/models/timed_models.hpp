// The models of timed examples that runs and the command know by name. A new one needs its header,
// and its place in this list.
#pragma once

#include <variant>

#include "hgnn/models/gtn.hpp"
#include "hgnn/models/hgt.hpp"
#include "hgnn/models/rgcn.hpp"
#include "hgnn/models/simple_hgn.hpp"
#include "hgnn/models/timed_layers.hpp"
#include "hgnn/models/timed_path_model.hpp"
#include "hgnn/models/timed_regather.hpp"

namespace hgnn {

/// Later versions may add models, so visit it with a generic lambda.
template <Real Scalar>
using AnyTimedModel =
    std::variant<TimedPathModel<Scalar>, TimedRegather<Scalar>, Timed<Rgcn<Scalar>>,
                 Timed<Hgt<Scalar>>, Timed<SimpleHgn<Scalar>>, Timed<Gtn<Scalar>>>;

}  // namespace hgnn
