#include "hgnn/report/detail/schema.hpp"  // IWYU pragma: export
