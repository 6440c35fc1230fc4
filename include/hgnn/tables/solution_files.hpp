// Solutions and biases as tables, by the names of the variables.
#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "hgnn/formats/csv_output.hpp"
#include "hgnn/opt/biases.hpp"
#include "hgnn/tables/table.hpp"

namespace hgnn {
namespace detail {

/// Calls take(variable, number) for each row of a table that has the column "variable".
void read_by_variable(Table& table, const Program& program, const char* column, const auto& take) {
    std::unordered_map<std::string, Index> numbers;
    for (Index i = 0; const std::string& name : program.terms().variable_names) {
        numbers.emplace('\'' + name, i);  // as csv_cell() writes a name such as "-x"
        numbers[name] = i++;
    }
    NumberReader reader = table.number_reader();
    const std::size_t names = table.column("variable");
    const std::size_t values = table.column(column);
    while (table.next()) {
        const auto found = numbers.find(std::string(table[names]));
        if (found == numbers.end()) {
            table.fail("the program has no variable ", excerpt(table[names]));
        }
        const auto value = reader.read(table[values], table.line());
        if (!value) {
            table.fail(excerpt(table[values]), " is not a number");
        }
        if (!take(found->second, *value)) {
            table.fail("the variable ", excerpt(table[names]), " is listed twice");
        }
    }
    reader.finish();
}

}  // namespace detail

/// The columns are "variable", "value" and, if there are several solutions, "solution", which is
/// any name. A variable that a solution does not list is 0. Throws if one is not feasible.
inline std::vector<Vector> read_solutions(const std::filesystem::path& file,
                                          const Program& program) {
    constexpr Index most_numbers = Index{1} << 28U;
    detail::Table table(file, {"variable", "value"});
    const auto named = std::ranges::find_if(table.header(), [](const std::string& name) {
        return detail::same_letters(name, "solution");
    });
    std::map<std::string, std::size_t> numbers;
    std::vector<Vector> solutions;
    detail::read_by_variable(table, program, "value", [&](Index variable, double value) {
        const auto [place, is_new] = numbers.emplace(
            named == table.header().end() ? "" : table[named - table.header().begin()],
            solutions.size());
        if (is_new) {
            detail::require<LimitError>(std::ssize(solutions) * program.variables() < most_numbers,
                                        file.string(), ": the solutions would take over 2 GiB");
            solutions.emplace_back(Vector::Constant(program.variables(), infinity));
        }
        return std::exchange(solutions[place->second][variable], value) == infinity;
    });
    detail::require<DataError>(!solutions.empty(), file.string(), ": there is no solution");
    for (const auto& [name, number] : numbers) {
        Vector& x = solutions[number];
        x = (x.array() == infinity).select(0, x);
        if (const auto cause = detail::infeasibility(program, x)) {
            detail::fail<DataError>(file.string(), ": the solution ",
                                    name.empty() ? "" : detail::excerpt(name) + ' ',
                                    "is not feasible: ", *cause);
        }
    }
    return solutions;
}

inline void write_solutions(const std::filesystem::path& file, const Program& program,
                            std::span<const Vector> solutions) {
    detail::write_file(file, [&](std::ostream& out) {
        out << "solution,variable,value\n";
        for (Index n = 1; const Vector& x : solutions) {
            detail::require_shape(x, program.variables(), 1, "a solution");
            for (Index i = 0; i < x.size(); ++i) {
                if (x[i] != 0 || i == 0) {  // so that a solution of zeros has a line too
                    out << n << ',' << detail::csv_cell(program.terms().variable_names[i]) << ','
                        << detail::shortest(x[i]) << '\n';
                }
            }
            ++n;
        }
    });
}

/// The columns are "variable" and "bias".
inline Biases read_biases(const std::filesystem::path& file, const Program& program) try {
    detail::Table table(file, {"variable", "bias"});
    Biases biases(program.variables());
    detail::read_by_variable(table, program, "bias", [&](Index variable, double bias) {
        return !std::exchange(biases[variable], bias);
    });
    detail::require_valid(biases, program);
    return biases;
} catch (const ArgumentError& error) {
    detail::fail<DataError>(file.string(), ": ", error.what());
}

inline void write_biases(const std::filesystem::path& file, const Program& program,
                         const Biases& biases) {
    detail::require_valid(biases, program);
    detail::write_file(file, [&](std::ostream& out) {
        out << "variable,bias\n";
        for (Index i = 0; i < program.variables(); ++i) {
            if (biases[i]) {
                out << detail::csv_cell(program.terms().variable_names[i]) << ','
                    << detail::shortest(*biases[i]) << '\n';
            }
        }
    });
}

}  // namespace hgnn
