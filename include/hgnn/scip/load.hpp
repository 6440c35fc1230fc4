// Hands a program to SCIP.
#pragma once

#include <algorithm>
#include <vector>

#include "hgnn/opt/program.hpp"
#include "hgnn/scip/calls.hpp"

namespace hgnn::detail {

/// Adds the program to an empty SCIP, and returns its variables, which SCIP owns.
inline std::vector<SCIP_VAR*> load_program(SCIP* scip, const Program& program) {
    const ProgramTerms& terms = program.terms();
    const auto finite = [&](double bound) {
        return std::clamp(bound, -SCIPinfinity(scip), SCIPinfinity(scip));
    };
    const ScipErrors errors;
    const auto accept = [&](SCIP_RETCODE code) {
        if (code != SCIP_OKAY) {
            fail("SCIP does not accept the program: ", errors.cause(code));
        }
    };
    accept(SCIPcreateProbBasic(scip, "program"));
    accept(SCIPsetObjsense(
        scip, terms.sense == Sense::minimize ? SCIP_OBJSENSE_MINIMIZE : SCIP_OBJSENSE_MAXIMIZE));
    accept(SCIPaddOrigObjoffset(scip, terms.constant));
    std::vector<SCIP_VAR*> variables;
    for (Index i = 0; i < program.variables(); ++i) {
        const SCIP_VARTYPE whole =
            program.is_binary(i) ? SCIP_VARTYPE_BINARY : SCIP_VARTYPE_INTEGER;
        SCIP_VAR* variable = nullptr;
        accept(SCIPcreateVarBasic(scip, &variable, terms.variable_names[i].c_str(),
                                  finite(terms.lower[i]), finite(terms.upper[i]),
                                  terms.objective[i],
                                  terms.integer[i] ? whole : SCIP_VARTYPE_CONTINUOUS));
        accept(SCIPaddVar(scip, variable));
        variables.push_back(variable);
        accept(SCIPreleaseVar(scip, &variable));
    }
    std::vector<SCIP_VAR*> members;
    std::vector<double> values;
    for (Index j = 0; j < program.rows(); ++j) {
        members.clear();
        values.clear();
        program.matrix().for_each_in_row(j, [&](Index i, double value) {
            members.push_back(variables[i]);
            values.push_back(value);
        });
        SCIP_CONS* row = nullptr;
        accept(SCIPcreateConsBasicLinear(
            scip, &row, terms.row_names[j].c_str(), static_cast<int>(members.size()),
            members.data(), values.data(), finite(terms.row_lower[j]), finite(terms.row_upper[j])));
        accept(SCIPaddCons(scip, row));
        accept(SCIPreleaseCons(scip, &row));
    }
    return variables;
}

}  // namespace hgnn::detail
