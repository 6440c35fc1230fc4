#include "hgnn/data/detail/tally.hpp"  // IWYU pragma: export
