// Usage: with_compiled RUN DATASET
#include <hgnn/serve.hpp>

int main(int /*argc*/, char** argv) {
    const auto run = hgnn::load_run(argv[1]);
    const hgnn::Predictor predictor(run, hgnn::load_dataset(argv[2], {.encoding = run.encoding}));
    return predictor.predict("c7").labels[0] == "outdoor" ? 0 : 1;
}
