#include "hgnn/report/html.hpp"  // IWYU pragma: export
