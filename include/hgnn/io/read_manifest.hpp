#include "hgnn/data/detail/read_manifest.hpp"  // IWYU pragma: export
