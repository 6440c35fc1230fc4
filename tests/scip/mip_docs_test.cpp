#include "hgnn/opt/gisp.hpp"
#include "hgnn/scip/files.hpp"
#include "hgnn/scip/method.hpp"
#include "support/files.hpp"

namespace testing {
namespace {

hgnn::Status mip_page() {
#include "mip.inc"
    return result.status;
}

TEST_CASE("the code on the page of integer programs runs") {
    const TemporaryFolder folder;
    hgnn::scip::write_program(folder / "next.mps", hgnn::gisp(hgnn::random_edge_list(10, 0.5)));
    hgnn::save_solver_model(folder / "run", hgnn::MipGnn<float>({.hidden = 4}));
    const auto before = std::filesystem::current_path();
    std::filesystem::current_path(folder.path());
    CHECK(mip_page() == hgnn::Status::optimal);
    std::filesystem::current_path(before);
}

}  // namespace
}  // namespace testing
