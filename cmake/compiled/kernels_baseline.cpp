// The kernels for one instruction set. hgnnCompiled.cmake gives this file its flags.
#define HGNN_KERNEL_UNIT
#include "hgnn/kernels/run_kernel.hpp"

namespace hgnn::detail {

extern const KernelTable baseline_kernels;
constexpr KernelTable baseline_kernels = own_kernels(&baseline_kernels);

}  // namespace hgnn::detail
