// Loads data sets for the examples and the benchmarks.
#pragma once

#include <string>

#include "hgnn/data/load_dataset.hpp"
#include "support/download.hpp"

namespace examples {

/// hgnn::load_dataset, after downloading a published data set if that is needed.
inline hgnn::Dataset<float> load_dataset(const std::string& source) {
    return hgnn::load_dataset<float>(source, {.data_dir = data_folder(source)});
}

}  // namespace examples
