// From a forward pass to models that runs can train, save and serve.
#pragma once

#include <string>

#include "hgnn/models/registry.hpp"
#include "hgnn/nn/net.hpp"
#include "hgnn/train/gradient_error.hpp"

namespace hgnn::nn {

/// Models of this name for vertices, links, forecasts and whole graphs. Give the result to
/// train_any, plan_run and Service. `usual` are the settings where a request has none.
Registry compose(std::string name, Forward forward, const Options& usual = {});

/// Compares the gradient with central differences, in double, on a small generated graph whose
/// edges have weights, features and ages.
GradientCheck check_gradient(const Forward& forward,
                             const Options& options = {.hidden = 4, .heads = 2});

}  // namespace hgnn::nn

#ifndef HGNN_COMPILED
#include "hgnn/train/compose-inl.hpp"
#endif
