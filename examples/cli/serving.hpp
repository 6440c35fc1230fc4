// What the commands that apply a saved run share.
#pragma once

#include <unistd.h>

#include <string>
#include <utility>

#include "cli/common.hpp"
#include "hgnn/formats/csv_output.hpp"

namespace cli {

inline hgnn::ServiceOptions service_options(const Arguments& arguments) {
    return {load_options(arguments), arguments.memory_budget(), arguments.at,
            arguments.vertices.empty(), false};
}

/// The command's run on the command's data.
inline hgnn::Service load_service(const Arguments& arguments) {
    const hgnn::Service run(arguments.run);
    hgnn::Service service = run.with_data(arguments.dataset, service_options(arguments));
    describe(arguments, service.data());
    print_notes(arguments, service.notes());
    return service;
}

/// A file must have the ids as they are, and a terminal must not obey them.
inline std::string output_cell(const std::string& text) {
    static const bool terminal = isatty(STDOUT_FILENO) != 0;
    return hgnn::tools::csv_cell(terminal ? printable(text) : text);
}

void print_recommendations(const Arguments& arguments, const hgnn::Service& service);
void explain_link(const hgnn::LinkExplanation& explanation);

}  // namespace cli
