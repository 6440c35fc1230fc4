#include "hgnn/core/random.hpp"

#include "hgnn/core/digest.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEST_CASE("random numbers are SplitMix64's, on every platform") {
    Random random(0);
    CHECK(random.bits() == 0xe220a8397b1dcdaf);
    CHECK(random.bits() == 0x6e789e6aa1b965f4);
    CHECK(derive_seed(1, 2, 3) != derive_seed(1, 3, 2));
    CHECK(derive_seed(0, 1) != derive_seed(1, 0));
}

TEST_CASE("normal draws have mean 0 and variance 1") {
    Random random(1);
    const Matrix<double> draws = random_matrix(200, 200, random);
    CHECK_THAT(draws.mean(), near(0, 0.02));
    CHECK_THAT(draws.array().square().mean(), near(1, 0.03));
}

TEST_CASE("a dropout mask keeps its share, independently across rows and seeds") {
    const auto mask = detail::dropout_mask(0.6, 1);
    const auto other = detail::dropout_mask(0.6, 2);
    Eigen::Array3d kept = Eigen::Array3d::Zero();
    for (std::uint32_t i = 0; i < 200; ++i) {
        for (std::uint32_t j = 0; j < 200; ++j) {
            if (mask.keeps(i, j)) {
                kept += Eigen::Array3d(1, mask.keeps(i + 1, j) ? 1 : 0, other.keeps(i, j) ? 1 : 0) /
                        40'000;
            }
        }
    }
    CHECK_THAT(kept[0], near(0.4, 0.01));
    CHECK_THAT(kept[1], near(0.16, 0.01));
    CHECK_THAT(kept[2], near(0.16, 0.01));
}

TEST_CASE("a digest notices any changed byte and any moved boundary") {
    const auto of = [](std::string_view a, std::string_view b) {
        return detail::Digest().add(a).add(b).hex();
    };
    const std::string text = "thirteen long";
    CHECK(of("ab", "c") != of("a", "bc"));
    for (std::size_t at = 0; at < text.size(); ++at) {
        CHECK(of(std::string(text).replace(at, 1, "#"), "") != of(text, ""));
    }
}

}  // namespace
}  // namespace testing
