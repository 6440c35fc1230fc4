// hgnn recommend, and hgnn explain for a link.
#include <iomanip>

#include "cli/answer_table.hpp"
#include "cli/serving.hpp"
#include "hgnn/live/answer_json.hpp"

namespace cli {

void print_recommendations(const Arguments& arguments, const hgnn::Service& service) {
    constexpr std::size_t at_once = 4096;
    const std::vector<std::string> ids =
        arguments.vertices.empty() ? service.sources(arguments.edge) : arguments.vertices;
    std::vector<hgnn::Recommendation> list;
    AnswerTable table(arguments.out);
    add_list_columns(table);
    std::vector<std::string> popular;
    for (std::size_t first = 0; first == 0 || first < ids.size(); first += at_once) {
        const auto some = service.recommend(
            std::span(ids).subspan(first, std::min(at_once, ids.size() - first)),
            {arguments.edge,
             arguments.recommendations.value_or(service.run().top > 0 ? service.run().top : 10),
             arguments.targets, arguments.new_only});

        for (const hgnn::Recommendation& one : some) {
            if (one.popular) {
                popular.push_back(one.id);
            }
        }
        arguments.json ? static_cast<void>(list.insert(list.end(), some.begin(), some.end()))
                       : add_lists(table, some);
    }
    arguments.json ? print(hgnn::answer_json(list)) : table.finish();
    if (!popular.empty()) {
        print_notes(
            arguments,
            {hgnn::tools::concat(
                service.run().top > 0 ? "ids without an earlier row, which go by what is popular "
                                        "and by their attributes: "
                                      : "ids that give the model nothing to go by, which get the "
                                        "popular targets, scored by their numbers of edges: ",
                popular.size(), " (first '", popular[0], "'); --json marks each")});
    }
}

void explain_link(const hgnn::LinkExplanation& explanation) {
    const hgnn::Recommendation& link = explanation.link;
    const hgnn::ScoredTarget& target = link.targets.at(0);

    std::cout << std::setprecision(3) << printable(link.id + ' ' + link.edge + ' ' + target.id)
              << ": "
              << (target.rank > 0 ? hgnn::tools::concat("rank ", target.rank) : "not a new link")
              << ", score " << target.score << '\n';
    if (link.popular) {
        std::cout << printable(link.id)
                  << " gives the model nothing to go by, so this is by popularity alone\n";
    } else if (explanation.paths.empty()) {
        std::cout << "no short path between the two speaks for it\n";
    } else {
        std::cout << (explanation.from_model
                          ? "\nwhat each path added to the score:\n"
                          : "\nthe model names no path for it; the closest connections are:\n");
    }
    for (const hgnn::ExplainedPath& path : explanation.paths) {
        std::string text = path.types[0] + ' ' + path.ids[0];
        for (std::size_t n = 0; n < path.edges.size(); ++n) {
            const std::string& edge = path.edges[n];
            text += edge.starts_with('~') ? " <-" + edge.substr(1) + "- " : " -" + edge + "-> ";
            text += path.types[n + 1] + ' ' + path.ids[n + 1];
        }
        std::cout << "  " << std::left << std::setw(10) << path.weight << ' ' << printable(text)
                  << '\n';
    }
}

void recommend(const Arguments& arguments) {
    require_new_answers(arguments);
    print_recommendations(arguments, load_service(arguments));
}

}  // namespace cli
