#include "hgnn/data/detail/hgb.hpp"  // IWYU pragma: export
