// hgnn lp
#include <cmath>

#include "cli/arguments.hpp"
#include "cli/solve/common.hpp"
#include "hgnn/models/variable_classes.hpp"
#include "hgnn/opt/solve_mwu.hpp"
#include "hgnn/opt/solve_pdhg.hpp"
#include "support/progress_display.hpp"

namespace cli {
namespace {

hgnn::LpResult run_lp_method(const hgnn::Program& program, const Arguments& arguments) {
    examples::ProgressDisplay display;
    const examples::Stopwatch stopwatch;
    hgnn::LpLimits limits{.seconds = arguments.seconds};
    limits.iterations = arguments.iterations.value_or(limits.iterations);
    // The iterations that are needed are not known, so the bar shows the time limit.
    limits.progress = [&](const hgnn::Progress& progress) {
        if (stopwatch.seconds() >= 1 && stopwatch.seconds() < limits.seconds) {
            display.show({"seconds", static_cast<hgnn::Index>(stopwatch.seconds()),
                          std::llround(std::ceil(std::min(limits.seconds, 1e9))),
                          hgnn::tools::concat("iteration ", progress.done)});
        }
        return true;
    };
    if (arguments.lp_method == "mwu") {
        return solve_mwu(program,
                         {arguments.tolerance.value_or(hgnn::MwuOptions().epsilon), limits});
    }
    return solve_pdhg(program,
                      {arguments.tolerance.value_or(hgnn::PdhgOptions().tolerance), limits});
}

void write_lp_answer(const std::string& file, const hgnn::ProgramTerms& terms,
                     const hgnn::LpResult& result) {
    if (result.status == hgnn::Status::infeasible) {
        solve::write_values(file, "row,multiplier", terms.row_names, result.certificate);
    } else if (result.status == hgnn::Status::unbounded) {
        solve::write_values(file, "variable,ray", terms.variable_names, result.certificate);
    } else {
        solve::write_values(file, "variable,value", terms.variable_names, result.x);
    }
}

}  // namespace

void lp(const Arguments& arguments) {
    solve::require_csv_place(arguments.out);
    const hgnn::Program program = solve::read(arguments.dataset);
    if (program.integers() > 0) {
        std::cerr << "note: solving the linear relaxation, in which the " << program.integers()
                  << " integer variables are continuous; hgnn mip solve keeps them whole\n";
    }
    const hgnn::LpResult result = run_lp_method(program, arguments);
    examples::Json report = {{"status", name_of(result.status)},
                             {"objective", examples::or_null(result.objective)},
                             {"bound", examples::or_null(result.bound)},
                             {"violation", result.violation},
                             {"iterations", result.iterations},
                             {"seconds", std::round(1e4 * result.seconds) / 1e4},
                             {"rows", program.rows()},
                             {"columns", program.variables()},
                             {"entries", program.matrix().entries()},
                             {"integers", program.integers()}};
    if (arguments.classes) {
        report["classes"] = hgnn::variable_classes(program).count;
    }
    solve::print_result(arguments.json, report);
    if (!arguments.out.empty()) {
        write_lp_answer(arguments.out, program.terms(), result);
    }
}

}  // namespace cli
