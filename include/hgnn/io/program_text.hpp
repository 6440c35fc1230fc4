#include "hgnn/formats/detail/program_text.hpp"  // IWYU pragma: export
