// The kind of a built-in model. hgnn::compiled defines it beside the model, so that a change to
/// a model compiles nothing that trains or serves it.
#pragma once

#include <memory>

#include "hgnn/models/graph_model.hpp"
#include "hgnn/models/link_module.hpp"
#include "hgnn/models/list_model.hpp"
#include "hgnn/models/timed_model.hpp"
#include "hgnn/models/vertex_module.hpp"

namespace hgnn::detail {

template <class M>
std::shared_ptr<const ModelKind> built_in_kind() {
    if constexpr (SavedVertexModel<M>) {
        return vertex_kind<M>();
    } else if constexpr (SavedGraphModel<M>) {
        return graph_kind<M>();
    } else if constexpr (SavedTimedModel<M>) {
        return timed_kind<M>();
    } else if constexpr (ListModel<M>) {
        return list_kind<M>();
    } else {
        return link_kind<M>();
    }
}

}  // namespace hgnn::detail
