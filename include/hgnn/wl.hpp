// Weisfeiler-Leman refinement, its kernel and its audit.
#pragma once

#include "hgnn/wl/audit.hpp"
#include "hgnn/wl/color_refinement.hpp"
#include "hgnn/wl/coloring.hpp"
#include "hgnn/wl/compare.hpp"
#include "hgnn/wl/graph_hash.hpp"
#include "hgnn/wl/isomorphism.hpp"
#include "hgnn/wl/kernel.hpp"
#include "hgnn/wl/methods.hpp"
#include "hgnn/wl/network.hpp"
#include "hgnn/wl/stable_partition.hpp"
