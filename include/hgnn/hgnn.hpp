// Everything that needs only Eigen and nlohmann_json. The header of one topic compiles sooner.
#pragma once

#include "hgnn/core.hpp"
#include "hgnn/data.hpp"
#include "hgnn/embed.hpp"
#include "hgnn/formats.hpp"
#include "hgnn/graph.hpp"
#include "hgnn/live.hpp"
#include "hgnn/models.hpp"
#include "hgnn/nn.hpp"
#include "hgnn/opt.hpp"
#include "hgnn/report.hpp"
#include "hgnn/run.hpp"
#include "hgnn/service.hpp"
#include "hgnn/shares.hpp"
#include "hgnn/train.hpp"
#include "hgnn/wl.hpp"
