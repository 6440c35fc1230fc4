#include "hgnn/core/fixed_sum.hpp"

#include "hgnn/core/random.hpp"
#include "support/catch.hpp"

namespace testing {
namespace {

using namespace hgnn;
using detail::FixedSum;

TEST_CASE("a fixed sum loses no term, whatever its size") {
    using Limits = std::numeric_limits<double>;
    const double term =
        GENERATE(0.0, 0.1, -3.75, Limits::max(), Limits::min(), -Limits::denorm_min());
    FixedSum sum;
    for (const double own : {1e300, term, -1e300}) {
        sum.add(own);
    }
    CHECK(sum.value() == term);
}

TEST_CASE("a fixed sum does not depend on the order or the groups of its terms") {
    Random random(1);
    std::vector<double> terms(1000);
    std::ranges::generate(terms, [&] {
        return std::ldexp(random.normal(), static_cast<int>(random.below(40)) - 20);
    });
    FixedSum forward;
    std::array<FixedSum, 2> groups;
    for (std::size_t n = 0; n < terms.size(); ++n) {
        forward.add(terms[n]);
        groups.at(random.below(2)).add(terms[terms.size() - 1 - n]);
    }
    groups[1].add(groups[0]);
    CHECK(groups[1].value() == forward.value());
    CHECK_THAT(forward.value(), near(std::accumulate(terms.begin(), terms.end(), 0.0), 1e-6));
}

}  // namespace
}  // namespace testing
