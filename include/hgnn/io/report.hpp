#include "hgnn/run/train_run.hpp"  // IWYU pragma: export
