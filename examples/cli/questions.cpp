// hgnn examples and hgnn backtest: a predictive question beside training on it.
#include "hgnn/tasks/forecasts/questions.hpp"

#include <iostream>

#include "cli/common.hpp"
#include "cli/scores.hpp"
#include "cli/serving.hpp"
#include "hgnn/run/score_summary.hpp"
#include "support/progress_display.hpp"

namespace cli {

void list_examples(const Arguments& arguments) {
    const hgnn::ListedExamples listed =
        hgnn::list_examples(arguments.dataset, load_options(arguments), arguments.at);
    print_notes(arguments, listed.notes);
    if (arguments.json) {
        Json all = Json::array();
        for (const auto& [id, time, answer] : listed.examples) {
            all.push_back({{"id", id},
                           {"time", time},
                           {"answer", listed.numeric ? Json::parse(answer) : Json(answer)}});
        }
        print({{"examples", all}});
        return;
    }
    std::cout << "id,time,answer\n";
    for (const auto& [id, time, answer] : listed.examples) {
        std::cout << output_cell(id) << ',' << time << ',' << output_cell(answer) << '\n';
    }
}

void backtest(const Arguments& arguments) {
    examples::ProgressDisplay display;
    const hgnn::RunRequest request{.settings = arguments.settings,
                                   .folder = arguments.out,
                                   .title = arguments.dataset,
                                   .progress = [&](const hgnn::Progress& progress) {
                                       display.show(progress);
                                       return true;
                                   }};
    const auto rows =
        hgnn::backtest(arguments.dataset, load_options(arguments), request, arguments.times);
    display.end_line();
    Json all = Json::array();
    for (const auto& [time, scores] : rows) {
        print_doubts(arguments, scores, time + ": ");
        all.emplace_back(Json{{"time", time}}).update(hgnn::score_summary(scores));
        if (!arguments.json) {
            print_figures(time + ": " + scores.counted, scores.figures);
            print_figures("  " + scores.trivial, scores.baseline);
        }
    }
    if (arguments.json) {
        print({{"times", all}});
    } else if (!arguments.out.empty()) {
        std::cout << "the latest is saved in " << arguments.out << "; see "
                  << (std::filesystem::path(arguments.out) / "report.html").string() << '\n';
    }
}

}  // namespace cli
