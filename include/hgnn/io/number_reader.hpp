#include "hgnn/formats/detail/number_reader.hpp"  // IWYU pragma: export
