// hgnn relations: lists a graph's relation set and its size.
#include <iomanip>

#include "cli/common.hpp"

namespace cli {

void relations(const Arguments& arguments) {
    const auto data = load(arguments);
    hgnn::RelationSetOptions options{.memory_budget = arguments.memory_budget()};
    options.order = arguments.settings.value("order", options.order);
    options.merge_identical = arguments.settings.value("merge_identical", false);
    options.max_relations = arguments.settings.value("max_relations", options.max_relations);
    if (arguments.settings.value("scope", "all") == "target") {
        options.from = data.labels.type();
        if (options.from.empty()) {
            throw hgnn::ArgumentError("--scope target needs labels, and the data set has none");
        }
    }
    const auto paths = hgnn::relation_paths(data.graph, options);
    const auto matrices = hgnn::expand(data.graph, paths, {.memory_budget = options.memory_budget});
    const auto& types = paths.schema().vertex_types();
    hgnn::Index entries = 0;
    Json list = Json::array();
    for (hgnn::Index n = 0; n < paths.size(); ++n) {
        entries += matrices[n].entries();
        list.push_back({{"name", paths.name(n)},
                        {"order", paths[n].size()},
                        {"from", types[paths.from(n)]},
                        {"to", types[paths.to(n)]},
                        {"entries", matrices[n].entries()}});
        if (!arguments.json) {
            std::cout << std::setw(12) << matrices[n].entries() << "  "
                      << printable(paths.name(n) + "  (" + types[paths.from(n)] + " to " +
                                   types[paths.to(n)] + ")")
                      << '\n';
        }
    }
    if (arguments.json) {
        print({{"count", paths.size()}, {"entries", entries}, {"relations", list}});
    } else {
        std::cout << std::setw(12) << entries << "  entries in " << paths.size() << " relations\n";
    }
}

}  // namespace cli
