// hgnn train: from a data set to test scores.
#include <iomanip>

#include "cli/common.hpp"
#include "hgnn/io/embedding_cache.hpp"
#include "hgnn/train/vertex_task.hpp"
#include "support/progress_display.hpp"

namespace cli {

void train(const Arguments& arguments) {
    const examples::Stopwatch stopwatch;
    auto data = load(arguments);
    const auto paths = choose_paths(arguments, data);
    const hgnn::Split split = hgnn::stratified_split(
        data.labels,
        {.train = arguments.train_size.value_or(hgnn::SplitOptions().train),
         .validation = arguments.validation_size.value_or(hgnn::SplitOptions().validation),
         .seed = arguments.seed});

    if (split.test.empty()) {
        throw hgnn::ArgumentError("the training and validation sizes leave no test vertex");
    }

    examples::ProgressDisplay display;
    hgnn::JustOptions just = arguments.just;
    just.seed = arguments.seed;
    just.progress = display.callback();
    const auto features = hgnn::complete_features(data.graph, std::move(data.features), just,
                                                  embedding_cache(arguments));

    hgnn::RegatherOptions options = arguments.regather;
    options.classes = data.labels.classes();
    options.scope = arguments.scope;
    options.seed = arguments.seed;
    hgnn::Regather<float> model(paths, features.widths(), options);
    const hgnn::VertexTask task(data.graph, features, data.labels,
                                {.split = split,
                                 .balance_classes = arguments.balance_classes,
                                 .memory_budget = arguments.relations.memory_budget});
    hgnn::FitOptions fit = arguments.fit;
    fit.seed = arguments.seed;
    fit.progress = display.callback();
    const auto result = hgnn::fit(model, task, fit);
    display.end_line();

    if (arguments.json) {
        print({{"macro_f1", result.test.macro_f1},
               {"micro_f1", result.test.micro_f1},
               {"validation_macro_f1", result.validation.macro_f1},
               {"validation_micro_f1", result.validation.micro_f1},
               {"epochs", result.history.size()},
               {"best_epoch", result.best_epoch},
               {"seconds", stopwatch.seconds()}});
    } else {
        std::cout << std::fixed << std::setprecision(2) << "best epoch " << result.best_epoch
                  << " of " << result.history.size() << "\ntest (" << result.test.vertices
                  << " vertices): macro-F1 " << result.test.macro_f1 << ", micro-F1 "
                  << result.test.micro_f1 << '\n';
    }
}

}  // namespace cli
