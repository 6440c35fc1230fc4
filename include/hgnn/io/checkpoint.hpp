#include "hgnn/run.hpp"  // IWYU pragma: export
