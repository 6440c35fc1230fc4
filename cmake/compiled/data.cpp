// The part of hgnn::compiled that reads data sets and embeds their vertices.
#include "hgnn/core/compiled.hpp"
#include "hgnn/data/detail/draft/drafter.hpp"
#include "hgnn/data/detail/open_dataset.hpp"
#include "hgnn/data/embedding_cache.hpp"

namespace hgnn {

template <>
int detail::hgnn_compiled_must_be_built_with_the_same_march_flags<
    EIGEN_MAX_ALIGN_BYTES, Eigen::internal::packet_traits<float>::size>() {
    return 1;
}

template Dataset<float> load_dataset(const std::string&, const LoadOptions&);
template Dataset<double> load_dataset(const std::string&, const LoadOptions&);
template ManifestDraft draft_manifest(const std::filesystem::path&, const DraftOptions&);
template Features<float> cached_just_embedding(const HeteroGraph&, const JustOptions&,
                                               const std::filesystem::path&);

}  // namespace hgnn
