#include "hgnn/formats/detail/number_file.hpp"  // IWYU pragma: export
