#include "hgnn/data/detail/label_tables.hpp"  // IWYU pragma: export
