// A linear or integer program:
//
//     minimise or maximise  objective . x + constant
//     subject to            row_lower <= A x <= row_upper,  lower <= x <= upper
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/aggregate.hpp"
#include "hgnn/core/algebra.hpp"
#include "hgnn/core/sparse.hpp"

namespace hgnn {

using Vector = Eigen::VectorXd;

/// Constraints x variables.
using Coefficients = Relation<Weighted<double>>;

inline constexpr double infinity = std::numeric_limits<double>::infinity();

enum class Sense : std::uint8_t { minimize, maximize };

/// All of a program but its matrix. A list that is left empty gets the default beside it. So
/// A x >= b sets `row_lower`, A x <= b sets `row_upper`, and an equation or a range sets both.
struct ProgramTerms {
    Sense sense = Sense::minimize;
    Vector objective{};  ///< 0
    double constant = 0;
    Vector row_lower{};                         ///< -infinity
    Vector row_upper{};                         ///< infinity
    Vector lower{};                             ///< 0
    Vector upper{};                             ///< infinity
    std::vector<bool> integer{};                ///< false
    std::vector<std::string> variable_names{};  ///< x0, x1, ...
    std::vector<std::string> row_names{};       ///< r0, r1, ...
};

namespace detail {

/// For each row, the sum of term(entry, x[column]).
template <std::invocable<double, double> Term>
Vector sum_rows(const Coefficients& matrix, const Vector& x, const Term& term) {
    require(x.size() == matrix.cols(), "shape mismatch: the vector has ", x.size(),
            " elements, expected ", matrix.cols());
    Vector sums(matrix.rows());
    aggregate(
        matrix, [&](Index, Index j, double entry) { return term(entry, x[j]); },
        Sum<double>({sums.data(), static_cast<std::size_t>(sums.size())}));
    return sums;
}

inline Vector times(const Coefficients& matrix, const Vector& x) {
    return sum_rows(matrix, x, [](double entry, double value) { return entry * value; });
}

/// |matrix| |x|, the size of the numbers that a product adds up, which bounds its rounding.
inline Vector magnitudes(const Coefficients& matrix, const Vector& x) {
    return sum_rows(matrix, x, [](double entry, double value) { return std::abs(entry * value); });
}

/// The largest element, and 0 if none is positive.
inline double largest(const Vector& values) {
    return values.size() == 0 ? 0 : std::max(0.0, values.maxCoeff());
}

}  // namespace detail

/// Immutable.
///
///     const Program cover(a, {.objective = costs, .row_lower = Vector::Ones(a.rows())});
class Program {
public:
    Program(Coefficients matrix, ProgramTerms terms)
        : matrix_(std::move(matrix)), transposed_(transpose(matrix_)), terms_(std::move(terms)) {
        complete(terms_.objective, variables(), 0, "objective");
        complete(terms_.lower, variables(), 0, "lower");
        complete(terms_.upper, variables(), infinity, "upper");
        complete(terms_.row_lower, rows(), -infinity, "row_lower");
        complete(terms_.row_upper, rows(), infinity, "row_upper");
        require_size(terms_.integer, variables(), "integer");
        terms_.integer.resize(variables());
        complete(terms_.variable_names, variables(), "x", "variable_names");
        complete(terms_.row_names, rows(), "r", "row_names");
        detail::require(terms_.objective.allFinite() && std::isfinite(terms_.constant),
                        "the objective is not finite");
        require_intervals(terms_.lower, terms_.upper, terms_.variable_names, "variable");
        require_intervals(terms_.row_lower, terms_.row_upper, terms_.row_names, "row");
    }

    template <int Order, std::signed_integral EigenIndex>
    Program(const Eigen::SparseMatrix<double, Order, EigenIndex>& matrix, ProgramTerms terms)
        : Program(from_eigen<Weighted<double>>(matrix), std::move(terms)) {}

    Program(const ConstMatrixRef<double>& matrix, ProgramTerms terms)
        : Program(Eigen::SparseMatrix<double, Eigen::RowMajor>(matrix.sparseView()),
                  std::move(terms)) {}

    [[nodiscard]] Index rows() const { return matrix_.rows(); }
    [[nodiscard]] Index variables() const { return matrix_.cols(); }
    [[nodiscard]] const Coefficients& matrix() const { return matrix_; }
    [[nodiscard]] const Coefficients& transposed() const { return transposed_; }
    /// With every list at its full length.
    [[nodiscard]] const ProgramTerms& terms() const { return terms_; }

    [[nodiscard]] Index integers() const { return std::ranges::count(terms_.integer, true); }
    [[nodiscard]] bool is_binary(Index variable) const {
        detail::require_in_range(variable, variables(), "variable");
        return terms_.integer[variable] && terms_.lower[variable] >= 0 &&
               terms_.upper[variable] <= 1;
    }

    /// 1 or -1: the factor that makes the objective one to minimise.
    [[nodiscard]] double direction() const { return terms_.sense == Sense::minimize ? 1 : -1; }

    [[nodiscard]] double objective(const Vector& x) const {
        detail::require_shape(x, variables(), 1, "the point");
        return terms_.objective.dot(x) + terms_.constant;
    }

    /// The most by which x breaks a row or a bound. Integrality is not counted.
    [[nodiscard]] double violation(const Vector& x) const {
        const Vector activity = detail::times(matrix_, x);
        return !x.allFinite() ? infinity
                              : std::max({detail::largest(terms_.row_lower - activity),
                                          detail::largest(activity - terms_.row_upper),
                                          detail::largest(terms_.lower - x),
                                          detail::largest(x - terms_.upper)});
    }

    [[nodiscard]] Program without_objective() const {
        Program rest = *this;
        rest.terms_.objective.setZero();
        rest.terms_.constant = 0;
        return rest;
    }

    /// The same program with the row lower <= coefficients . x <= upper added last.
    [[nodiscard]] Program with_row(const Vector& coefficients, double lower, double upper,
                                   std::string name = "") const {
        detail::require_shape(coefficients, variables(), 1, "the new row");
        detail::require(coefficients.allFinite(), "the new row is not finite");
        ProgramTerms terms = terms_;
        terms.row_lower.conservativeResize(rows() + 1);
        terms.row_upper.conservativeResize(rows() + 1);
        terms.row_lower[rows()] = lower;
        terms.row_upper[rows()] = upper;
        terms.row_names.push_back(std::move(name));
        const auto list_row = [&](Index row, auto emit) {
            if (row < rows()) {
                matrix_.for_each_in_row(row, emit);
            }
            for (Index i = 0; row == rows() && i < variables(); ++i) {
                if (coefficients[i] != 0) {
                    emit(i, coefficients[i]);
                }
            }
        };
        return {detail::build_rows<Weighted<double>, Vertex>(rows() + 1, variables(), list_row),
                std::move(terms)};
    }

private:
    static void require_size(const auto& list, Index size, const char* what) {
        detail::require(std::ssize(list) == 0 || std::ssize(list) == size, "shape mismatch: '",
                        what, "' has ", std::ssize(list), " elements, expected ", size);
    }

    static void complete(Vector& list, Index size, double usual, const char* what) {
        require_size(list, size, what);
        if (list.size() == 0) {
            list.setConstant(size, usual);
        }
    }

    static void complete(std::vector<std::string>& names, Index size, const char* letter,
                         const char* what) {
        require_size(names, size, what);
        names.resize(size);
        for (Index n = 0; n < size; ++n) {
            if (names[n].empty()) {
                names[n].append(letter).append(std::to_string(n));
            }
        }
    }

    static void require_intervals(const Vector& lower, const Vector& upper,
                                  const std::vector<std::string>& names, const char* what) {
        for (Index n = 0; n < lower.size(); ++n) {
            detail::require(lower[n] <= upper[n] && lower[n] < infinity && upper[n] > -infinity,
                            what, " '", names[n], "' must lie between ", lower[n], " and ",
                            upper[n], ", which no number does");
        }
    }

    Coefficients matrix_;
    Coefficients transposed_;
    ProgramTerms terms_;
};

}  // namespace hgnn
