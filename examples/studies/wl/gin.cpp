// GIN's 10-fold accuracy on a TU data set. In each fold, one of the nine training folds is held out
// to choose the epoch, so the test fold chooses nothing.
// Usage: hgnn_gin TU_FOLDER [SEED]
#include "hgnn/models/gin.hpp"

#include "hgnn/tasks/graphs/graph_run.hpp"
#include "studies/wl/cross_validation.hpp"

int main(int argc, char** argv) try {
    const auto [data, folds] = examples::cross_validation(argc, argv);
    std::vector<double> validation;
    std::vector<double> test;
    for (const hgnn::Split& split : folds) {
        const std::uint64_t seed = test.size();
        hgnn::GraphRunOptions options{.model = hgnn::GinOptions{.seed = seed},
                                      .task = {.split = split, .seed = seed}};
        options.fit.seed = seed;
        const auto result = hgnn::train_graph_run(data, options).result;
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
