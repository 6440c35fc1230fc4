// The library's largest templates, compiled once for all of this project's programs. It only saves
// build time: a project that uses hgnn needs nothing like it.
#pragma once

#include "hgnn/io/load_dataset.hpp"
#include "hgnn/io/predictor.hpp"
#include "hgnn/io/train_run.hpp"

namespace hgnn {

extern template Dataset<float> load_dataset(const std::string&, const LoadOptions&);
extern template Features<float> cached_just_embedding(const HeteroGraph&, const JustOptions&,
                                                      const std::filesystem::path&);
extern template Run<float> load_run(const std::filesystem::path&);
extern template Run<float> train_run(const Dataset<float>&, const RunOptions&);
extern template class Predictor<float>;

}  // namespace hgnn
