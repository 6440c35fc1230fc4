#include "support/instances.hpp"

namespace hgnn {

template Dataset<float> load_dataset(const std::string&, const LoadOptions&);
template Features<float> cached_just_embedding(const HeteroGraph&, const JustOptions&,
                                               const std::filesystem::path&);

}  // namespace hgnn
