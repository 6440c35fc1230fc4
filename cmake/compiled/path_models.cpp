// The part of hgnn::compiled with the models that follow whole paths.
#include "hgnn/models/built_in.hpp"
#include "hgnn/models/complex.hpp"
#include "hgnn/models/han.hpp"
#include "hgnn/models/logistic.hpp"
#include "hgnn/models/nbfnet.hpp"
#include "hgnn/models/path_model.hpp"
#include "hgnn/models/ranker.hpp"
#include "hgnn/models/regather.hpp"
#include "hgnn/models/timed_path_model.hpp"
#include "hgnn/models/timed_regather.hpp"
#include "hgnn/models/walks.hpp"
#include "hgnn/models/window_model.hpp"

namespace hgnn::detail {

template std::shared_ptr<const ModelKind> built_in_kind<Regather<float>>();
template std::shared_ptr<const ModelKind> built_in_kind<Han<float>>();
template std::shared_ptr<const ModelKind> built_in_kind<TimedRegather<float>>();
template std::shared_ptr<const ModelKind> built_in_kind<PathModel<float>>();
template std::shared_ptr<const ModelKind> built_in_kind<TimedPathModel<float>>();
template std::shared_ptr<const ModelKind> built_in_kind<WindowModel<float>>();
template std::shared_ptr<const ModelKind> built_in_kind<Logistic<float>>();
template std::shared_ptr<const ModelKind> built_in_kind<Walks<float>>();
template std::shared_ptr<const ModelKind> built_in_kind<NbfNet<float>>();
template std::shared_ptr<const ModelKind> built_in_kind<Complex<float>>();
template std::shared_ptr<const ModelKind> built_in_kind<Ranker<float>>();

}  // namespace hgnn::detail
