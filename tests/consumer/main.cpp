// Usage: consumer openmp|serial
#include <hgnn/train.hpp>
#include <iostream>
#include <string_view>

namespace consumer {

hgnn::FitResult classify_authors();

}  // namespace consumer

int main(int argc, char** argv) try {
    const std::string_view expected = argc > 1 ? argv[1] : "";
    const hgnn::ScopedThreads threads(2);
    const std::string_view actual = hgnn::thread_count() == 2 ? "openmp" : "serial";
    if (actual != expected) {
        std::cerr << "expected the build to be '" << expected << "', but it is " << actual << '\n';
        return 1;
    }

    const hgnn::FitResult result = consumer::classify_authors();
    const double first_loss = result.history.front().train_loss;
    const double last_loss = result.history.back().train_loss;
    std::cout << actual << ": loss " << first_loss << " to " << last_loss << ", test micro-F1 "
              << result.test.micro_f1 << '\n';
    const bool learned = last_loss < first_loss / 2 && result.test.micro_f1 > 90;
    return learned ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
