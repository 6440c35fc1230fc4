// The form on which the MWU for packing and covering programs works. With P >= 0:
//
//     packing:   maximise sum(x)   with P x <= 1,    x >= 0
//     covering:  minimise sum(y)   with P^T y >= 1,  y >= 0
//
// Each is the other's dual, so a feasible point of one bounds the other.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "hgnn/opt/sides.hpp"

namespace hgnn {

class PackingSystem {
public:
    /// None unless the program is one of the two, once its variables are counted from their lower
    /// bounds, and has an optimum. In a covering program, no upper bound may matter.
    static std::optional<PackingSystem> of(const Program& program) {
        // Counting from a far lower bound would round the answer away.
        if (!(-program.terms().lower.cwiseMin(0).dot(
                  program.terms().objective.cwiseAbs().cwiseMax(1)) < 1e9)) {
            return std::nullopt;
        }
        const detail::Sides sides(program);
        const Vector needs = Vector::Map(sides.values.data(), sides.matrix.rows()) -
                             detail::times(sides.matrix, program.terms().lower);
        // Of the rows a . x >= need that x >= 0 does not meet anyway, whether some ask for more,
        // and whether some for less.
        std::vector<Vertex> binding;
        bool more = false;
        bool less = false;
        for (Vertex row = 0; row < sides.matrix.rows(); ++row) {
            const auto entries = sides.matrix.values().subspan(sides.matrix.offsets()[row],
                                                               sides.matrix.row(row).size());
            const bool falls = std::ranges::any_of(entries, [](double a) { return a < 0; });
            if (falls || needs[row] > 0) {
                binding.push_back(row);
                less = less || falls;
                more = more || needs[row] > 0 ||
                       std::ranges::any_of(entries, [](double a) { return a > 0; });
            }
        }
        PackingSystem system(program, more);
        const Coefficients rows = select_rows(sides.matrix, binding);
        if ((more && less) ||
            !(more ? system.cover(rows, needs(binding)) : system.pack(rows, -needs(binding)))) {
            return std::nullopt;
        }
        system.transposed_ = transpose(system.matrix_);
        return system;
    }

    [[nodiscard]] const Coefficients& matrix() const { return matrix_; }  ///< P; no column is empty
    [[nodiscard]] const Coefficients& transposed() const { return transposed_; }
    /// Whether the program is the covering one.
    [[nodiscard]] bool covers() const { return covers_; }

    /// The program's point for y if it covers, and else for x.
    [[nodiscard]] Vector point(const Vector& own) const {
        Vector x = start_;
        for (std::size_t n = 0; n < variables_.size(); ++n) {
            x[variables_[n]] += own[static_cast<Index>(n)] / std::abs(costs_[variables_[n]]);
        }
        return x.cwiseMin(upper_);
    }

    /// The program's objective for such a sum.
    [[nodiscard]] double objective(double sum) const {
        return base_ + (covers_ ? direction_ : -direction_) * sum;
    }

private:
    PackingSystem(const Program& program, bool covers)
        : covers_(covers),
          direction_(program.direction()),
          base_(program.objective(program.terms().lower)),
          costs_(direction_ * program.terms().objective),
          start_(program.terms().lower),
          upper_(program.terms().upper) {}

    /// A variable that costs nothing meets all its rows, and they leave.
    bool cover(const Coefficients& rows, const Vector& needs) {
        const Coefficients columns = transpose(rows);
        std::vector<Vertex> numbers(rows.rows());  // -1 for those that leave
        for (Vertex j = 0; j < columns.rows(); ++j) {
            if (start_[j] == upper_[j]) {
                continue;
            }
            double enough = 0;
            columns.for_each_in_row(j, [&](Index i, double a) {
                enough = a > 0 ? std::max(enough, needs[i] / a) : enough;
                numbers[i] = a > 0 && costs_[j] == 0 ? -1 : numbers[i];
            });
            if (costs_[j] < 0 || start_[j] + enough > upper_[j]) {
                return false;
            }
            upper_[j] = start_[j] + enough;
            costs_[j] > 0 ? variables_.push_back(j) : static_cast<void>(start_[j] = upper_[j]);
        }
        Vertex count = 0;
        std::ranges::for_each(numbers, [&](Vertex& number) { number = number < 0 ? -1 : count++; });
        matrix_ = detail::build_rows<Weighted<double>, Vertex>(
            std::ssize(variables_), count, [&](Index n, auto emit) {
                columns.for_each_in_row(variables_[n], [&](Index i, double a) {
                    if (a > 0 && numbers[i] >= 0) {
                        emit(numbers[i], a / needs[i] / costs_[variables_[n]]);
                    }
                });
            });
        return has_no_empty_column();
    }

    /// The rows are -a . x >= -room. An upper bound that no row implies becomes one.
    bool pack(const Coefficients& rows, const Vector& rooms) {
        const Coefficients columns = transpose(rows);
        std::vector<Coefficients::Entry> entries;
        auto count = static_cast<Vertex>(rows.rows());
        for (Vertex j = 0; j < columns.rows(); ++j) {
            double most = infinity;
            columns.for_each_in_row(
                j, [&](Index i, double a) { most = a < 0 ? std::min(most, rooms[i] / -a) : most; });
            const double range = upper_[j] - start_[j];
            if (costs_[j] >= 0 || std::min(most, range) == 0) {
                continue;
            }
            const auto own = static_cast<Vertex>(variables_.size());
            variables_.push_back(j);
            columns.for_each_in_row(j, [&](Index i, double a) {
                if (a < 0) {
                    entries.push_back({static_cast<Vertex>(i), own, a / rooms[i] / costs_[j]});
                }
            });
            if (range < most) {
                entries.push_back({count++, own, 1 / range / -costs_[j]});
            }
        }
        matrix_ = {count, std::ssize(variables_), entries};
        return has_no_empty_column();
    }

    /// Such a column is a row that nothing covers, or a variable that nothing stops.
    [[nodiscard]] bool has_no_empty_column() const {
        std::vector<bool> used(matrix_.cols());
        for (Index at = 0; at < matrix_.entries(); ++at) {
            used[matrix_.columns()[at]] = true;
        }
        return std::ranges::count(used, false) == 0;
    }

    bool covers_;
    double direction_;
    double base_;
    Vector costs_;  // to minimise
    Vector start_;
    Vector upper_;
    std::vector<Vertex> variables_;  // the program's, for each element of y or of x
    Coefficients matrix_;
    Coefficients transposed_;
};

}  // namespace hgnn
