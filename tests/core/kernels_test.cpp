#include "hgnn/core/instruction_set.hpp"
#include "hgnn/ops/rows.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"

namespace testing {
namespace {

using namespace hgnn;

float mapped(detail::Formula function, float x, float a = 1) {
    detail::run_kernel(detail::Mapping<float>{function, 1, &x, &x, a});
    return x;
}

TEST_CASE("the elementary functions are right to a few roundings") {
    const auto worst = [](detail::Formula function, double from, double to,
                          double (*exact)(double)) {
        double error = 0;
        for (int n = 0; n <= 3000; ++n) {
            const auto x = static_cast<float>(from + (to - from) * n / 3000);
            error = std::max(error, std::abs(mapped(function, x) / exact(x) - 1));
        }
        return error;
    };
    CHECK(worst(detail::Formula::exp, -87, 88, [](double x) { return std::exp(x); }) < 2.4e-7);
    CHECK(worst(detail::Formula::tanh, -12, 12.001, [](double x) { return std::tanh(x); }) < 4e-7);
    CHECK(worst(detail::Formula::sigmoid, -80, 80,
                [](double x) { return 1 / (1 + std::exp(-x)); }) < 4e-7);
    CHECK(worst(detail::Formula::capped_log, 1e-30, 0.999, [](double x) { return std::log(x); }) <
          3e-7);
    CHECK(worst(detail::Formula::asinh, -1e4, -1, [](double x) { return std::asinh(x); }) < 3e-7);
    CHECK(mapped(detail::Formula::exp, -1e30F) == 0);
    CHECK(std::isinf(mapped(detail::Formula::exp, 100)));
    CHECK(std::isinf(mapped(detail::Formula::capped_log, 0)));
    // A loss that has diverged must show.
    for (const auto function : {detail::Formula::relu, detail::Formula::elu, detail::Formula::tanh,
                                detail::Formula::exp, detail::Formula::sigmoid}) {
        CHECK(std::isnan(mapped(function, std::numeric_limits<float>::quiet_NaN())));
    }
}

TEST_CASE("a kernel reads and writes just its own columns, and drops what the mask says") {
    const auto mask = detail::dropout_mask(0.5, 1);
    for (Vertex width = 0; width < 35; ++width) {
        const std::vector<float> in(width, 1);
        std::vector<float> out(width + 1, 7);
        detail::run_kernel(
            detail::DropRows<float>{0, 1, width, {{in.data()}}, {out.data()}, &width, mask});
        std::vector<float> expected(width + 1, 7);
        for (Vertex column = 0; column < width; ++column) {
            expected[column] = mask.keeps(width, column) ? 2 : 0;
        }
        CHECK(out == expected);
    }
}

#ifdef HGNN_COMPILED
TEST_CASE("the environment lowers the instruction set") {
    const char* most = std::getenv("HGNN_INSTRUCTIONS");  // NOLINT(concurrency-mt-unsafe)
    const std::map<std::string, Index> bytes{
        {"baseline", 16}, {"neon", 16}, {"avx2", 32}, {"avx512", 64}};
    CHECK(detail::kernel_register_bytes() == bytes.at(instruction_set()));
    CHECK(detail::kernel_register_bytes() <= bytes.at(most != nullptr ? most : "avx512"));
}
#endif

}  // namespace
}  // namespace testing
