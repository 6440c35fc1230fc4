// GIN's 10-fold accuracy on a TU data set. In each fold, one of the nine training folds is held out
// to choose the epoch, so the test fold chooses nothing.
// Usage: hgnn_gin TU_FOLDER [SEED]
#include "hgnn/models/gin.hpp"

#include "hgnn/train/graph_task.hpp"
#include "wl/cross_validation.hpp"

int main(int argc, char** argv) try {
    const auto [data, folds] = examples::cross_validation(argc, argv);
    const bool labelled = hgnn::distinct_labels(data.graphs.labels()).size() > 1;
    const auto features =
        hgnn::one_hot(labelled ? data.graphs.labels() : hgnn::degrees(data.graphs));

    std::vector<double> validation;
    std::vector<double> test;
    for (const hgnn::Split& split : folds) {
        const std::uint64_t seed = test.size();
        hgnn::Gin<float> model(features.cols(),
                               {.classes = std::ssize(data.class_names), .seed = seed});
        const hgnn::GraphTask task(data.graphs, features, data.classes,
                                   {.split = split, .seed = seed});
        const auto result = hgnn::fit(model, task,
                                      {.epochs = 200,
                                       .patience = 40,
                                       .learning_rate = 0.001,
                                       .weight_decay = 0,
                                       .seed = seed});
        validation.push_back(result.validation.micro_f1);
        test.push_back(result.test.micro_f1);
        std::cerr << "fold " << test.size() << " of " << folds.size() << ": best epoch "
                  << result.best_epoch << '\n';
    }
    examples::print_accuracy("validation", validation);
    examples::print_accuracy("test", test);
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
