// The part of hgnn::compiled with the models that pass messages layer by layer.
#include "hgnn/models/built_in.hpp"
#include "hgnn/models/gat.hpp"
#include "hgnn/models/gin.hpp"
#include "hgnn/models/gtn.hpp"
#include "hgnn/models/hetgnn.hpp"
#include "hgnn/models/hgt.hpp"
#include "hgnn/models/k_gnn.hpp"
#include "hgnn/models/rgcn.hpp"
#include "hgnn/models/simple_hgn.hpp"

namespace hgnn::detail {

template std::shared_ptr<const ModelKind> built_in_kind<Rgcn<float>>();
template std::shared_ptr<const ModelKind> built_in_kind<Hgt<float>>();
template std::shared_ptr<const ModelKind> built_in_kind<SimpleHgn<float>>();
template std::shared_ptr<const ModelKind> built_in_kind<Gtn<float>>();
template std::shared_ptr<const ModelKind> built_in_kind<HetGnn<float>>();
template std::shared_ptr<const ModelKind> built_in_kind<Gin<float>>();
template std::shared_ptr<const ModelKind> built_in_kind<KGnn<float>>();
template std::shared_ptr<const ModelKind> built_in_kind<Gat<float>>();

}  // namespace hgnn::detail
