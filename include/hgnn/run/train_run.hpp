// What training a model of vertices needs, be it a built-in one or your own.
#pragma once

#include "hgnn/data/load_dataset.hpp"
#include "hgnn/tasks/vertices/train_vertices.hpp"
