// The options of the commands that need SCIP. `hgnn mip` runs this program.
#include <CLI/CLI.hpp>

#include "cli/solve/arguments.hpp"
#include "hgnn/core/parallel.hpp"
#include "support/command_line.hpp"

namespace solve {
namespace {

class Parser {
public:
    Parser() {
        app_.require_subcommand(1);
        app_.option_defaults()->always_capture_default();

        CLI::App& mip =
            *app_.add_subcommand("mip", "Learn to guide SCIP on a family of integer programs");
        mip.require_subcommand(1);
        add_generate_options(add_command(mip, "generate", "Write random programs", generate));
        add_label_options(add_command(mip, "label", "Find what a model is to learn", label));
        add_train_options(add_command(mip, "train", "Train on labelled programs", train));

        CLI::App& one = add_command(mip, "solve", "Solve one program", solve_one);
        add_file(one);
        add_method_options(one, "none")->expected(1);
        one.add_option("--out", arguments_.out, "Save the solution as CSV");

        CLI::App& all = add_command(mip, "evaluate", "Compare methods on a folder", evaluate);
        add_folder(all);
        add_method_options(all, "20");
        all.add_option("--out", arguments_.out, "The folder for the results and their report")
            ->required();
    }

    int run(int argc, char** argv) { return examples::parse(app_, argc, argv).value_or(0); }

private:
    CLI::App& add_command(CLI::App& parent, const char* name, const char* summary,
                          void (*command)(const Arguments&)) {
        CLI::App& app = *parent.add_subcommand(name, summary);
        app.add_flag("--json", arguments_.json, "Print one JSON object");
        app.add_option("--threads", threads_, "The most threads at once");
        examples::add_seed(app, arguments_.seed);
        app.callback([this, command] {
            for (const auto& [option, choice, wanted] : conditions_) {
                hgnn::tools::require(option->empty() || *choice == wanted, option->get_name(),
                                     " is for ", wanted, ", not ", *choice);
            }
            const hgnn::ScopedThreads scope(threads_);
            command(arguments_);
        });
        return app;
    }

    /// Refuses these options with any other family or task, which would ignore them.
    void only_for(const CLI::App& app, const std::string& choice, const char* wanted,
                  std::initializer_list<const char*> names) {
        for (const char* name : names) {
            conditions_.emplace_back(app.get_option(name), &choice, wanted);
        }
    }

    void add_file(CLI::App& app) {
        app.add_option("FILE", arguments_.path, "An .mps or .lp file, or the same with .gz")
            ->required();
    }

    void add_folder(CLI::App& app) {
        app.add_option("FOLDER", arguments_.path, "Holds the .mps and .lp files")->required();
    }

    void add_task(CLI::App& app) {
        app.add_option("--task", arguments_.task, "The biases of MIP-GNN, or strong branching")
            ->check(CLI::IsMember({"bias", "branching"}));
    }

    void add_generate_options(CLI::App& app) {
        app.add_option("FAMILY", arguments_.family)
            ->required()
            ->check(CLI::IsMember({"gisp", "setcover", "network", "auction"}));
        app.add_option("--out", arguments_.out, "The folder for the programs")->required();
        app.add_option("--count", arguments_.count, "How many");
        app.add_option("--density", arguments_.density,
                       "Of a set cover's matrix, 0.05, or of GISP's random graph, 0.9");
        CLI::Option* graph = app.add_option("--graph", arguments_.graph, "GISP: a DIMACS file");
        app.add_option("--vertices", arguments_.vertices, "GISP: of a random graph")
            ->excludes(graph);
        graph->excludes("--density");
        app.add_option("--removable", arguments_.removable, "GISP: the share of removable edges");
        app.add_option("--rows", arguments_.rows, "Set cover");
        app.add_option("--columns", arguments_.columns, "Set cover");
        app.add_option("--nodes", arguments_.network.nodes, "Network design");
        app.add_option("--commodities", arguments_.network.commodities, "Network design");
        app.add_option("--items", arguments_.auction.items, "Auction");
        app.add_option("--bids", arguments_.auction.bids, "Auction");
        only_for(app, arguments_.family, "network", {"--nodes", "--commodities"});
        only_for(app, arguments_.family, "auction", {"--items", "--bids"});
        only_for(app, arguments_.family, "gisp", {"--graph", "--vertices", "--removable"});
        only_for(app, arguments_.family, "setcover", {"--rows", "--columns"});
    }

    void add_label_options(CLI::App& app) {
        add_folder(app);
        add_task(app);
        app.add_option("--seconds", arguments_.seconds,
                       "For each program: 60 for biases, and no limit for branching");
        app.add_option("--pool-size", arguments_.pool_size, "Biases: the most solutions");
        app.add_option("--pool-gap", arguments_.pool_gap, "Biases: how far from the best they lie");
        app.add_option("--pool-temperature", arguments_.pool_temperature,
                       "Biases: a solution this far from the best counts 1/e as much");
        app.add_option("--samples", arguments_.samples, "Branching: the most from each program");
        only_for(app, arguments_.task, "bias", {"--pool-size", "--pool-gap", "--pool-temperature"});
        only_for(app, arguments_.task, "branching", {"--samples"});
    }

    void add_train_options(CLI::App& app) {
        add_folder(app);
        add_task(app);
        app.add_option("--out", arguments_.out,
                       "Save the run in this folder, or resume the one unfinished there")
            ->required();
        app.add_option("--test", arguments_.test, "Another labelled folder, to score the model on");
        app.add_option("--validation-size", arguments_.validation_size,
                       "The share of programs, the last ones, that chooses the epoch");
        app.add_option("--epochs", arguments_.epochs, "Passes over the programs");
        app.add_option("--batch-size", arguments_.batch_size,
                       "2 programs, or 32 branching samples");
        app.add_option("--learning-rate", arguments_.learning_rate,
                       "Adam's at first, 0.003, or 0.001 for branching; it falls linearly");
        app.add_option("--hidden", arguments_.hidden,
                       "The width of the model: 32, or 64 for branching");
        app.add_option("--layers", arguments_.layers, "Biases: the depth of MIP-GNN");
        app.add_option("--threshold", arguments_.threshold,
                       "Biases: learn whether they are above this, and not their values");
        app.add_flag("--no-relaxation", arguments_.no_relaxation,
                     "Biases: the model does not read the linear relaxation's solution");
        app.add_option("--seconds", arguments_.seconds,
                       "For each solve of the closing comparison with controls; 0 leaves it out")
            ->default_str("10");
        only_for(app, arguments_.task, "bias", {"--layers", "--threshold", "--no-relaxation"});
    }

    CLI::Option* add_method_options(CLI::App& app, const char* usual_seconds) {
        app.add_option("--model", arguments_.model, "The folder that hgnn mip train wrote");
        app.add_option("--seconds", arguments_.seconds, "The time limit, inference included")
            ->default_str(usual_seconds);
        app.add_option("--zeros", arguments_.zeros, "search: the share of lowest biases, 0.5");
        app.add_option("--ones", arguments_.ones, "search: the share of highest biases, 0");
        app.add_option("--flips", arguments_.flips, "search: how many of them may differ, 5");
        return app
            .add_option("--method", arguments_.methods,
                        "Words joined by +. Settings: default, root-cuts, lean. Rule: relpscost, "
                        "pscost, fullstrong, branching. Guidance: nodes, dives, priorities, "
                        "start, improve, search. "
                        "Instead of the model: untrained, degree, lp")
            ->allow_extra_args(false)
            ->default_str("");
    }

    CLI::App app_{"Graph neural networks on heterogeneous graphs", "hgnn"};
    Arguments arguments_;
    std::vector<std::tuple<const CLI::Option*, const std::string*, const char*>> conditions_;
    int threads_ = hgnn::thread_count();
};

}  // namespace
}  // namespace solve

int main(int argc, char** argv) {
    return examples::exit_code_of([&] { return solve::Parser().run(argc, argv); });
}
