// What the solvers of linear programs are given, and what they answer.
#pragma once

#include <limits>
#include <optional>

#include "hgnn/core/progress.hpp"
#include "hgnn/opt/program.hpp"
#include "hgnn/opt/status.hpp"

namespace hgnn {

/// When to give up and answer `limit`.
struct LpLimits {
    Index iterations = std::numeric_limits<Index>::max();
    double seconds = 60;
    ProgressCallback progress{};
};

struct LpResult {
    Status status = Status::limit;
    Vector x{};                         ///< the answer; at a limit, the point that was reached
    std::optional<double> objective{};  ///< of x, where the status is optimal or feasible
    double violation = 0;               ///< of x
    std::optional<double> bound{};      ///< from MWU: no feasible point is better
    Vector duals{};  ///< from PDHG, if optimal: the objective's slope in each row's side
    /// For proves_infeasible() or proves_unbounded(), where that is the status.
    Vector certificate{};
    Index iterations = 0;
    double seconds = 0;
};

namespace detail {

/// Counts the iterations and the time of all the parts of one solve.
class LpBudget {
public:
    explicit LpBudget(const LpLimits& limits) : limits_(limits), time_(limits.seconds) {
        require(limits.iterations >= 1, "the iteration limit must be at least 1, got ",
                limits.iterations);
    }

    /// Takes one iteration, unless a limit is reached.
    bool take() {
        constexpr Index between_looks = 64;
        if (!spent_ && used_ > 0 && used_ % between_looks == 0) {
            spent_ = time_.reached();
            report(limits_.progress, {"solving", used_, limits_.iterations});
        }
        spent_ = spent_ || used_ == limits_.iterations;
        used_ += spent_ ? 0 : 1;
        return !spent_;
    }

    /// Fills in what follows from the status and x.
    [[nodiscard]] LpResult finish(const Program& program, LpResult result) const {
        if (result.status == Status::optimal || result.status == Status::feasible) {
            result.objective = program.objective(result.x);
        }
        result.violation = program.violation(result.x);
        result.iterations = used_;
        result.seconds = time_.elapsed();
        return result;
    }

private:
    LpLimits limits_;
    TimeLimit time_;
    Index used_ = 0;
    bool spent_ = false;
};

}  // namespace detail
}  // namespace hgnn
