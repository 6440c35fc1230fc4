// The scalar, index and dense matrix types used throughout.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <memory>
#include <new>
#include <numeric>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "hgnn/core/error.hpp"
#include "hgnn/core/types.hpp"
#include "hgnn/kernels/strips.hpp"

#ifdef HGNN_COMPILED
#include "hgnn/core/compiled.hpp"
#endif
#ifdef __linux__
#include <sys/mman.h>
#endif

static_assert(EIGEN_VERSION_AT_LEAST(3, 4, 0), "hgnn needs Eigen 3.4 or later");

namespace hgnn {

/// Row-major, so that the features of one vertex are contiguous.
template <Real Scalar>
using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <Real Scalar>
using MatrixRef = Eigen::Ref<Matrix<Scalar>>;

template <Real Scalar>
using ConstMatrixRef = Eigen::Ref<const Matrix<Scalar>>;

namespace tools {

/// Fails unless the matrix, or relation, is rows x cols.
template <class Dense>
void require_shape(const Dense& matrix, Index rows, Index cols, std::string_view what) {
    require(matrix.rows() == rows && matrix.cols() == cols, "shape mismatch: ", what, " is ",
            matrix.rows(), " x ", matrix.cols(), ", expected ", rows, " x ", cols);
}

/// Fails unless 0 <= value < count.
inline void require_in_range(Index value, Index count, std::string_view what) {
    require(value >= 0 && value < count, what, " ", value, " is out of range: there are ", count);
}

}  // namespace tools

namespace detail {

/// A large array on 4 KiB pages costs a fault per page to fill, and a TLB miss per scattered read.
inline void ask_for_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
    constexpr std::size_t huge_page = std::size_t{2} << 20U;
    if (std::align(huge_page, huge_page, data, bytes) != nullptr) {
        madvise(data, bytes / huge_page * huge_page,
                MADV_HUGEPAGE);  // a hint, which may be ignored
    }
#endif
}

/// Aligns to cache lines and leaves numbers uninitialised, so that a large array is written once,
/// by the threads that fill it.
template <class T>
struct RawAllocator {
    using value_type = T;
    static constexpr std::align_val_t cache_line{64};

    RawAllocator() = default;
    template <class U>
    RawAllocator(const RawAllocator<U>& /*other*/) {}

    T* allocate(std::size_t count) {
        void* data = ::operator new(count * sizeof(T), cache_line);
        ask_for_huge_pages(data, count * sizeof(T));
        return static_cast<T*>(data);
    }
    void deallocate(T* data, std::size_t /*count*/) { ::operator delete(data, cache_line); }

    template <class U>
    void construct(U* place) {
        ::new (static_cast<void*>(place)) U;
    }
    bool operator==(const RawAllocator&) const = default;
};

template <class T>
using RawVector = std::vector<T, RawAllocator<T>>;

/// False if two row-major matrices lie apart, or side by side as columns of a wider one.
template <class A, class B>
bool may_overlap(const A& a, const B& b) {
    const auto reaches = [](const auto& first, const auto& second) {
        const std::less<> before;
        const Index stride = first.outerStride();
        if (before(second.data(), first.data()) ||
            !before(second.data(), first.data() + (first.rows() - 1) * stride + first.cols())) {
            return false;
        }
        const Index column = stride > 0 ? (second.data() - first.data()) % stride : 0;
        return stride != second.outerStride() || column < first.cols() ||
               column + second.cols() > stride;
    };
    return a.size() > 0 && b.size() > 0 && (reaches(a, b) || reaches(b, a));
}

/// 0, 1, ..., count - 1
inline std::vector<Vertex> first_vertices(Index count) {
    std::vector<Vertex> vertices(count);
    std::iota(vertices.begin(), vertices.end(), 0);
    return vertices;
}

}  // namespace detail

/// A matrix whose memory only grows. Layers keep their saved state in buffers, so that every
/// training step after the first allocates nothing.
template <Real Scalar>
class Buffer {
public:
    /// Sets the shape. The content is unspecified until it is written.
    Eigen::Map<Matrix<Scalar>> resize(Index rows, Index cols) {
        // At least one row, since Eigen adds a block's offset to the pointer even if it is null.
        if (const Index size = std::max<Index>(rows, 1) * cols; std::ssize(storage_) < size) {
            storage_ = detail::RawVector<Scalar>(size);
        }
        rows_ = rows;
        cols_ = cols;
        return view();
    }

    Eigen::Map<Matrix<Scalar>> view() { return {storage_.data(), rows_, cols_}; }
    [[nodiscard]] Eigen::Map<const Matrix<Scalar>> view() const {
        return {storage_.data(), rows_, cols_};
    }
    [[nodiscard]] Index rows() const { return rows_; }
    [[nodiscard]] Index cols() const { return cols_; }

private:
    detail::RawVector<Scalar> storage_;
    Index rows_ = 0;
    Index cols_ = 0;
};

namespace detail {

/// Space for one call of a kernel. It lasts until this thread asks again.
template <Real Scalar>
Scalar* thread_room(Index size) {
    thread_local Buffer<Scalar> room;
    return room.resize(1, size).data();
}

/// The first element of a row. Unlike &matrix(row, 0), it is valid for a matrix without columns.
template <class Dense>
auto* row_data(Dense&& matrix, Index row) {
    return matrix.data() + row * matrix.outerStride();
}

}  // namespace detail
}  // namespace hgnn
