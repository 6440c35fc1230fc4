#include "hgnn/run/predictor.hpp"  // IWYU pragma: export
