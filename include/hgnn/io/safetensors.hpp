#include "hgnn/formats/detail/safetensors.hpp"  // IWYU pragma: export
