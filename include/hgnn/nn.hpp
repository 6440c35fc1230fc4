// Layers, losses and the optimiser.
#pragma once

#include "hgnn/nn/activation.hpp"
#include "hgnn/nn/adam.hpp"
#include "hgnn/nn/batch_norm.hpp"
#include "hgnn/nn/bipartite_conv.hpp"
#include "hgnn/nn/dropout.hpp"
#include "hgnn/nn/entry_conv.hpp"
#include "hgnn/nn/feature_input.hpp"
#include "hgnn/nn/gin_conv.hpp"
#include "hgnn/nn/graph_attention.hpp"
#include "hgnn/nn/graph_conv.hpp"
#include "hgnn/nn/imitation_loss.hpp"
#include "hgnn/nn/linear.hpp"
#include "hgnn/nn/loss.hpp"
#include "hgnn/nn/mlp.hpp"
#include "hgnn/nn/parameter.hpp"
#include "hgnn/nn/semantic_attention.hpp"
