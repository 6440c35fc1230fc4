#include "hgnn/formats/csv_output.hpp"  // IWYU pragma: export
