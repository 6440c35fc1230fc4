// What the commands that apply a saved run share.
#pragma once

#include <unistd.h>

#include <string>
#include <utility>

#include "cli/common.hpp"

namespace cli {

/// The predictor of any task's run, on the command's data.
auto load_predictor(const Arguments& arguments, auto run) {
    auto data = hgnn::load_data_for(run, arguments.dataset, load_options(arguments));
    describe(arguments, data);
    hgnn::PredictorOptions options{arguments.relations.memory_budget, arguments.strict};
    options.precompute = arguments.vertices.empty();
    if (arguments.at) {
        options.at = hgnn::answer_time(data, *arguments.at);
    }
    auto predictor = hgnn::make_predictor(std::move(run), std::move(data), options);
    print_notes(arguments, predictor.serving().notes());
    return predictor;
}

/// A file must have the ids as they are, and a terminal must not obey them.
inline std::string output_cell(const std::string& text) {
    static const bool terminal = isatty(STDOUT_FILENO) != 0;
    return hgnn::tools::csv_cell(terminal ? printable(text) : text);
}

void explain_link(const Arguments& arguments, const hgnn::Recommender<float>& recommender);

}  // namespace cli
