#include "hgnn/report/detail/ranking.hpp"  // IWYU pragma: export
