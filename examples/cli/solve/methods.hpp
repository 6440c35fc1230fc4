// The model and the methods that `solve` and `evaluate` are asked for.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "cli/solve/arguments.hpp"
#include "cli/solve/common.hpp"
#include "hgnn/scip/method.hpp"

namespace solve {

/// The model's usual method, and then the same with what learns nothing in the model's place.
inline std::vector<std::string> with_controls(const hgnn::SolverModel& model) {
    if (std::holds_alternative<hgnn::MipGnn<float>>(model)) {
        return {"lean+start+improve", "lean+start+improve+lp", "lean+start+improve+degree",
                "lean+start+improve+untrained"};
    }
    return {"root-cuts+branching", "root-cuts+relpscost", "root-cuts+pscost"};
}

struct Methods {
    /// Where none are named, the first is the one to solve with, and the others are its peers.
    Methods(const Arguments& arguments, double usual_seconds)
        : options{arguments.seconds.value_or(usual_seconds), arguments.seed} {
        options.search = {arguments.zeros.value_or(options.search.zeros),
                          arguments.ones.value_or(options.search.ones),
                          arguments.flips.value_or(options.search.flips)};
        std::vector<std::string> usual = {"default", "lean"};
        if (!arguments.model.empty()) {
            model = std::make_unique<hgnn::SolverModel>(hgnn::load_solver_model(arguments.model));
            usual = with_controls(*model);
            if (std::holds_alternative<hgnn::MipGnn<float>>(*model)) {
                usual.insert(usual.end(), {"lean+nodes", "lean", "default"});
            }
        }
        for (const std::string& name : arguments.methods.empty() ? usual : arguments.methods) {
            all.emplace_back(name, model.get());
        }
        hgnn::tools::require(!(arguments.zeros || arguments.ones || arguments.flips) ||
                                 std::ranges::any_of(all, &hgnn::scip::Method::restricts),
                             "--zeros, --ones and --flips are for a method with 'search'");
    }

    hgnn::scip::MethodOptions options;
    std::unique_ptr<hgnn::SolverModel> model;
    std::vector<hgnn::scip::Method> all;
};

inline Json to_json(const hgnn::MipResult& result) {
    return {{"status", name_of(result.status)},
            {"objective", examples::or_null(result.objective)},
            {"bound", examples::or_null(result.bound)},
            {"nodes", result.nodes},
            {"seconds", std::round(1e4 * result.seconds) / 1e4}};
}

}  // namespace solve
