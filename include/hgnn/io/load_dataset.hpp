#include "hgnn/data/load_dataset.hpp"  // IWYU pragma: export
