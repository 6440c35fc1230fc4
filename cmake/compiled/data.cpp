// The part of hgnn::compiled that reads and writes data, and embeds vertices.
#include "hgnn/core/compiled.hpp"
#include "hgnn/data/detail/shares/read_share-inl.hpp"
#include "hgnn/data/draft_manifest-inl.hpp"
#include "hgnn/data/embedding_cache-inl.hpp"
#include "hgnn/data/load_dataset-inl.hpp"
#include "hgnn/data/tu-inl.hpp"
#include "hgnn/formats/json-inl.hpp"
#include "hgnn/formats/json_fields-inl.hpp"
#include "hgnn/formats/program_file-inl.hpp"

template <>
int hgnn::detail::hgnn_compiled_needs_the_same_eigen_max_align_bytes<EIGEN_MAX_ALIGN_BYTES>() {
    return 1;
}
