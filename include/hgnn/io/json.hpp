#include "hgnn/formats/json.hpp"  // IWYU pragma: export
