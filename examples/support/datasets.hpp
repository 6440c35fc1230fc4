// Loads data sets for the programs that need nothing else of io/, which is slow to compile.
#pragma once

#include <string>

#include "hgnn/graph/dataset.hpp"

namespace examples {

/// hgnn::load_dataset, after downloading a published data set if that is needed.
hgnn::Dataset<float> load_dataset(const std::string& source);

}  // namespace examples
