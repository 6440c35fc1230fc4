// The kernels for one instruction set. hgnnCompiled.cmake gives this file its flags.
#define HGNN_KERNEL_UNIT
#include "hgnn/kernels/run_kernel.hpp"

namespace hgnn::detail {

extern const KernelTable avx2_kernels;
constexpr KernelTable avx2_kernels = own_kernels(&avx2_kernels);

}  // namespace hgnn::detail
