// hgnn mip solve
#include "cli/solve/methods.hpp"
#include "support/stop_signal.hpp"

namespace solve {

void solve_one(const Arguments& arguments) {
    require_csv_place(arguments.out);
    Methods methods(arguments, hgnn::infinity);
    const hgnn::Program program = read(arguments.path);
    const auto& stop = examples::listen_for_stop();
    methods.options.stop = &stop;
    methods.options.on_solution = [](const hgnn::Incumbent& found) {
        std::cerr << "found " << hgnn::tools::shortest(found.objective + 0.0) << " after "
                  << hgnn::tools::with_decimals(found.seconds, 1) << " s\n";
    };
    const hgnn::MipResult result = methods.all[0].solve(program, methods.options);
    Json report = to_json(result);
    report["method"] = methods.all[0].name();
    print_result(arguments.json, report);
    if (result.status == hgnn::Status::limit && result.seconds < methods.options.seconds &&
        methods.all[0].restricts() && !stop) {
        std::cerr << "note: the search gave no solution; raise --flips, or solve without it\n";
    }
    if (!arguments.out.empty() && result.objective) {
        write_values(arguments.out, "variable,value", program.terms().variable_names, result.x);
    } else if (!arguments.out.empty()) {
        std::cerr << "note: there is no solution to write to " << arguments.out << '\n';
    }
    hgnn::tools::require<hgnn::Cancelled>(!stop, "solving was stopped");
}

}  // namespace solve
