#include "hgnn/report/svg.hpp"  // IWYU pragma: export
