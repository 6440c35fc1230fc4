#include "hgnn/data/tu.hpp"  // IWYU pragma: export
