// hgnn mip solve
#include "solve/methods.hpp"

namespace solve {

void solve_one(const Arguments& arguments) {
    require_csv_place(arguments.out);
    const Methods methods(arguments, hgnn::infinity);
    const hgnn::Program program = read(arguments.path);
    const hgnn::MipResult result = methods.all[0].solve(program, methods.options);
    Json report = to_json(result);
    report["method"] = methods.all[0].name();
    print_result(arguments, report);
    if (result.status == hgnn::Status::limit && result.seconds < methods.options.seconds &&
        methods.all[0].name().find("search") != std::string::npos) {
        std::cerr << "note: the region of the search holds no solution; raise --flips\n";
    }
    if (!arguments.out.empty() && result.objective) {
        write_values(arguments.out, "variable,value", program.terms().variable_names, result.x);
    } else if (!arguments.out.empty()) {
        std::cerr << "note: there is no solution to write to " << arguments.out << '\n';
    }
}

}  // namespace solve
