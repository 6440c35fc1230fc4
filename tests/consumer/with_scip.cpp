// Exits with 0 if SCIP solves a small program.
#include <hgnn/opt/set_cover.hpp>
#include <hgnn/scip/solver.hpp>

int main() try {
    const hgnn::Program program = hgnn::set_cover({.rows = 20, .columns = 30});
    return hgnn::scip::Solver(program).solve().status == hgnn::Status::optimal ? 0 : 1;
} catch (...) {
    return 1;
}
