#include "hgnn/run/run.hpp"  // IWYU pragma: export
