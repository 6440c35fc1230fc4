// A kernel is a plain record of pointers and sizes, and the function `compute` for it. It uses one
// thread, and neither allocates nor checks.
//
//     run_kernel(Mapping<float>{Formula::tanh, size, in, out});
//
// hgnn::compiled holds each kernel once for each instruction set, and chooses among them when the
// program runs. With the headers alone, a kernel is compiled with the flags of its caller.
#pragma once

#include <concepts>

#include "hgnn/kernels/attention_groups.hpp"
#include "hgnn/kernels/attention_passes.hpp"
#include "hgnn/kernels/bit_sets.hpp"
#include "hgnn/kernels/dense_block.hpp"
#include "hgnn/kernels/elementwise.hpp"
#include "hgnn/kernels/messages.hpp"
#include "hgnn/kernels/rows.hpp"
#include "hgnn/kernels/typed_sends.hpp"
#include "hgnn/kernels/window_step.hpp"

namespace hgnn::detail {

template <class Task>
struct KernelEntry {
    void (*run)(const Task&);
};

template <class... Tasks>
struct KernelEntries : KernelEntry<Tasks>... {
    const char* instructions;
    Index register_bytes;
};

template <template <Real> class... Tasks>
using EntriesOf = KernelEntries<SetColumns<Vertex>, Tasks<float>..., Tasks<double>...>;

using KernelTable =
    EntriesOf<AdamUpdate, AttendColumns, AttendRows, ColumnAdditions, ColumnSums, DenseBlock,
              DropRows, EntryDots, GeluMapping, GroupGradients, Mapping, ReluSums, RowDots,
              RowExtremes, RowNormBackward, RowNormForward, RowScoreGradients, RowSums, RowTransfer,
              RunningSums, ScoresBackward, Slopes, Standings, TanhSums, TypedSends,
              TypedSendsBackward, WindowStep>;

inline namespace HGNN_REGISTERS {

/// All that it calls is inlined. So no function that other files share, such as std::min, is ever
/// compiled for instructions that the processor may lack.
template <class Task>
[[gnu::noinline, gnu::flatten]] void run_own(const Task& task) {
    compute(task);
}

template <class... Tasks>
constexpr KernelEntries<Tasks...> own_kernels(const KernelEntries<Tasks...>* /*type*/) {
    return {{&run_own<Tasks>}..., own_instructions, HGNN_REGISTER_BYTES};
}

}  // namespace HGNN_REGISTERS

#ifdef HGNN_COMPILED
const KernelTable& chosen_kernels();

inline const char* kernel_instructions() { return chosen_kernels().instructions; }
inline Index kernel_register_bytes() { return chosen_kernels().register_bytes; }
#else
inline const char* kernel_instructions() { return own_instructions; }
inline Index kernel_register_bytes() { return HGNN_REGISTER_BYTES; }
#endif

template <class Task>
void run_kernel(const Task& task) {
#ifdef HGNN_COMPILED
    if constexpr (std::derived_from<KernelTable, KernelEntry<Task>>) {
        static_cast<const KernelEntry<Task>&>(chosen_kernels()).run(task);
    } else
#endif
    {
        run_own(task);
    }
}

}  // namespace hgnn::detail
