// The options of the commands that need SCIP. `hgnn lp` and `hgnn mip` run this program.
#include <CLI/CLI.hpp>

#include "hgnn/core/parallel.hpp"
#include "solve/arguments.hpp"
#include "support/command_line.hpp"

namespace solve {
namespace {

class Parser {
public:
    Parser() {
        app_.require_subcommand(1);
        app_.option_defaults()->always_capture_default();
        add_lp_options(add_command(app_, "lp", "Solve a linear program by message passing", lp));
    }

    int run(int argc, char** argv) { return examples::parse(app_, argc, argv).value_or(0); }

private:
    CLI::App& add_command(CLI::App& parent, const char* name, const char* summary,
                          void (*command)(const Arguments&)) {
        CLI::App& app = *parent.add_subcommand(name, summary);
        app.add_flag("--json", arguments_.json, "Print one JSON object");
        app.add_option("--threads", threads_, "The most threads at once");
        app.callback([this, command] {
            const hgnn::ScopedThreads scope(threads_);
            command(arguments_);
        });
        return app;
    }

    void add_lp_options(CLI::App& app) {
        app.add_option("FILE", arguments_.path, "An .mps or .lp file, or the same with .gz")
            ->required();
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
    int threads_ = hgnn::thread_count();
};

}  // namespace
}  // namespace solve

int main(int argc, char** argv) {
    return examples::exit_code_of([&] { return solve::Parser().run(argc, argv); });
}
