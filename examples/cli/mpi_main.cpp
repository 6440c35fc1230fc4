// The `hgnn-mpi` command: `hgnn train` and `hgnn predict` on the processes of an MPI job.
#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "cli/arguments.hpp"
#include "hgnn/mpi/team.hpp"
#include "support/peak_memory.hpp"

namespace {

void print_costs(const hgnn::mpi::World& world) {
    std::vector<double> peaks(world.size());
    peaks[world.rank()] = static_cast<double>(examples::peak_mib());
    std::vector<double> sent(world.size());
    sent[world.rank()] = static_cast<double>(world.bytes_sent() >> 20U);
    world.sum(peaks);
    world.sum(sent);
    std::cerr << "of each process at most: " << std::ranges::max(peaks) << " MiB of memory, and "
              << std::ranges::max(sent) << " MiB sent\n";
}

}  // namespace

int main(int argc, char** argv) try {
    const hgnn::mpi::World world;
    const std::ostringstream unheard;
    std::streambuf* out = world.rank() > 0 ? std::cout.rdbuf(unheard.rdbuf()) : std::cout.rdbuf();
    std::streambuf* err = world.rank() > 0 ? std::cerr.rdbuf(unheard.rdbuf()) : std::cerr.rdbuf();
    const int code = cli::run(argc, argv, &world);
    if (code == 0) {
        print_costs(world);
    }
    std::cout.rdbuf(out);
    std::cerr.rdbuf(err);
    if (code == 0) {
        return 0;
    }
    if (world.rank() > 0) {
        // Most errors are those of all. Then the first process tells, and has ended the job by now.
        std::this_thread::sleep_for(std::chrono::seconds(3));
        const std::string text = unheard.str();
        std::cerr << "process " << world.rank() << ": "
                  << text.substr(text.rfind('\n', text.size() - 2) + 1);
    }
    std::_Exit(code);  // without waiting for the others, so that mpirun ends them
} catch (const std::exception& error) {
    std::cerr << "hgnn-mpi: " << error.what() << '\n';
    return 1;
}
