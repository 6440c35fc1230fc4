#include "hgnn/report/detail/classes.hpp"  // IWYU pragma: export
