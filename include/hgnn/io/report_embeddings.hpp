#include "hgnn/report/detail/embeddings.hpp"  // IWYU pragma: export
