// Keeps a program from linking to an hgnn::compiled whose matrices are aligned otherwise. The two
// would free each other's memory wrongly. The CMake target sets the alignment for both.
#pragma once

#include <Eigen/Core>

namespace hgnn::detail {

/// Defined once, by hgnn::compiled, for its own alignment. The linker's complaint shows the name.
template <int Alignment>
int hgnn_compiled_needs_the_same_eigen_max_align_bytes();

template <>
int hgnn_compiled_needs_the_same_eigen_max_align_bytes<EIGEN_MAX_ALIGN_BYTES>();

inline const int compiled_alignment_matches =
    hgnn_compiled_needs_the_same_eigen_max_align_bytes<EIGEN_MAX_ALIGN_BYTES>();

}  // namespace hgnn::detail
