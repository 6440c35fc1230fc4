// What a prediction service needs: loading a run and its data, and the Predictor.
#pragma once

#include "hgnn/data/load_dataset.hpp"
#include "hgnn/tasks/vertices/predictor.hpp"
