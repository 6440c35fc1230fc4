#include "hgnn/run/choose_model.hpp"  // IWYU pragma: export
