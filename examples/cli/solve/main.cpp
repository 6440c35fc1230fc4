// The options of the commands that need SCIP. `hgnn lp` and `hgnn mip` run this program.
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
        add_lp_options(add_command(app_, "lp", "Solve a linear program by message passing", lp));

        CLI::App& mip =
            *app_.add_subcommand("mip", "Learn to guide SCIP on a family of integer programs");
        mip.require_subcommand(1);
        add_generate_options(add_mip_command(mip, "generate", "Write random programs", generate));
        add_label_options(add_mip_command(mip, "label", "Find what a model is to learn", label));
        add_train_options(add_mip_command(mip, "train", "Train on labelled programs", train));

        CLI::App& one = add_mip_command(mip, "solve", "Solve one program", solve_one);
        add_file(one);
        add_method_options(one, "none")->expected(1);
        one.add_option("--out", arguments_.out, "Save the solution as CSV");

        CLI::App& all = add_mip_command(mip, "evaluate", "Compare methods on a folder", evaluate);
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

    CLI::App& add_mip_command(CLI::App& parent, const char* name, const char* summary,
                              void (*command)(const Arguments&)) {
        CLI::App& app = add_command(parent, name, summary, command);
        examples::add_seed(app, arguments_.seed);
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
            ->check(CLI::IsMember({"gisp", "setcover"}));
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
        app.add_option("--samples", arguments_.samples, "Branching: the most from each program");
        only_for(app, arguments_.task, "bias", {"--pool-size", "--pool-gap"});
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
                       "10 programs, or 32 branching samples");
        app.add_option("--learning-rate", arguments_.learning_rate,
                       "Adam's at first; it falls linearly");
        app.add_option("--hidden", arguments_.hidden, "The width of the model");
        app.add_option("--layers", arguments_.layers, "Biases: the depth of MIP-GNN");
        app.add_option("--threshold", arguments_.threshold, "Biases: a label is 1 above it");
        only_for(app, arguments_.task, "bias", {"--layers", "--threshold"});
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
                        "Instead of the model: untrained, degree")
            ->allow_extra_args(false)
            ->default_str("");
    }

    void add_lp_options(CLI::App& app) {
        add_file(app);
        app.add_option("--method", arguments_.method, "mwu needs bounded variables")
            ->check(CLI::IsMember({"pdhg", "mwu"}));
        app.add_option("--tolerance,--epsilon", arguments_.tolerance,
                       "Relative for PDHG, 1e-7; in the rows' units for MWU, 0.01");
        app.add_option("--seconds", arguments_.limits.seconds, "The time limit");
        app.add_option("--iterations", arguments_.limits.iterations, "The iteration limit")
            ->default_str("");
        app.add_option("--out", arguments_.out, "Save the point, or the certificate, as CSV");
        app.add_flag("--classes", arguments_.classes,
                     "Count the classes of variables that a GNN can tell apart");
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
