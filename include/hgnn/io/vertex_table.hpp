#include "hgnn/data/detail/vertex_table.hpp"  // IWYU pragma: export
