#include "hgnn/data/detail/manifest.hpp"  // IWYU pragma: export
