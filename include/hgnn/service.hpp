// A saved run of any task, and the data that it answers about. With HGNN_COMPILED, this includes
// neither Eigen nor JSON.
#pragma once

#include "hgnn/service/service.hpp"
