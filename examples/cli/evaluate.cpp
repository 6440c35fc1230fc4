// hgnn evaluate: the scores of a saved run on labelled data.
#include "cli/scores.hpp"
#include "hgnn/run/evaluate_run.hpp"

namespace cli {

void evaluate(const Arguments& arguments) {
    std::visit(
        [&]<class Run>(Run&& run) {
            const std::string noun(run.name);
            auto data = hgnn::load_labelled_for(run, arguments.dataset, load_options(arguments));
            describe(arguments, data);
            const auto evaluation = hgnn::evaluate_run(
                std::forward<Run>(run), std::move(data),
                {.memory_budget = arguments.relations.memory_budget, .strict = arguments.strict});
            const auto& scores = evaluation.scores;
            print_notes(arguments, evaluation.notes);
            print_doubts(arguments, scores);
            if (arguments.json) {
                print(hgnn::score_summary(scores));
                return;
            }
            print_figures("test: " + counted(scores, noun), scores.figures());
            if (!scores.baseline.empty()) {
                print_figures(trivial_heading(scores), scores.baseline);
            }
        },
        hgnn::load_any_run(arguments.run));
}

}  // namespace cli
