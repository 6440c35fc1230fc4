#include "hgnn/data/detail/label_table.hpp"  // IWYU pragma: export
