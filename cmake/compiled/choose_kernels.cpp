// Chooses the widest kernels that the processor runs, and that HGNN_INSTRUCTIONS allows.
#include <cstdlib>
#include <string_view>

#include "hgnn/core/error.hpp"
#include "hgnn/kernels/run_kernel.hpp"

namespace hgnn::detail {

extern const KernelTable baseline_kernels;
extern const KernelTable avx2_kernels;
extern const KernelTable avx512_kernels;

const KernelTable& chosen_kernels() {
    static const KernelTable* const chosen = [] {
        const char* given = std::getenv("HGNN_INSTRUCTIONS");  // NOLINT(concurrency-mt-unsafe)
        const std::string_view most = given != nullptr && *given != 0 ? given : "avx512";
        require(most == "baseline" || most == "avx2" || most == "avx512" || most == "neon",
                "HGNN_INSTRUCTIONS must be baseline, avx2, avx512 or neon, got '", most, "'");
#ifdef HGNN_WITH_X86_KERNELS
        __builtin_cpu_init();
        if (most.starts_with("avx") && __builtin_cpu_supports("avx2") &&
            __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
            __builtin_cpu_supports("bmi2")) {
            const bool widest = most == "avx512" && __builtin_cpu_supports("avx512f") &&
                                __builtin_cpu_supports("avx512dq") &&
                                __builtin_cpu_supports("avx512vl") &&
                                __builtin_cpu_supports("avx512bw");
            return widest ? &avx512_kernels : &avx2_kernels;
        }
#endif
        return &baseline_kernels;
    }();
    return *chosen;
}

}  // namespace hgnn::detail
