// hgnn evaluate: the scores of a saved run on labelled data.
#include "cli/scores.hpp"
#include "cli/serving.hpp"

namespace cli {

void evaluate(const Arguments& arguments) {
    const hgnn::Service service(arguments.run);
    const auto [scores, data, notes] =
        service.evaluate(arguments.dataset, service_options(arguments));
    describe(arguments, data);
    print_notes(arguments, notes);
    print_doubts(arguments, scores);
    if (arguments.json) {
        print(hgnn::score_summary(scores));
        return;
    }
    print_figures("test: " + scores.counted, scores.figures);
    if (!scores.baseline.empty()) {
        print_figures("trivial predictor: " + scores.trivial, scores.baseline);
    }
}

}  // namespace cli
