// The plain types that all of hgnn uses. They need no other library.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

/// Marks a definition in an -inl.hpp file. With HGNN_COMPILED, only hgnn::compiled includes those.
#ifdef HGNN_COMPILED
#define HGNN_INLINE
#else
#define HGNN_INLINE inline
#endif

namespace hgnn {

template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;

/// Counts, sizes and positions.
using Index = std::ptrdiff_t;

/// A vertex's number, and the default width of a relation's column indices.
using Vertex = std::int32_t;

/// Seconds since 1970-01-01 UTC, or in data whose times are plain numbers, such a number.
using Time = double;

/// What a batch is made for. One for training also holds what the backward pass reads.
enum class Purpose : std::uint8_t { training, inference };

/// The bytes that the relations of one expansion or one batch may take, unless set otherwise.
inline constexpr std::size_t default_memory_budget = std::size_t{4} << 30U;

}  // namespace hgnn
