#include "hgnn/formats/sample_file.hpp"  // IWYU pragma: export
