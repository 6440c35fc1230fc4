#include "support/datasets.hpp"
#include "support/download.hpp"
#include "support/instances.hpp"

namespace hgnn {

template Dataset<float> load_dataset(const std::string&, const LoadOptions&);
template Features<float> cached_just_embedding(const HeteroGraph&, const JustOptions&,
                                               const std::filesystem::path&);

}  // namespace hgnn

hgnn::Dataset<float> examples::load_dataset(const std::string& source) {
    return hgnn::load_dataset<float>(source, {.data_dir = data_folder(source)});
}
