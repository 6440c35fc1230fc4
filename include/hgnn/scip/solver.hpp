// One run of SCIP on one program, which guidance and branching rules attach to.
//
//     scip::Solver solver(program, {.seconds = 20});
//     const MipResult result = solver.solve();
#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <exception>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/opt/mip_result.hpp"
#include "hgnn/scip/load.hpp"

namespace hgnn::scip {

enum class Settings : std::uint8_t {
    standard,   ///< SCIP's defaults
    root_cuts,  ///< cuts at the root only, and no restarts
    lean,       ///< no cuts, no restarts, and pscost branching
};

struct SolverOptions {
    Settings settings = Settings::standard;
    std::string branching{};    ///< one of SCIP's rules, such as "pscost", to go before its others
    double seconds = infinity;  ///< counted from the solver's construction, so inference is in it
    std::uint64_t seed = 0;
    /// Another thread or a signal handler may set it. The solver then acts as if its time were up.
    const std::atomic<bool>* stop = nullptr;
    std::function<void(const Incumbent&)> on_solution{};  ///< called with each better solution
};

/// Refers to its program, which must outlive it. Threads may each run their own solver.
class Solver {
public:
    explicit Solver(const Program& program, const SolverOptions& options = {})
        : options_(options),
          limit_(options.seconds),
          program_(&program),
          scip_(detail::make_scip()),
          variables_(detail::load_program(get(), program)) {
        detail::check(SCIPsetIntParam(get(), "randomization/randomseedshift",
                                      static_cast<int>(options.seed % (1U << 30U))));
        if (options.settings != Settings::standard) {
            detail::check(SCIPsetIntParam(get(), "presolving/maxrestarts", 0));
            detail::check(SCIPsetIntParam(get(), "separating/maxrounds", 0));
        }
        if (options.settings == Settings::lean) {
            detail::check(SCIPsetSeparating(get(), SCIP_PARAMSETTING_OFF, TRUE));
        }
        if (!options.branching.empty() || options.settings == Settings::lean) {
            prefer_branching(options.branching.empty() ? "pscost" : options.branching);
        }
        on_events<SCIP_EVENTTYPE_BESTSOLFOUND, record_incumbent>("incumbents");
        if (options.stop != nullptr) {
            on_events<SCIP_EVENTTYPE_PRESOLVEROUND | SCIP_EVENTTYPE_NODEFOCUSED |
                          SCIP_EVENTTYPE_LPEVENT | SCIP_EVENTTYPE_ROWADDEDLP,
                      heed_stop>("stop");
        }
    }
    explicit Solver(const Program&&, const SolverOptions& = {}) = delete;
    Solver(const Solver&) = delete;
    Solver& operator=(const Solver&) = delete;
    ~Solver() = default;

    /// For SCIP's own functions, such as those that set a parameter.
    [[nodiscard]] SCIP* get() const { return scip_.get(); }
    [[nodiscard]] const Program& program() const { return *program_; }
    /// SCIP's original variables, in the program's order.
    [[nodiscard]] const std::vector<SCIP_VAR*>& variables() const { return variables_; }

    [[nodiscard]] const SolverOptions& options() const { return options_; }
    [[nodiscard]] double elapsed() const { return limit_.elapsed(); }
    [[nodiscard]] double seconds_left() const { return stopped() ? 0 : limit_.left(); }
    [[nodiscard]] std::optional<double> best_objective() const {
        return incumbents_.empty() ? std::nullopt : std::optional(incumbents_.back().objective);
    }

    /// The best solution that adopt() took; empty if there is none.
    [[nodiscard]] const Vector& adopted() const { return adopted_; }

    /// Keeps the data of a plugin alive for as long as SCIP is.
    void keep(std::shared_ptr<void> data) { kept_.push_back(std::move(data)); }

    /// Starts from the solution of a solve that has just ended, if SCIP finds it feasible here.
    void adopt(const MipResult& other) {
        if (!other.objective) {
            return;
        }
        detail::require_shape(other.x, program_->variables(), 1, "the solution");
        Vector x = other.x;
        SCIP_SOL* solution = nullptr;
        SCIP_Bool feasible = FALSE;
        detail::check(SCIPcreateOrigSol(get(), &solution, nullptr));
        detail::check(SCIPsetSolVals(get(), solution, static_cast<int>(x.size()), variables_.data(),
                                     x.data()));
        detail::check(SCIPcheckSolOrig(get(), solution, &feasible, FALSE, FALSE));
        if (feasible != FALSE && improves(program_->objective(x))) {
            for (const auto& [seconds, objective] : other.incumbents) {
                note_incumbent(objective, elapsed() - other.seconds + seconds);
            }
            note_incumbent(program_->objective(x), elapsed());
            adopted_ = std::move(x);
            SCIP_Bool stored = FALSE;
            detail::check(SCIPaddSol(get(), solution, &stored));
        }
        detail::check(SCIPfreeSol(get(), &solution));
    }

    /// Runs code that SCIP has called back. An exception must not unwind through C, so it is kept,
    /// SCIP is asked to stop, and solve() throws it.
    template <std::invocable Body>
    SCIP_RETCODE guard(const Body& body) noexcept {
        try {
            if (!failure_) {
                body();
            }
            return SCIP_OKAY;
        } catch (...) {
            failure_ = std::current_exception();
            return SCIPinterruptSolve(get());
        }
    }

    /// choose() is called where an LP solution is fractional. It returns the variable to branch on,
    /// or null to leave this node to SCIP's rules.
    void branch_with(std::function<SCIP_VAR*()> choose) {
        const std::string name = detail::concat("hgnn", rules_.size());
        SCIP_BRANCHRULE* rule = nullptr;
        detail::check(SCIPincludeBranchruleBasic(
            get(), &rule, name.c_str(), "a rule of hgnn", 2 * preferred, -1, 1,
            reinterpret_cast<SCIP_BRANCHRULEDATA*>(&rules_.emplace_back(this, std::move(choose)))));
        detail::check(SCIPsetBranchruleExecLp(get(), rule, branch));
    }

    /// Adds a row that may cut off the best solutions. The result is then at best `feasible`, and
    /// has no bound.
    void restrict(const Vector& coefficients, double upper) {
        detail::require_shape(coefficients, program_->variables(), 1, "the restricting row");
        Vector values = coefficients;
        SCIP_CONS* row = nullptr;
        detail::check(SCIPcreateConsBasicLinear(get(), &row, "restriction",
                                                static_cast<int>(values.size()), variables_.data(),
                                                values.data(), -SCIPinfinity(get()), upper));
        restricted_ = true;
        detail::check(SCIPaddCons(get(), row));
        detail::check(SCIPreleaseCons(get(), &row));
    }

    MipResult solve() {
        const detail::ScipErrors errors;
        detail::check(
            SCIPsetRealParam(get(), "limits/time",
                             std::clamp(SCIPgetSolvingTime(get()) + seconds_left(), 0.0, 1e20)));
        const SCIP_RETCODE code = SCIPsolve(get());
        if (failure_) {
            std::rethrow_exception(failure_);
        }
        if (code != SCIP_OKAY) {
            detail::fail<NumericError>("SCIP failed: ", errors.cause(code));
        }
        MipResult result{.status = status(), .nodes = SCIPgetNTotalNodes(get())};
        if (SCIP_SOL* best = SCIPgetBestSol(get());
            best != nullptr && result.status != Status::unbounded) {
            result.x = values(best);
            result.objective = SCIPgetSolOrigObj(get(), best);
            note_incumbent(*result.objective, elapsed());
        }
        // A restriction, or the time limit, may have kept it out of SCIP's solutions.
        if (adopted_.size() > 0 &&
            (result.status == Status::limit || result.status == Status::feasible) &&
            (!result.objective ||
             program_->direction() * (program_->objective(adopted_) - *result.objective) < 0)) {
            result.status = Status::feasible;
            result.x = adopted_;
            result.objective = program_->objective(adopted_);
        }
        if (const double bound = SCIPgetDualbound(get());
            !restricted_ && SCIPisInfinity(get(), std::abs(bound)) == FALSE) {
            result.bound = bound;
        }
        result.incumbents = incumbents_;
        result.seconds = limit_.elapsed();
        return result;
    }

    /// A solution of SCIP's, in the program's variables.
    [[nodiscard]] Vector values(SCIP_SOL* solution) const {
        Vector x(program_->variables());
        for (Index i = 0; i < x.size(); ++i) {
            x[i] = SCIPgetSolVal(get(), solution, variables_[i]);
            // Only rounding noise is taken away: more could break a row with large entries.
            if (program_->terms().integer[i] && std::abs(x[i] - std::round(x[i])) < 1e-9) {
                x[i] = std::round(x[i]);
            }
        }
        return x;
    }

private:
    using Rule = std::pair<Solver*, std::function<SCIP_VAR*()>>;
    static constexpr int preferred = 1'000'000;  // above the priority of every default plugin

    void prefer_branching(const std::string& name) const {
        SCIP_BRANCHRULE* rule = SCIPfindBranchrule(get(), name.c_str());
        detail::require(rule != nullptr, "SCIP has no branching rule '", name,
                        "'; try relpscost, pscost or fullstrong");
        detail::check(SCIPsetBranchrulePriority(get(), rule, preferred));
    }

    static SCIP_RETCODE branch(SCIP* scip, SCIP_BRANCHRULE* rule, SCIP_Bool /*may_add_rows*/,
                               SCIP_RESULT* result) noexcept {
        const Rule& own = *reinterpret_cast<Rule*>(SCIPbranchruleGetData(rule));
        *result = SCIP_DIDNOTRUN;
        return own.first->guard([&] {
            if (SCIP_VAR* variable = own.second()) {
                detail::check(SCIPbranchVar(scip, variable, nullptr, nullptr, nullptr));
                *result = SCIP_BRANCHED;
            }
        });
    }

    /// Has SCIP call `React` at these events.
    template <SCIP_EVENTTYPE Events, void (*React)(Solver&, SCIP_EVENT*)>
    void on_events(const char* name) {
        const auto call = [](SCIP* /*scip*/, SCIP_EVENTHDLR* handler, SCIP_EVENT* event,
                             SCIP_EVENTDATA* /*data*/) noexcept {
            Solver& self = *reinterpret_cast<Solver*>(SCIPeventhdlrGetData(handler));
            return self.guard([&] { React(self, event); });
        };
        const auto listen = [](SCIP* scip, SCIP_EVENTHDLR* handler) noexcept {
            return SCIPcatchEvent(scip, Events, handler, nullptr, nullptr);
        };
        SCIP_EVENTHDLR* handler = nullptr;
        detail::check(SCIPincludeEventhdlrBasic(get(), &handler, name, name, call,
                                                reinterpret_cast<SCIP_EVENTHDLRDATA*>(this)));
        detail::check(SCIPsetEventhdlrInit(get(), handler, listen));
    }

    static void record_incumbent(Solver& self, SCIP_EVENT* event) {
        self.note_incumbent(SCIPgetSolOrigObj(self.get(), SCIPeventGetSol(event)), self.elapsed());
    }

    static void heed_stop(Solver& self, SCIP_EVENT* /*event*/) {
        if (self.stopped()) {
            detail::check(SCIPinterruptSolve(self.get()));
        }
    }

    [[nodiscard]] bool stopped() const { return options_.stop != nullptr && *options_.stop; }

    [[nodiscard]] bool improves(double objective) const {
        return incumbents_.empty() ||
               program_->direction() * (objective - incumbents_.back().objective) < -1e-9;
    }

    void note_incumbent(double objective, double seconds) {
        if (improves(objective)) {
            incumbents_.push_back({seconds, objective});
            if (options_.on_solution) {
                options_.on_solution(incumbents_.back());
            }
        }
    }

    [[nodiscard]] Status status() const {
        const SCIP_STATUS status = SCIPgetStatus(get());
        if (status == SCIP_STATUS_UNBOUNDED) {
            return Status::unbounded;
        }
        if (status == SCIP_STATUS_INFORUNBD && !program_->terms().objective.isZero(0)) {
            return infeasible_or_unbounded();
        }
        if (!restricted_ && status == SCIP_STATUS_OPTIMAL) {
            return Status::optimal;
        }
        if (!restricted_ && status == SCIP_STATUS_INFEASIBLE) {
            return Status::infeasible;
        }
        return SCIPgetNSols(get()) > 0 ? Status::feasible : Status::limit;
    }

    /// SCIP has found a ray, so it remains to see whether there is a point.
    [[nodiscard]] Status infeasible_or_unbounded() const {
        const Program points = program_->without_objective();
        SolverOptions options = options_;
        options.seconds = std::max(seconds_left(), 1e-6);
        const MipResult result = Solver(points, options).solve();
        if (restricted_ || result.status == Status::limit) {
            return Status::limit;
        }
        return result.objective ? Status::unbounded : Status::infeasible;
    }

    SolverOptions options_;
    detail::TimeLimit limit_;
    const Program* program_;
    std::exception_ptr failure_;
    std::list<Rule> rules_;
    std::vector<std::shared_ptr<void>> kept_;
    Vector adopted_;
    std::vector<Incumbent> incumbents_;
    bool restricted_ = false;
    detail::ScipHandle scip_;  // after what its callbacks use, so that it is freed first
    std::vector<SCIP_VAR*> variables_;
};

}  // namespace hgnn::scip
