// Which of the processor's instructions the kernels use.
#pragma once

#include <string>

#include "hgnn/kernels/run_kernel.hpp"

namespace hgnn {

/// "avx512", "avx2", "neon" or "baseline". Results have the same bits within one of them.
/// hgnn::compiled takes the widest that the processor has and the environment variable
/// HGNN_INSTRUCTIONS allows. With the headers alone it follows the compiler's flags, and may be
/// "avx".
inline std::string instruction_set() { return detail::kernel_instructions(); }

}  // namespace hgnn
