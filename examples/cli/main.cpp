// The `hgnn` command: its options, and its exit codes.
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <filesystem>
#include <map>
#include <string>

#include "cli/arguments.hpp"
#include "support/command_line.hpp"

namespace {

/// The commands that link SCIP are a program of their own, so that the others start without it.
[[noreturn]] void run_with_scip(char** argv) {
    const auto program =
        std::filesystem::read_symlink("/proc/self/exe").replace_filename("hgnn-scip");
    execv(program.c_str(), argv);
    hgnn::detail::fail<hgnn::FileError>(
        "'hgnn ", argv[1], "' needs SCIP, and there is no ", program.string(),
        " to run. In hgnn's sources, run cmake/install_scip.sh, then configure and build again");
}

/// Builds the parser over one set of arguments, a group of options at a time.
class Parser {
public:
    Parser() {
        app_.require_subcommand(1);
        app_.set_version_flag("--version", HGNN_VERSION);
        app_.option_defaults()->always_capture_default();

        CLI::App& relations =
            add_command("relations", "List a graph's relations and their sizes", cli::relations);
        add_dataset(relations);
        add_relation_options(relations);
        add_scope(relations, {{"all", hgnn::Scope::all}, {"target", hgnn::Scope::target}},
                  "All relations, or those that start at the labelled type", "all");

        CLI::App& embed = add_command("embed", "Save a JUST embedding of every vertex", cli::embed);
        add_dataset(embed);
        embed
            .add_option("--out", arguments_.out, "A .npy file, or any other name for word2vec text")
            ->required();
        add_just_options(embed);

        CLI::App& train =
            add_command("train", "Train a model and score it on held-out vertices", cli::train);
        add_dataset(train);
        add_training_options(train);
        add_relation_options(train);
        add_scope(train,
                  {{"all", hgnn::Scope::all},
                   {"target", hgnn::Scope::target},
                   {"batch", hgnn::Scope::batch}},
                  "The rows of a step: every vertex, the labelled type, or those in the loss",
                  "batch");
        add_just_options(train);

        CLI::App& predict =
            add_command("predict", "Print a saved run's predictions as CSV", cli::predict);
        add_run(predict);
        add_list(predict, "--vertex", arguments_.vertices,
                 "Only the vertex with this id; repeatable");
        predict.add_option("--embeddings", arguments_.embeddings,
                           "Save the learned vectors, as .npy or word2vec text");

        CLI::App& explain =
            add_command("explain", "Show where one vertex's attention goes", cli::explain);
        add_run(explain);
        add_list(explain, "--vertex", arguments_.vertices, "The vertex's id")
            ->required()
            ->expected(1);
        explain.add_option("--top", arguments_.top, "Neighbours shown per relation")
            ->check(CLI::Range(1, 1'000'000'000).description(""));

        add_wl_options(add_command("wl", "Show what Weisfeiler-Leman tells apart", cli::wl));
        app_.add_subcommand("lp", "Solve a linear program by message passing");
        app_.add_subcommand("mip", "Learn to guide SCIP on a family of integer programs");
    }

    int run(int argc, char** argv) { return examples::parse(app_, argc, argv).value_or(0); }

private:
    CLI::App& add_command(const char* name, const char* summary,
                          void (*command)(const cli::Arguments&)) {
        CLI::App& app = *app_.add_subcommand(name, summary);
        app.add_flag("--json", arguments_.json, "Print one JSON object");
        app.add_option("--threads", threads_, "Results do not depend on it");
        app.callback([this, command] {
            const hgnn::ScopedThreads scope(threads_);
            command(arguments_);
        });
        return app;
    }

    /// An option that takes one value each time that it is given.
    static CLI::Option* add_list(CLI::App& app, const char* name, std::vector<std::string>& values,
                                 const char* help) {
        return app.add_option(name, values, help)->allow_extra_args(false)->default_str("");
    }

    void add_dataset(CLI::App& app) {
        app.add_option("DATASET", arguments_.dataset,
                       "demo, dblp, movie, foursquare, a manifest, or an HGB folder")
            ->required();
    }

    void add_run(CLI::App& app) {
        app.add_option("RUN", arguments_.run, "The folder that hgnn train --out wrote")->required();
        add_dataset(app);
        add_memory_budget(app);
    }

    void add_memory_budget(CLI::App& app) {
        app.add_option("--memory-budget", arguments_.relations.memory_budget,
                       "For the relations, such as 500MB or 16GB")
            ->transform(CLI::AsSizeValue(false).description(""))
            ->type_name("SIZE")
            ->default_str("4GB");
    }

    void add_scope(CLI::App& app, const std::map<std::string, hgnn::Scope>& scopes,
                   const char* help, const char* usual) {
        app.add_option_function<std::string>(
               "--scope",
               [this, scopes](const std::string& name) { arguments_.scope = scopes.at(name); },
               help)
            ->check(CLI::IsMember(scopes))
            ->default_str(usual)
            ->group("Relations");
    }

    void add_relation_options(CLI::App& app) {
        hgnn::RelationSetOptions& options = arguments_.relations;
        app.option_defaults()->group("Relations");
        app.add_option("--order", options.order, "The most steps in a relation");
        add_list(app, "--symmetric", arguments_.symmetric,
                 "An edge type that holds both ways; repeatable");
        app.add_flag("--merge-identical", options.merge_identical,
                     "Keep one of each set of equal relations");
        app.add_option("--max-relations", options.max_relations, "Refuse a larger relation set");
        add_memory_budget(app);
    }

    void add_just_options(CLI::App& app) {
        hgnn::JustOptions& options = arguments_.just;
        examples::add_seed(app, arguments_.seed)->group("Options");
        app.option_defaults()->group("JUST embedding");
        app.add_option("--dimension", options.dimension, "The width of the vectors");
        app.add_option("--walks", options.walks, "Walks from each vertex");
        app.add_option("--walk-length", options.length, "Vertices in a walk");
        app.add_option("--window", options.window, "The farthest context on each side");
        app.add_option("--alpha", options.alpha, "The first probability of staying in a type");
        app.add_option("--walk-memory", options.memory, "m: how many recent types a jump avoids");
        app.add_option("--negatives", options.negatives, "Negative samples per window");
        app.add_option("--embedding-epochs", options.epochs, "Passes over the walks");
        add_list(app, "--walk-path", options.walk_paths,
                 "Walk this meta-path instead, as metapath2vec does; repeatable");
        app.add_flag("--no-cache", arguments_.no_cache,
                     "Neither read nor write the embedding cache");
    }

    void add_training_options(CLI::App& app) {
        app.add_option("--out", arguments_.out,
                       "Save the run in this folder, or resume the one unfinished there");
        app.option_defaults()->group("Model");
        app.add_option("--model", arguments_.model,
                       "Without it, hgnn chooses; just is logistic regression on a JUST embedding")
            ->check(CLI::IsMember({"paths", "regather", "gat", "han", "just"}));
        app.add_option("--hidden", arguments_.hidden,
                       "The width of one head: 8 for GAT and HAN, else 64");
        app.add_option("--heads", arguments_.heads, "Attention heads: 1 for REGATHER, else 8");
        app.add_option("--layers", arguments_.layers, "For GAT")->default_str("2");
        add_list(app, "--meta-path", arguments_.meta_paths,
                 "For HAN, such as writes/~writes; repeatable");
        app.add_option("--dropout", arguments_.dropout, "On the features: 0.7 for paths, else 0.6");
        app.add_option("--attention-dropout", arguments_.attention_dropout,
                       "On the attention coefficients")
            ->default_str("0.6");
        CLI::Option* neighbors =
            app.add_option("--neighbors", arguments_.neighbors,
                           "For REGATHER: sample this many in each relation, of any more");
        app.add_flag("--most-paths", arguments_.most_paths,
                     "Take the neighbours that most paths lead to, and no sample")
            ->needs(neighbors);
        app.add_option("--max-width", arguments_.max_width,
                       "For paths: project wider features; without it, only to fit the budget");
        app.add_option("--threshold", arguments_.threshold,
                       "For paths: predict a multi-label class above this probability, 0.4");
        app.add_flag("--no-label-propagation", arguments_.no_label_propagation,
                     "For paths: do not read the neighbours' training labels");
        app.add_option("--keep-relations", arguments_.keep_relations,
                       "Prune the relations to this many, by their learned weights; 0 keeps all");
        app.option_defaults()->group("Training");
        app.add_option("--batch-size", arguments_.batch_size,
                       "Vertices in a step; 0 is 256 for paths, else all");
        app.add_option("--train-size", arguments_.train_size, "The share of labels to train on")
            ->default_str("0.2");
        app.add_option("--validation-size", arguments_.validation_size,
                       "The share that chooses the epoch")
            ->default_str("0.1");
        app.add_option("--epochs", arguments_.fit.epochs, "The most epochs");
        app.add_option("--patience", arguments_.patience,
                       "Stop after this many without improvement: 20 for paths, else 100");
        app.add_option("--learning-rate", arguments_.fit.learning_rate, "Adam's");
        app.add_option("--weight-decay", arguments_.fit.weight_decay, "The L2 penalty");
        app.add_option("--checkpoint-seconds", arguments_.checkpoint_seconds,
                       "Between checkpoints, with --out");
        app.add_flag("--balance-classes", arguments_.balance_classes,
                     "Weigh classes by their rarity");
        app.add_flag("--multi-label", arguments_.multi_label,
                     "For movie: all genres, not only the first");
    }

    void add_wl_options(CLI::App& app) {
        app.add_option(
               "FILE", arguments_.dataset,
               "A graph6 file (- for standard input), a TU folder, or any DATASET of hgnn train")
            ->required();
        app.add_option("--method", arguments_.method,
                       "1-wl; folklore 2-fwl or 3-fwl; local 2-lwl or 3-lwl");
        app.add_option(
            "--rounds", arguments_.rounds,
            "The most rounds; without it, until stable, and 5 for the audit and the kernel");
        app.add_flag("--pairs", arguments_.pairs, "Compare graphs 1 and 2, 3 and 4, and so on");
        app.add_flag("--hashes", arguments_.hashes, "List each graph's 1-WL hash");
        app.add_option("--features", arguments_.features_file,
                       "Save the subtree kernel's features for LIBSVM");
        app.add_option("--gram", arguments_.gram_file,
                       "Save its normalised Gram matrix, for svm-train -t 4");
        app.add_flag("--edge-labels", arguments_.edge_labels, "Read a TU folder's edge labels");
        app.add_flag("--directed", arguments_.directed, "Read a TU folder's edges as directed");
        add_memory_budget(app);
    }

    CLI::App app_{"Graph neural networks on heterogeneous graphs", "hgnn"};
    cli::Arguments arguments_;
    int threads_ = hgnn::thread_count();
};

}  // namespace

int main(int argc, char** argv) {
    return examples::exit_code_of([&] {
        if (argc > 1 && (argv[1] == std::string("lp") || argv[1] == std::string("mip"))) {
            run_with_scip(argv);
        }
        return Parser().run(argc, argv);
    });
}
