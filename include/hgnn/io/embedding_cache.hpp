#include "hgnn/data/embedding_cache.hpp"  // IWYU pragma: export
