#include "support/catch.hpp"
#include "support/command.hpp"

namespace testing {
namespace {

/// Containers run as root, and may show fewer cores than there are processes.
std::string mpirun(int processes, const std::string& arguments) {
    return "OMP_NUM_THREADS=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
           "OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1 "
           "OMPI_MCA_hwloc_base_binding_policy=none mpirun -n " +
           std::to_string(processes) + " hgnn_mpi_train " + arguments;
}

TEST_CASE("two processes have one's losses over ten steps") {
    const Shell shell;
    const std::string model = GENERATE("", " paths");
    const auto alone = shell.run(mpirun(1, "demo one 10" + model)).json();
    const auto together = shell.run(mpirun(2, "demo two 10" + model)).json();
    for (int step = 0; step < 10; ++step) {
        CHECK_THAT(together["losses"].at(step).get<double>(),
                   near(alone["losses"].at(step).get<double>(), 1e-5));
    }
    CHECK(shell.run("hgnn predict two demo").exit_code == 0);
}

TEST_CASE("a killed process ends the job, which then goes on from its checkpoint") {
    const Shell shell;
    const Outcome killed = shell.run(
        mpirun(2, "demo run 40") +
        " & until [ -e run/checkpoint.safetensors ] || ! kill -0 $!; do sleep 0.01; done; "
        "pkill -KILL -n -P $! hgnn_mpi_train; wait $!");
    CHECK(killed.exit_code != 0);
    CHECK(std::filesystem::exists(shell / "run/checkpoint.safetensors"));
    CHECK(shell.run(mpirun(2, "demo run 40")).json()["losses"].size() == 40);
    CHECK(shell.run(mpirun(2, "demo unbroken 40") + " && diff -r run unbroken").exit_code == 0);
}

TEST_CASE("an error in one process ends the job with its message") {
    const Outcome failed =
        Shell().run(mpirun(1, "demo run 10 : -n 1 hgnn_mpi_train absent run 10"));
    CHECK(failed.exit_code != 0);
    CHECK_THAT(failed.err, has("unknown data set 'absent'"));
}

}  // namespace
}  // namespace testing
