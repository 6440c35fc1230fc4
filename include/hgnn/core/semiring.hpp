// What the entries of a relation mean. In a product, `multiply` joins the steps of one path and
// `add` joins the paths between two vertices.
#pragma once

#include <concepts>
#include <cstdint>
#include <limits>

#include "hgnn/core/error.hpp"
#include "hgnn/core/matrix.hpp"

namespace hgnn {

template <class Ring>
concept Semiring = requires(typename Ring::Value value) {
    { Ring::zero() } -> std::same_as<typename Ring::Value>;
    { Ring::one() } -> std::same_as<typename Ring::Value>;
    { Ring::add(value, value) } -> std::same_as<typename Ring::Value>;
    { Ring::multiply(value, value) } -> std::same_as<typename Ring::Value>;
};

/// Whether a path exists. A pattern stores no values.
struct Pattern {
    using Value = bool;
    static constexpr Value zero() { return false; }
    static constexpr Value one() { return true; }
    static constexpr Value add(Value a, Value b) { return a || b; }
    static constexpr Value multiply(Value a, Value b) { return a && b; }
};

/// The same with stored values, so that an entry may be false.
struct Boolean : Pattern {};

/// The length of the shortest path. An entry of 0 is an edge of no length, and no entry is
/// infinity.
template <Real Scalar>
struct MinPlus {
    using Value = Scalar;
    static constexpr Value zero() { return std::numeric_limits<Scalar>::infinity(); }
    static constexpr Value one() { return 0; }
    static constexpr Value add(Value a, Value b) { return b < a ? b : a; }
    static constexpr Value multiply(Value a, Value b) { return a + b; }
};

/// How many paths there are. A count never wraps around: overflow throws LimitError.
template <std::unsigned_integral Count = std::uint64_t>
struct PathCount {
    using Value = Count;
    static constexpr Value zero() { return 0; }
    static constexpr Value one() { return 1; }
    static Value add(Value a, Value b) {
        require_fit(a <= most - b);
        return static_cast<Value>(a + b);
    }
    static Value multiply(Value a, Value b) {
        require_fit(b <= 1 || a <= most / b);
        return static_cast<Value>(a * b);
    }

private:
    static constexpr Value most = std::numeric_limits<Count>::max();
    static void require_fit(bool fits) {
        detail::require<LimitError>(fits, "path count overflow: a count does not fit in ",
                                    std::numeric_limits<Count>::digits,
                                    " bits; use a wider count or Weighted<double>");
    }
};

/// The sum over paths of the product of their weights: the ordinary matrix product.
template <Real Scalar>
struct Weighted {
    using Value = Scalar;
    static constexpr Value zero() { return 0; }
    static constexpr Value one() { return 1; }
    static constexpr Value add(Value a, Value b) { return a + b; }
    static constexpr Value multiply(Value a, Value b) { return a * b; }
};

}  // namespace hgnn
