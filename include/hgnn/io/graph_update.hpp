#include "hgnn/run/graph_update.hpp"  // IWYU pragma: export
