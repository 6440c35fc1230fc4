#include "hgnn/formats/detail/table.hpp"  // IWYU pragma: export
