#include "hgnn/formats/file.hpp"  // IWYU pragma: export
