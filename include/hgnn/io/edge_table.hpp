#include "hgnn/data/detail/edge_table.hpp"  // IWYU pragma: export
