#include "hgnn/formats/pyg.hpp"  // IWYU pragma: export
