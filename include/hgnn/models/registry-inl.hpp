// The list of the built-in models.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <memory>
#include <string_view>

#include "hgnn/models/decoded.hpp"
#include "hgnn/models/registry.hpp"
#include "hgnn/models/timed_layers.hpp"

#ifndef HGNN_COMPILED
#include "hgnn/models/built_in.hpp"
#include "hgnn/models/complex.hpp"
#include "hgnn/models/gat.hpp"
#include "hgnn/models/gin.hpp"
#include "hgnn/models/gtn.hpp"
#include "hgnn/models/han.hpp"
#include "hgnn/models/hetgnn.hpp"
#include "hgnn/models/hgt.hpp"
#include "hgnn/models/k_gnn.hpp"
#include "hgnn/models/logistic.hpp"
#include "hgnn/models/nbfnet.hpp"
#include "hgnn/models/path_model.hpp"
#include "hgnn/models/ranker.hpp"
#include "hgnn/models/regather.hpp"
#include "hgnn/models/rgcn.hpp"
#include "hgnn/models/simple_hgn.hpp"
#include "hgnn/models/timed_path_model.hpp"
#include "hgnn/models/timed_regather.hpp"
#include "hgnn/models/walks.hpp"
#include "hgnn/models/window_model.hpp"
#endif

namespace hgnn {

template <Real>
class Regather;
template <Real>
class Gat;
template <Real>
class Han;
template <Real>
class Logistic;
template <Real>
class PathModel;
template <Real>
class Rgcn;
template <Real>
class Hgt;
template <Real>
class SimpleHgn;
template <Real>
class Gtn;
template <Real>
class HetGnn;
template <Real>
class Gin;
template <Real>
class KGnn;
template <Real>
class TimedPathModel;
template <Real>
class TimedRegather;
template <Real>
class WindowModel;
template <Real>
class Walks;
template <Real>
class NbfNet;
template <Real>
class Complex;
template <Real>
class Ranker;

namespace detail {

// With HGNN_COMPILED, only the models' own units have the definition.
template <class M>
std::shared_ptr<const ModelKind> built_in_kind();  // NOLINT(readability-redundant-declaration)

/// The kind of a model that wraps a vertex model, for one such.
template <class Wrapper, class Kind>
std::shared_ptr<const ModelKind> wrapping(std::shared_ptr<Kind> kind,
                                          const std::shared_ptr<const VertexKind<float>>& inner) {
    kind->options = typename Wrapper::Options({inner, inner->options});
    kind->name = kind->options.model = inner->name;
    return kind;
}

template <std::same_as<float> Scalar>
Registry with_wrappers(Registry models, const std::shared_ptr<const ModelKind>& vertices,
                       bool in_time) {
    const auto inner = std::static_pointer_cast<const VertexKind<Scalar>>(vertices);
    models = models.with(wrapping<Decoder<Scalar>>(link_kind<Decoder<Scalar>>(), inner));
    return in_time ? models.with(
                         wrapping<TimedLayers<Scalar>>(timed_kind<TimedLayers<Scalar>>(), inner))
                   : models;
}

}  // namespace detail

/// The first model of a task is its default.
template <std::same_as<float> Scalar>
const Registry& built_in_models() {
    using detail::built_in_kind;
    static const Registry all = [] {
        // The vertex models that also forecast.
        constexpr std::array<std::string_view, 4> in_time = {"rgcn", "hgt", "simple-hgn", "gtn"};
        Registry models;
        for (const auto& kind :
             {built_in_kind<Regather<Scalar>>(), built_in_kind<Gat<Scalar>>(),
              built_in_kind<Han<Scalar>>(), built_in_kind<Logistic<Scalar>>(),
              built_in_kind<PathModel<Scalar>>(), built_in_kind<Rgcn<Scalar>>(),
              built_in_kind<Hgt<Scalar>>(), built_in_kind<SimpleHgn<Scalar>>(),
              built_in_kind<Gtn<Scalar>>(), built_in_kind<HetGnn<Scalar>>(),
              built_in_kind<Gin<Scalar>>(), built_in_kind<KGnn<Scalar>>(),
              built_in_kind<WindowModel<Scalar>>(), built_in_kind<TimedPathModel<Scalar>>(),
              built_in_kind<TimedRegather<Scalar>>(), built_in_kind<Walks<Scalar>>(),
              built_in_kind<NbfNet<Scalar>>(), built_in_kind<Complex<Scalar>>(),
              built_in_kind<Ranker<Scalar>>()}) {
            models = models.with(kind);
        }
        for (const auto& inner : models.all<VertexKind<Scalar>>()) {
            models = detail::with_wrappers<Scalar>(models, inner,
                                                   std::ranges::count(in_time, inner->name) > 0);
        }
        return models;
    }();
    return all;
}

}  // namespace hgnn
