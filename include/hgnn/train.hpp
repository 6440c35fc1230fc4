// Splits, the training loop and scores.
#pragma once

#include "hgnn/train/doubts.hpp"
#include "hgnn/train/fit.hpp"
#include "hgnn/train/fit_result.hpp"
#include "hgnn/train/gradient_check.hpp"
#include "hgnn/train/gradient_error.hpp"
#include "hgnn/train/graph_task.hpp"
#include "hgnn/train/inference.hpp"
#include "hgnn/train/instances.hpp"
#include "hgnn/train/loop.hpp"
#include "hgnn/train/metrics.hpp"
#include "hgnn/train/mini_batches.hpp"
#include "hgnn/train/objective.hpp"
#include "hgnn/train/ranking_metrics.hpp"
#include "hgnn/train/split.hpp"
#include "hgnn/train/timed_task.hpp"
#include "hgnn/train/vertex_task.hpp"
