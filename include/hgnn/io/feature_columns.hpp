#include "hgnn/data/detail/feature_columns.hpp"  // IWYU pragma: export
