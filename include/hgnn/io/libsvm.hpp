#include "hgnn/formats/libsvm.hpp"  // IWYU pragma: export
