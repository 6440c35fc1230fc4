// A model of your own, from its forward pass alone. See docs/extending.md.
#pragma once

#include "hgnn/nn/net.hpp"
#include "hgnn/train/compose.hpp"
