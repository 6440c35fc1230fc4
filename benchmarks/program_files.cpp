// Prints each program as hgnn reads it, as a line of JSON, for program_files.py to compare.
// With --write it also writes each FILE as FILE.hgnn.mps and FILE.hgnn.lp.
// Usage: hgnn_bench_program_files [--write] FILE...
#include <iostream>
#include <nlohmann/json.hpp>

#include "hgnn/formats/program_file.hpp"
#include "hgnn/formats/text.hpp"

namespace {

nlohmann::json describe_program(const hgnn::Program& program) {
    // As text, since JSON has no infinity.
    const auto texts = [](const hgnn::Vector& numbers) {
        std::vector<std::string> list(numbers.size());
        std::ranges::transform(numbers, list.begin(), hgnn::tools::shortest<double>);
        return list;
    };
    nlohmann::json entries = nlohmann::json::array();
    for (hgnn::Index j = 0; j < program.rows(); ++j) {
        program.matrix().for_each_in_row(
            j, [&](hgnn::Index i, double value) { entries.push_back({j, i, value}); });
    }
    const hgnn::ProgramTerms& terms = program.terms();
    return {{"direction", program.direction()},
            {"constant", terms.constant},
            {"names", terms.variable_names},
            {"costs", texts(terms.objective)},
            {"lower", texts(terms.lower)},
            {"upper", texts(terms.upper)},
            {"row_lower", texts(terms.row_lower)},
            {"row_upper", texts(terms.row_upper)},
            {"integer", terms.integer},
            {"entries", entries}};
}

}  // namespace

int main(int argc, char** argv) {
    const bool write = argc > 1 && argv[1] == std::string("--write");
    for (int n = write ? 2 : 1; n < argc; ++n) {
        try {
            const hgnn::Program program = hgnn::read_program_file(argv[n]).program;
            for (const char* ending : {".hgnn.mps", ".hgnn.lp"}) {
                if (write) {
                    hgnn::write_program_file(std::string(argv[n]) + ending, program);
                }
            }
            std::cout << describe_program(program) << '\n';
        } catch (const std::exception& error) {
            std::cout << nlohmann::json{{"refused", error.what()}} << '\n';
        }
    }
}
