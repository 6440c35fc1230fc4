#include "hgnn/formats/dimacs.hpp"  // IWYU pragma: export
