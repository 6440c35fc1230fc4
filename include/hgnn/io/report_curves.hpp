#include "hgnn/report/detail/curves.hpp"  // IWYU pragma: export
