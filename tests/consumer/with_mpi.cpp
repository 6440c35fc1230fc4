// Links hgnn::mpi, and starts a job of one process.
#include <hgnn/mpi/team.hpp>

int main() try { return hgnn::mpi::World().size() == 1 ? 0 : 1; } catch (...) {
    return 2;
}
