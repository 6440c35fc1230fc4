#include "hgnn/run/run_options.hpp"  // IWYU pragma: export
