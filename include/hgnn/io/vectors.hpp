#include "hgnn/formats/vectors.hpp"  // IWYU pragma: export
