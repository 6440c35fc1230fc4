#include "hgnn/train/mini_batches.hpp"  // IWYU pragma: export
