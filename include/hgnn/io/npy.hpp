#include "hgnn/formats/npy.hpp"  // IWYU pragma: export
