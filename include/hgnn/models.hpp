// The models.
#pragma once

#include "hgnn/models/branching_gnn.hpp"
#include "hgnn/models/gat.hpp"
#include "hgnn/models/gin.hpp"
#include "hgnn/models/graph_classifier.hpp"
#include "hgnn/models/graph_models.hpp"
#include "hgnn/models/han.hpp"
#include "hgnn/models/hooks.hpp"
#include "hgnn/models/k_gnn.hpp"
#include "hgnn/models/logistic.hpp"
#include "hgnn/models/mip_gnn.hpp"
#include "hgnn/models/model.hpp"
#include "hgnn/models/path_model.hpp"
#include "hgnn/models/regather.hpp"
#include "hgnn/models/smooth_mwu.hpp"
#include "hgnn/models/variable_classes.hpp"
#include "hgnn/models/vertex_models.hpp"
