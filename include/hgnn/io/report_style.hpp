#include "hgnn/report/page.hpp"  // IWYU pragma: export
