// The WL subtree kernel's 10-fold accuracy on a TU data set, with LIBSVM. In each fold, one of the
// nine training folds is held out to choose the rounds and C, and the classifier with those is then
// trained on all nine. The test fold chooses nothing.
// Usage: hgnn_wl_kernel TU_FOLDER [SEED]
#include "hgnn/wl/kernel.hpp"

#include <svm.h>

#include "studies/wl/cross_validation.hpp"

namespace kernel_example {

using hgnn::Index;
using hgnn::Vertex;

class Classifier {
public:
    /// LIBSVM reads a precomputed row as the graph's number, its kernel values, and an end mark.
    Classifier(const hgnn::GraphDataset& data, Index rounds) : classes_(data.classes) {
        const auto gram =
            hgnn::gram_matrix(hgnn::wl_features(data.graphs, rounds), {.normalize = true});
        for (int graph = 0; graph < gram.rows(); ++graph) {
            auto& row = rows_.emplace_back();
            row.reserve(gram.cols() + 2);
            row.push_back({0, graph + 1.0});
            for (int other = 0; other < gram.cols(); ++other) {
                row.push_back({other + 1, gram(graph, other)});
            }
            row.push_back({-1, 0});
        }
    }

    /// In percent.
    double accuracy(const std::vector<Vertex>& train, const std::vector<Vertex>& test,
                    double cost) {
        std::vector<double> targets;
        std::vector<svm_node*> inputs;
        for (const Vertex graph : train) {
            targets.push_back(classes_[graph]);
            inputs.push_back(rows_[graph].data());
        }
        const svm_problem problem{static_cast<int>(train.size()), targets.data(), inputs.data()};
        svm_parameter parameter{};
        parameter.svm_type = C_SVC;
        parameter.kernel_type = PRECOMPUTED;
        parameter.cache_size = 100;
        parameter.eps = 1e-3;
        parameter.C = cost;
        parameter.shrinking = 1;
        svm_model* model = svm_train(&problem, &parameter);
        const auto right = std::ranges::count_if(test, [&](Vertex graph) {
            return svm_predict(model, rows_[graph].data()) == classes_[graph];
        });
        svm_free_and_destroy_model(&model);
        return 100 * static_cast<double>(right) / static_cast<double>(test.size());
    }

private:
    const std::vector<Vertex>& classes_;
    std::vector<std::vector<svm_node>> rows_;
};

}  // namespace kernel_example

int main(int argc, char** argv) try {
    constexpr hgnn::Index most_rounds = 5;
    const auto [data, folds] = examples::cross_validation(argc, argv);
    svm_set_print_string_function([](const char* /*text*/) {});
    std::vector<double> validation(folds.size(), -1);
    std::vector<double> test(folds.size());
    for (hgnn::Index rounds = 1; rounds <= most_rounds; ++rounds) {
        kernel_example::Classifier classifier(data, rounds);
        for (std::size_t fold = 0; fold < folds.size(); ++fold) {
            const hgnn::Split& split = folds[fold];
            double better_cost = 0;
            for (const double cost : {1, 10, 100, 1000}) {
                const double accuracy = classifier.accuracy(split.train, split.validation, cost);
                if (accuracy > validation[fold]) {
                    validation[fold] = accuracy;
                    better_cost = cost;
                }
            }
            if (better_cost > 0) {
                std::vector<hgnn::Vertex> known = split.train;
                known.insert(known.end(), split.validation.begin(), split.validation.end());
                test[fold] = classifier.accuracy(known, split.test, better_cost);
            }
        }
        std::cerr << "tried " << rounds << " of " << most_rounds << " rounds\n";
    }
    examples::print_accuracy("validation", validation);
    examples::print_accuracy("test", test);
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
