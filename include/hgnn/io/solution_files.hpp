#include "hgnn/formats/solution_files.hpp"  // IWYU pragma: export
