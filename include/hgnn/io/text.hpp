#include "hgnn/formats/text.hpp"  // IWYU pragma: export
