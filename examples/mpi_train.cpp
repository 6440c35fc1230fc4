// Trains one model on the processes of an MPI job: REGATHER as in the paper, or the model that is
// named, with its usual settings. It prints each epoch's loss, each process's peak memory, and the
// test score.
// Usage: mpirun -n 2 hgnn_mpi_train DATASET RUN EPOCHS [MODEL]
#include <iostream>
#include <string>
#include <vector>

#include "hgnn/models/regather.hpp"
#include "hgnn/mpi/team.hpp"
#include "hgnn/run/train_run.hpp"
#include "hgnn/serve.hpp"
#include "support/download.hpp"
#include "support/peak_memory.hpp"

int main(int argc, char** argv) try {
    const hgnn::mpi::World world;
    hgnn::tools::require(argc == 4 || argc == 5,
                         "usage: mpirun -n 2 hgnn_mpi_train DATASET RUN EPOCHS [MODEL]");
    const auto data = hgnn::load_dataset(argv[1], {.data_dir = examples::data_folder(argv[1])});
    hgnn::RunOptions options{.model = hgnn::RegatherOptions{.scope = hgnn::Scope::all}};
    if (argc == 5) {
        options = hgnn::plan_run(data, {.settings = {{"model", argv[4]}}}).options;
    }
    options.task.team = &world;
    options.fit.epochs = std::stoi(argv[3]);
    options.folder = argv[2];
    options.cache_folder = examples::cache_folder() / "embeddings";
    options.checkpoint_seconds = 1;
    const auto run = hgnn::train_run(data, options);

    std::vector<double> peaks(world.size());
    peaks[world.rank()] = static_cast<double>(examples::peak_mib());
    world.sum(peaks);
    if (world.rank() == 0) {
        nlohmann::json result = {{"peak_mib", peaks}, {"macro_f1", run.result.test.macro_f1}};
        for (const hgnn::EpochRecord& epoch : run.result.history) {
            result["losses"].push_back(epoch.train_loss);
        }
        std::cout << result << '\n';
    }
} catch (const std::exception& error) {
    std::cerr << "hgnn_mpi_train: " << error.what() << '\n';
    return 2;
}
