#include "hgnn/formats/parameter_file.hpp"  // IWYU pragma: export
