#include "hgnn/data/detail/published.hpp"  // IWYU pragma: export
