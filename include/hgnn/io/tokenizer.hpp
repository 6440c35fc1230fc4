#include "hgnn/formats/detail/tokenizer.hpp"  // IWYU pragma: export
