// A vector register. Each instruction set has its own namespace, so that one program can hold the
// kernels of several. Outside its kernels, a program with hgnn::compiled keeps to the narrowest
// one, and so its files agree whatever their flags are.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "hgnn/core/types.hpp"

#if (defined(HGNN_COMPILED) && !defined(HGNN_KERNEL_UNIT)) || !defined(__AVX__)
#define HGNN_REGISTER_BYTES 16
#define HGNN_REGISTERS narrow_registers
#elif defined(__AVX512F__)
#define HGNN_REGISTER_BYTES 64
#define HGNN_REGISTERS avx512_registers
#else
#define HGNN_REGISTER_BYTES 32
#define HGNN_REGISTERS avx_registers
#endif

#if HGNN_REGISTER_BYTES > 16
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#define HGNN_ALWAYS_INLINE [[gnu::always_inline]] inline

namespace hgnn::detail::inline HGNN_REGISTERS {

#if HGNN_REGISTER_BYTES == 64
inline constexpr const char* own_instructions = "avx512";
#elif HGNN_REGISTER_BYTES == 32 && defined(__AVX2__)
inline constexpr const char* own_instructions = "avx2";
#elif HGNN_REGISTER_BYTES == 32
inline constexpr const char* own_instructions = "avx";
#elif defined(__aarch64__)
inline constexpr const char* own_instructions = "neon";
#else
inline constexpr const char* own_instructions = "baseline";
#endif

template <class Lane, Index Count>
struct Lanes {
    using Vector [[gnu::vector_size(Count * sizeof(Lane))]] = Lane;
};

/// Calls body(0), ..., body(Count - 1) with no loop left, which keeps arrays of packs in registers.
template <int Count, int Step = 0, std::invocable<int> Body>
[[gnu::flatten]] HGNN_ALWAYS_INLINE void unroll(const Body& body) {
    if constexpr (Step < Count) {
        body(Step);
        unroll<Count, Step + 1>(body);
    }
}

template <Real Scalar>
struct Pack {
    static constexpr Index size = HGNN_REGISTER_BYTES / sizeof(Scalar);
    static constexpr bool narrow = std::same_as<Scalar, float>;

    using Register = typename Lanes<Scalar, size>::Vector;
    using Words = typename Lanes<std::uint32_t, size>::Vector;
    using Integers = typename Lanes<std::int32_t, size>::Vector;

    Register lanes;

    HGNN_ALWAYS_INLINE static Pack all(Scalar value) { return {value - Register{}}; }
    HGNN_ALWAYS_INLINE static Pack load(const Scalar* from) {
        return {reinterpret_cast<const InMemory*>(from)->lanes};
    }
    HGNN_ALWAYS_INLINE void store(Scalar* to) const {
        reinterpret_cast<InMemory*>(to)->lanes = lanes;
    }

    /// The first `count` lanes, which are fewer than all, and zeros in the others.
    HGNN_ALWAYS_INLINE static Pack load(const Scalar* from, Index count) {
#if HGNN_REGISTER_BYTES == 64
        if constexpr (narrow) {
            return {_mm512_maskz_loadu_ps(static_cast<__mmask16>((1U << count) - 1), from)};
        } else {
            return {_mm512_maskz_loadu_pd(static_cast<__mmask8>((1U << count) - 1), from)};
        }
#elif HGNN_REGISTER_BYTES == 32
        Register numbers{};
        unroll<size>([&](int n) { numbers[n] = static_cast<Scalar>(n); });
        const auto mask = reinterpret_cast<__m256i>(numbers < static_cast<Scalar>(count));
        if constexpr (narrow) {
            return {_mm256_maskload_ps(from, mask)};
        } else {
            return {_mm256_maskload_pd(from, mask)};
        }
#else
        Register own{};
        unroll<size - 1>([&](int n) { own[n] = n < count ? from[n] : 0; });
        return {own};
#endif
    }
    HGNN_ALWAYS_INLINE void store(Scalar* to, Index count) const {
        std::array<Scalar, size> own;
        store(own.data());
        unroll<std::bit_width(std::size_t{size}) - 1>([&](int bit) {
            if ((count >> bit & 1) != 0) {
                const Index at = count >> (bit + 1) << (bit + 1);
                std::memcpy(to + at, own.data() + at, sizeof(Scalar) << bit);
            }
        });
    }

    [[nodiscard]] HGNN_ALWAYS_INLINE Scalar first() const { return lanes[0]; }
    [[nodiscard]] HGNN_ALWAYS_INLINE Scalar sum() const { return sum_of<size>(lanes); }

    HGNN_ALWAYS_INLINE friend Pack operator+(Pack a, Pack b) { return {a.lanes + b.lanes}; }
    HGNN_ALWAYS_INLINE friend Pack operator-(Pack a, Pack b) { return {a.lanes - b.lanes}; }
    HGNN_ALWAYS_INLINE friend Pack operator*(Pack a, Pack b) { return {a.lanes * b.lanes}; }
    HGNN_ALWAYS_INLINE friend Pack operator/(Pack a, Pack b) { return {a.lanes / b.lanes}; }

    /// a < b ? yes : no
    HGNN_ALWAYS_INLINE friend Pack if_less(Pack a, Pack b, Pack yes, Pack no) {
        return {a.lanes < b.lanes ? yes.lanes : no.lanes};
    }
    HGNN_ALWAYS_INLINE friend Pack where_less(Pack a, Pack b, Pack value) {
        return if_less(a, b, value, all(0));
    }
    HGNN_ALWAYS_INLINE friend Pack if_positive(Pack x, Pack positive, Pack otherwise) {
        return if_less(all(0), x, positive, otherwise);
    }

    /// Both give `a` if either is NaN.
    HGNN_ALWAYS_INLINE friend Pack max(Pack a, Pack b) { return if_less(a, b, b, a); }
    HGNN_ALWAYS_INLINE friend Pack min(Pack a, Pack b) { return if_less(b, a, b, a); }

    /// a * b + c
    HGNN_ALWAYS_INLINE friend Pack multiply_add(Pack a, Pack b, Pack c) {
#if HGNN_REGISTER_BYTES == 64
        if constexpr (narrow) {
            return {_mm512_fmadd_ps(a.lanes, b.lanes, c.lanes)};
        } else {
            return {_mm512_fmadd_pd(a.lanes, b.lanes, c.lanes)};
        }
#elif HGNN_REGISTER_BYTES == 32 && defined(__FMA__)
        if constexpr (narrow) {
            return {_mm256_fmadd_ps(a.lanes, b.lanes, c.lanes)};
        } else {
            return {_mm256_fmadd_pd(a.lanes, b.lanes, c.lanes)};
        }
#else
        return {a.lanes * b.lanes + c.lanes};
#endif
    }

    HGNN_ALWAYS_INLINE friend Pack sqrt(Pack a) {
        if constexpr (!narrow) {
            return a.by_lane([](double lane) { return __builtin_sqrt(lane); });
        } else {
#if HGNN_REGISTER_BYTES == 64
            return {_mm512_maskz_sqrt_ps(0xffff, a.lanes)};
#elif HGNN_REGISTER_BYTES == 32
            return {_mm256_sqrt_ps(a.lanes)};
#elif defined(__SSE2__)
            return {_mm_sqrt_ps(a.lanes)};
#elif defined(__aarch64__)
            return {vsqrtq_f32(a.lanes)};
#else
            return a.by_lane([](float lane) { return __builtin_sqrtf(lane); });
#endif
        }
    }

    template <std::invocable<Scalar> Function>
    [[nodiscard]] HGNN_ALWAYS_INLINE Pack by_lane(Function function) const {
        Register own{};
        for (Index n = 0; n < size; ++n) {
            own[n] = function(lanes[n]);
        }
        return {own};
    }

private:
    struct [[gnu::packed, gnu::may_alias]] InMemory {
        Register lanes;
    };

    template <Index Count>
    HGNN_ALWAYS_INLINE static Scalar sum_of(const typename Lanes<Scalar, Count>::Vector& own) {
        if constexpr (sizeof own == 16 && narrow) {
            return (own[0] + own[2]) + (own[1] + own[3]);
        } else if constexpr (sizeof own == 16) {
            return own[0] + own[1];
        } else {
            const auto halves = [&]<std::size_t... N>(std::index_sequence<N...>) {
                using Half = typename Lanes<Scalar, Count / 2>::Vector;
                return sum_of<Count / 2>(Half{own[N]...} + Half{own[Count / 2 + N]...});
            };
            return halves(std::make_index_sequence<Count / 2>());
        }
    }
};

/// Keeps the compiler from loading a pack again for each instruction that reads it.
template <Real Scalar>
HGNN_ALWAYS_INLINE void keep_in_register([[maybe_unused]] Pack<Scalar>& pack) {
#ifdef __x86_64__
    asm("" : "+v"(pack.lanes));
#endif
}

/// g++ takes a function that only prefetches to do nothing, and drops its calls.
HGNN_ALWAYS_INLINE void prefetch(const void* address) {
    __builtin_prefetch(address);
    asm volatile("");
}

/// Asks for a row that will soon be read, where the processor cannot guess which.
template <Real Scalar>
HGNN_ALWAYS_INLINE void prefetch(Index size, const Scalar* row) {
    for (Index at = 0; at < size; at += 64 / Index{sizeof(Scalar)}) {
        prefetch(row + at);
    }
}

}  // namespace hgnn::detail::inline HGNN_REGISTERS
