#include "hgnn/formats/program_file.hpp"  // IWYU pragma: export
