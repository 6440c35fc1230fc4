// Empties a set of columns that is kept as bits. The baseline has no instructions to count them.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>

#include "hgnn/kernels/pack.hpp"

namespace hgnn::detail {

/// std::popcount, which on the baseline would call a function. Compilers know this form, and use
/// the instruction where there is one.
constexpr int count_bits(std::uint64_t bits) {
    bits -= bits >> 1U & 0x5555555555555555U;
    bits = (bits & 0x3333333333333333U) + (bits >> 2U & 0x3333333333333333U);
    return static_cast<int>(((bits + (bits >> 4U)) & 0x0f0f0f0f0f0f0f0fU) * 0x0101010101010101U >>
                            56U);
}

/// Sets `count` to the number of columns in these words, and lists them from `next` on, if that is
/// given.
template <std::signed_integral I>
struct SetColumns {
    std::uint64_t* words;
    const Index* used;
    Index size;  ///< of `used`
    Index* count;
    I* next = nullptr;
    const I* end = nullptr;
};

inline namespace HGNN_REGISTERS {

template <std::signed_integral I>
void compute(const SetColumns<I> task) {
    constexpr int group = 8;
    Index count = 0;
    for (Index n = 0; n < task.size; ++n) {
        const Index word = task.used[n];
        std::uint64_t bits = task.words[word];
        task.words[word] = 0;
        const Index before = count;
        count += count_bits(bits);
        if (task.next == nullptr) {
            continue;
        }
        const auto list_one = [&](I& column) {
            column = static_cast<I>(word * 64 + std::countr_zero(bits));
            bits &= bits - 1;
        };
        I* next = task.next + before;
        // Whole groups spare the loop its mispredicted branches. The next word overwrites the
        // excess.
        for (; next < task.next + count && task.end - next >= group; next += group) {
            unroll<group>([&](int lane) { list_one(next[lane]); });
        }
        for (; next < task.next + count; ++next) {
            list_one(*next);
        }
    }
    *task.count = count;
}

}  // namespace HGNN_REGISTERS
}  // namespace hgnn::detail
