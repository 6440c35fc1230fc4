#include "hgnn/formats/graph6.hpp"  // IWYU pragma: export
