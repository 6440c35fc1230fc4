// Vector registers, as wide as the compiler's flags allow. This is the only header that uses
// Eigen's packet layer, which gives one spelling for SSE, AVX, AVX-512, NEON and plain scalars.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <numbers>
#include <type_traits>
#include <utility>

#include "hgnn/core/matrix.hpp"

namespace hgnn::detail {

template <Real Scalar>
struct Pack {
    using Register = typename Eigen::internal::packet_traits<Scalar>::type;
    static constexpr Index size = Eigen::internal::packet_traits<Scalar>::size;

    Register lanes;

    static Pack all(Scalar value) { return {Eigen::internal::pset1<Register>(value)}; }
    static Pack load(const Scalar* from) { return {Eigen::internal::ploadu<Register>(from)}; }
    void store(Scalar* to) const { Eigen::internal::pstoreu(to, lanes); }
    [[nodiscard]] Scalar sum() const { return Eigen::internal::predux(lanes); }

    [[nodiscard]] Scalar first() const { return Eigen::internal::pfirst(lanes); }

    /// The first `count` lanes, and zeros in the others.
    static Pack load(const Scalar* from, Index count) {
        using Mask = std::conditional_t<(size > 8), std::uint16_t, std::uint8_t>;
        if constexpr (requires { Eigen::internal::ploadu<Register>(from, Mask()); }) {
            return {Eigen::internal::ploadu<Register>(from, static_cast<Mask>((1U << count) - 1))};
        } else {
            std::array<Scalar, size> padded{};
            std::copy_n(from, count, padded.begin());
            return load(padded.data());
        }
    }
    void store(Scalar* to, Index count) const {
        std::array<Scalar, size> padded{};
        store(padded.data());
        std::copy_n(padded.begin(), count, to);
    }

    friend Pack operator+(Pack a, Pack b) { return {Eigen::internal::padd(a.lanes, b.lanes)}; }
    friend Pack operator-(Pack a, Pack b) { return {Eigen::internal::psub(a.lanes, b.lanes)}; }
    friend Pack operator*(Pack a, Pack b) { return {Eigen::internal::pmul(a.lanes, b.lanes)}; }
    friend Pack operator/(Pack a, Pack b) { return {Eigen::internal::pdiv(a.lanes, b.lanes)}; }
    friend Pack max(Pack a, Pack b) { return {Eigen::internal::pmax(a.lanes, b.lanes)}; }
    friend Pack min(Pack a, Pack b) { return {Eigen::internal::pmin(a.lanes, b.lanes)}; }
    friend Pack sqrt(Pack a) { return {Eigen::internal::psqrt(a.lanes)}; }

    /// a * b + c
    friend Pack multiply_add(Pack a, Pack b, Pack c) {
        return {Eigen::internal::pmadd(a.lanes, b.lanes, c.lanes)};
    }

    /// x > 0 ? positive : otherwise
    friend Pack if_positive(Pack x, Pack positive, Pack otherwise) {
        const Register mask = Eigen::internal::pcmp_lt(all(0).lanes, x.lanes);
        return {Eigen::internal::pselect(mask, positive.lanes, otherwise.lanes)};
    }

    /// a < b ? value : 0
    friend Pack where_less(Pack a, Pack b, Pack value) {
        return {Eigen::internal::pand(Eigen::internal::pcmp_lt(a.lanes, b.lanes), value.lanes)};
    }

    friend Pack exp(Pack x) {
        if constexpr (Eigen::internal::packet_traits<Scalar>::HasExp) {
            return {Eigen::internal::pexp(x.lanes)};
        } else {
            return x.by_lane([](Scalar lane) { return std::exp(lane); });
        }
    }
    /// exp(min(x, 0)), in half the instructions since it cannot overflow. With x = n log 2 + r, a
    /// polynomial gives exp(r) to a rounding, and n is written into the exponent's bits.
    friend Pack exp_up_to_zero(Pack x) {
        if constexpr (std::same_as<Scalar, float>) {
            x = max(min(x, all(0)), all(-88));  // there n = -127, whose bits are those of 0
            const Pack n{Eigen::internal::pfloor(
                multiply_add(x, all(std::numbers::log2e_v<float>), all(0.5F)).lanes)};
            // log 2 in two parts, of which the first times n is exact.
            const Pack r =
                multiply_add(n, all(2.12194440e-4F), multiply_add(n, all(-355.0F / 512), x));
            Pack series = all(1.38992065e-3F);
            for (const float factor :
                 {8.36889599e-3F, 4.16668503e-2F, 0.166665187F, 0.5F, 1.0F, 1.0F}) {
                series = multiply_add(series, r, all(factor));
            }
            auto bits = std::bit_cast<std::array<std::uint32_t, size>>(n + all(0x1p23F + 127));
            for (std::uint32_t& lane : bits) {
                lane <<= 23U;
            }
            return series * std::bit_cast<Pack>(bits);
        } else {
            return exp(min(x, all(0)));
        }
    }
    friend Pack log(Pack x) {
        if constexpr (Eigen::internal::packet_traits<Scalar>::HasLog) {
            return {Eigen::internal::plog(x.lanes)};
        } else {
            return x.by_lane([](Scalar lane) { return std::log(lane); });
        }
    }
    friend Pack tanh(Pack x) {
        if constexpr (Eigen::internal::packet_traits<Scalar>::HasTanh) {
            return {Eigen::internal::ptanh(x.lanes)};
        } else {
            return x.by_lane([](Scalar lane) { return std::tanh(lane); });
        }
    }

    template <std::invocable<Scalar> Function>
    [[nodiscard]] Pack by_lane(Function function) const {
        std::array<Scalar, size> values{};
        store(values.data());
        std::ranges::transform(values, values.begin(), function);
        return load(values.data());
    }
};

/// Calls body(0), ..., body(Count - 1) with no loop left, which keeps arrays of packs in registers.
template <int Count, int Step = 0, std::invocable<int> Body>
[[gnu::flatten]] EIGEN_ALWAYS_INLINE void unroll(const Body& body) {
    if constexpr (Step < Count) {
        body(Step);
        unroll<Count, Step + 1>(body);
    }
}

/// out[i] = function(in[i]...), pack by pack; out may be one of the inputs. The last, partial pack
/// goes through the same vector code, so an element's result does not depend on where it lies.
template <Real Scalar, class Function, std::same_as<Scalar>... In>
[[gnu::flatten]] EIGEN_ALWAYS_INLINE void map_packs(Index size, Scalar* out,
                                                    const Function& function, const In*... in) {
    using P = Pack<Scalar>;
    Index at = 0;
    for (; at + P::size <= size; at += P::size) {
        function(P::load(in + at)...).store(out + at);
    }
    if (at < size) {
        function(P::load(in + at, size - at)...).store(out + at, size - at);
    }
}

/// The order of the sum depends on the size alone, not on alignment as in Eigen's dot().
template <Real Scalar>
EIGEN_ALWAYS_INLINE Scalar dot(Index size, const Scalar* a, const Scalar* b) {
    using P = Pack<Scalar>;
    P sum = P::all(0);
    Index at = 0;
    for (; at + P::size <= size; at += P::size) {
        sum = multiply_add(P::load(a + at), P::load(b + at), sum);
    }
    if (at < size) {
        sum = multiply_add(P::load(a + at, size - at), P::load(b + at, size - at), sum);
    }
    return sum.sum();
}

/// g++ takes a function that only prefetches, such as Eigen's, to do nothing, and drops its calls.
EIGEN_ALWAYS_INLINE void prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
    __builtin_prefetch(address);
    asm volatile("");
#endif
}

/// Asks for a row that will soon be read, where the processor cannot guess which.
template <Real Scalar>
EIGEN_ALWAYS_INLINE void prefetch(Index size, const Scalar* row) {
    for (Index at = 0; at < size; at += 64 / Index{sizeof(Scalar)}) {
        prefetch(row + at);
    }
}

/// out += factor * in
template <Real Scalar>
EIGEN_ALWAYS_INLINE void add_scaled(Index size, Scalar* out, Scalar factor, const Scalar* in) {
    using P = Pack<Scalar>;
    map_packs(size, out, [&](P old, P x) { return multiply_add(P::all(factor), x, old); }, out, in);
}

}  // namespace hgnn::detail
