// Keeps a program from linking to an hgnn::compiled that was built for other vector registers. The
// two would align and free matrices differently, and would crash.
#pragma once

#include <Eigen/Core>

namespace hgnn::detail {

/// Defined once, by hgnn::compiled, for its own flags. The linker's complaint shows the name.
template <int Alignment, int Lanes>
int hgnn_compiled_must_be_built_with_the_same_march_flags();

template <>
int hgnn_compiled_must_be_built_with_the_same_march_flags<
    EIGEN_MAX_ALIGN_BYTES, Eigen::internal::packet_traits<float>::size>();

inline const int compiled_flags_match = hgnn_compiled_must_be_built_with_the_same_march_flags<
    EIGEN_MAX_ALIGN_BYTES, Eigen::internal::packet_traits<float>::size>();

}  // namespace hgnn::detail
