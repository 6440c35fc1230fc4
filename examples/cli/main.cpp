// The `hgnn` command: its options, and its exit codes.
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <filesystem>
#include <map>
#include <sstream>
#include <string>

#include "cli/arguments.hpp"
#include "support/command_line.hpp"
#include "support/download.hpp"

namespace {

using hgnn::Index;

/// This program's file, from the name that it was started by.
std::filesystem::path own_file(const std::filesystem::path& name) {
    std::filesystem::path found = name;
    std::istringstream folders(name.has_parent_path() ? "" : examples::environment("PATH"));
    for (std::string folder; std::getline(folders, folder, ':');) {
        if (const auto file = folder / name;
            is_regular_file(file) && access(file.c_str(), X_OK) == 0) {
            found = file;
            break;
        }
    }
    return std::filesystem::weakly_canonical(found);
}

/// The commands that link SCIP are a program of their own, so that the others start without it.
[[noreturn]] void run_with_scip(char** argv) {
    const auto program = own_file(argv[0]).replace_filename("hgnn-scip");
    execv(program.c_str(), argv);
    hgnn::tools::fail<hgnn::FileError>(
        "'hgnn ", argv[1], "' needs SCIP, and there is no ", program.string(),
        " to run. In hgnn's sources, run cmake/install_scip.sh, then configure and build again");
}

/// The library's name for what a flag sets.
std::string setting_of(const std::string& flag) {
    const std::map<std::string, std::string> others = {{"--meta-path", "meta_paths"},
                                                       {"--walk-path", "walk_paths"},
                                                       {"--no-label-propagation", "labels"}};
    std::string name = flag.substr(std::min(flag.find_first_not_of('-'), flag.size()));
    std::ranges::replace(name, '-', '_');
    return others.contains(flag) ? others.at(flag) : name;
}

/// Builds the parser over one set of arguments, a group of options at a time.
class Parser {
public:
    Parser() {
        arguments_.with_flags = [this](std::string text) { return with_flags(std::move(text)); };
        app_.require_subcommand(1);
        app_.set_version_flag("--version", HGNN_VERSION);
        app_.option_defaults()->always_capture_default();

        CLI::App& init = add_command("init", "Draft a manifest for your tables", cli::init);
        init.add_option("TABLES", arguments_.dataset,
                        "A folder of CSV files, one such file, or an SQLite database")
            ->required();
        init.add_option("--target", arguments_.target, "The column to predict")
            ->type_name("TABLE.COLUMN");
        init.add_option("--out", arguments_.out,
                        "Save it in this new file, with paths relative to it");

        CLI::App& relations =
            add_command("relations", "List a graph's relations and their sizes", cli::relations);
        add_dataset(relations);
        add_relation_options(relations);
        add_scope(relations, {"all", "target"},
                  "All relations, or those that start at the labelled type", "all");

        CLI::App& embed = add_command("embed", "Save a JUST embedding of every vertex", cli::embed);
        add_dataset(embed);
        embed
            .add_option("--out", arguments_.out, "A .npy file, or any other name for word2vec text")
            ->required();
        add_just_options(embed, false);

        CLI::App& train =
            add_command("train", "Train a model and score it on held-out examples", cli::train);
        add_dataset(train, ", or a TU folder");
        add_training_options(train);
        add_relation_options(train);
        add_scope(train, {"all", "target", "batch"},
                  "The rows of a step: every vertex, the labelled type, or those in the loss",
                  "batch");
        add_just_options(train);
        add_link_options(train);
        train.option_defaults()->group("TU folders");
        add_tu_options(train);

        CLI::App& predict =
            add_command("predict", "Print a saved run's predictions as CSV", cli::predict);
        add_run(predict);
        add_time(predict);
        add_list(predict, "--vertex,--graph", arguments_.vertices,
                 "Only the vertex with this id, or the graph with this number; repeatable");
        predict.add_option("--embeddings", arguments_.embeddings,
                           "Save the learned vectors, as .npy or word2vec text");

        add_recommend_options(add_command(
            "recommend", "Print a saved run's likeliest new links as CSV", cli::recommend));
        add_explain_options(
            add_command("explain", "Show the reasons for one prediction", cli::explain));
        add_run(add_command("evaluate", "Score a saved run on labelled data", cli::evaluate));
        add_feature_options(
            add_command("features", "Save the path model's inputs, with names", cli::features));
        add_wl_options(add_command("wl", "Show what Weisfeiler-Leman tells apart", cli::wl));
        add_lp_options(add_command("lp", "Solve a linear program by message passing", cli::lp));
        app_.add_subcommand("mip", "Learn to guide SCIP on a family of integer programs");
    }

    int run(int argc, char** argv) { return examples::parse(app_, argc, argv).value_or(0); }

    /// The library writes the name of an option as `name`.
    [[nodiscard]] std::string with_flags(std::string text) const {
        std::vector<std::string> flags = {"--model"};  // any command may advise to train another
        for (const CLI::App* command : app_.get_subcommands()) {
            for (const CLI::Option* option : command->get_options()) {
                flags.push_back(option->get_name());
            }
        }
        for (const std::string& flag : flags) {
            const std::string name = '`' + setting_of(flag) + '`';
            for (auto at = text.find(name); at != std::string::npos; at = text.find(name, at)) {
                text.replace(at, name.size(), flag);
            }
        }
        return text;
    }

private:
    /// An option that goes to the library by name if it is given. `usual` is for the help.
    template <class Value>
    CLI::Option* add_setting(CLI::App& app, const char* flag, const std::string& help,
                             const char* usual = "", Value* variable = nullptr) {
        const auto take = [this, flag, variable](const Value& value) {
            arguments_.settings[setting_of(flag)] = value;
            if (variable != nullptr) {
                *variable = value;
            }
        };
        return app.add_option_function<Value>(flag, take, help)
            ->default_str(usual)
            ->allow_extra_args(false);
    }

    /// The same for one that other commands read from a variable, which has its default.
    template <class Number>
    CLI::Option* add_number(CLI::App& app, const char* flag, Number& variable, const char* help) {
        return add_setting<Number>(app, flag, help, hgnn::tools::concat(variable).c_str(),
                                   &variable);
    }

    CLI::Option* add_switch(CLI::App& app, const char* flag, const char* help, bool value = true,
                            bool* variable = nullptr) {
        const auto take = [this, flag, value, variable] {
            arguments_.settings[setting_of(flag)] = value;
            if (variable != nullptr) {
                *variable = value;
            }
        };
        return app.add_flag_callback(flag, take, help);
    }

    CLI::App& add_command(const char* name, const char* summary,
                          void (*command)(const cli::Arguments&)) {
        CLI::App& app = *app_.add_subcommand(name, summary);
        app.add_flag("--json", arguments_.json, "Print one JSON object");
        app.add_option("--threads", threads_, "Results do not depend on it");
        app.callback([this, command] {
            arguments_.settings["seed"] = arguments_.seed;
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

    void add_strict(CLI::App& app) {
        app.add_flag("--strict", arguments_.strict,
                     "Refuse data of which some would be dropped, merged or guessed");
    }

    void add_dataset(CLI::App& app, const std::string& more = "") {
        app.add_option(
               "DATASET", arguments_.dataset,
               "demo, dblp, movie, foursquare, a manifest, an HGB folder, a folder of triples" +
                   more)
            ->required();
        add_strict(app);
    }

    void add_run(CLI::App& app) {
        app.add_option("RUN", arguments_.run, "The folder that hgnn train --out wrote")->required();
        add_dataset(app, ", or a TU folder");
        add_memory_budget(app);
    }

    void add_time(CLI::App& app) {
        app.add_option("--at", arguments_.at,
                       "Answer as of this time; without it, after the last row")
            ->type_name("TIME");
    }

    void add_edge(CLI::App& app) {
        app.add_option("--edge", arguments_.edge,
                       "The edge type, if the run predicts several; ~NAME asks backwards");
    }

    void add_recommend_options(CLI::App& app) {
        add_run(app);
        add_time(app);
        add_list(app, "--vertex", arguments_.vertices,
                 "Only for the vertex with this id; repeatable");
        add_edge(app);
        CLI::Option* top =
            app.add_option("--top", arguments_.recommendations, "Targets for each vertex")
                ->check(CLI::Range(1, 1'000'000'000).description(""));
        add_list(app, "--target", arguments_.targets,
                 "Score the link to this id instead; repeatable")
            ->excludes(top);
    }

    void add_explain_options(CLI::App& app) {
        add_run(app);
        add_time(app);
        add_list(app, "--vertex", arguments_.vertices, "The vertex's id")->required()->expected(1);
        add_edge(app);
        add_list(app, "--target", arguments_.targets,
                 "For a link: its other end; without it, the best")
            ->expected(1);
        app.add_option("--top", arguments_.top,
                       "Reasons or paths shown, and neighbours per relation")
            ->check(CLI::Range(1, 1'000'000'000).description(""));
    }

    void add_link_options(CLI::App& app) {
        app.option_defaults()->group("Links");
        add_setting<Index>(
            app, "--rank",
            "The width of the vectors: 256 for walks, up to 512 for complex, else 64");
        add_setting<Index>(app, "--shortlist", "For walks: the candidates that the network orders",
                           "200");
        add_setting<Index>(app, "--keep", "For nbfnet: the most new vertices in a layer; 0 is all",
                           "512");
        add_setting<double>(app, "--penalty", "For complex: the weight of the N3 penalty", "0.02");
    }

    void add_memory_budget(CLI::App& app) {
        add_number(app, "--memory-budget", arguments_.relations.memory_budget,
                   "For the relations, such as 500MB or 16GB")
            ->transform(CLI::AsSizeValue(false).description(""))
            ->type_name("SIZE")
            ->default_str("4GB");
    }

    void add_scope(CLI::App& app, const std::vector<std::string>& scopes, const char* help,
                   const char* usual) {
        add_setting<std::string>(app, "--scope", help, usual)
            ->check(CLI::IsMember(scopes))
            ->group("Relations");
    }

    void add_relation_options(CLI::App& app) {
        hgnn::RelationSetOptions& options = arguments_.relations;
        app.option_defaults()->group("Relations");
        add_number(app, "--order", options.order, "The most steps in a relation");
        add_list(app, "--symmetric", arguments_.symmetric,
                 "An edge type that holds both ways; repeatable");
        add_switch(app, "--merge-identical", "Keep one of each set of equal relations", true,
                   &options.merge_identical);
        add_number(app, "--max-relations", options.max_relations, "Refuse a larger relation set");
        add_memory_budget(app);
    }

    /// `quick` says that the command plans shorter walks unless one of their options is given.
    void add_just_options(CLI::App& app, bool quick = true) {
        hgnn::JustOptions& options = arguments_.just;
        examples::add_seed(app, arguments_.seed)->group("Options");
        app.option_defaults()->group(
            quick ? "JUST embedding (without these options, its walks are fewer and shorter)"
                  : "JUST embedding");
        add_number(app, "--dimension", options.dimension, "The width of the vectors");
        add_number(app, "--walks", options.walks, "Walks from each vertex");
        add_number(app, "--walk-length", options.length, "Vertices in a walk");
        add_number(app, "--window", options.window, "The farthest context on each side");
        add_number(app, "--alpha", options.alpha, "The first probability of staying in a type");
        add_number(app, "--walk-memory", options.memory, "m: how many recent types a jump avoids");
        add_number(app, "--negatives", options.negatives, "Negative samples per window");
        add_number(app, "--embedding-epochs", options.epochs, "Passes over the walks");
        add_setting(app, "--walk-path",
                    "Walk this meta-path instead, as metapath2vec does; repeatable", "",
                    &options.walk_paths);
        app.add_flag("--no-cache", arguments_.no_cache,
                     "Neither read nor write the embedding cache");
    }

    void add_training_options(CLI::App& app) {
        app.add_option("--out", arguments_.out,
                       "Save the run in this folder, or resume the one unfinished there");
        app.option_defaults()->group("Model");
        add_setting<std::string>(
            app, "--model",
            "Without it, hgnn chooses; just is logistic regression on a JUST embedding")
            ->check(CLI::IsMember(cli::model_names()));
        add_setting<Index>(app, "--hidden",
                           "The width of one head: 8 for gat and han, 16 for hgt and simple-hgn, "
                           "32 for hetgnn, gin, k-gnn, walks and nbfnet, else 64");
        add_setting<Index>(
            app, "--heads",
            "Attention heads: 1 for regather, 2 for gtn, 4 for hgt and simple-hgn, else 8");
        add_setting<Index>(app, "--layers",
                           "2 for gat, 4 for gtn, gin and k-gnn, 6 for nbfnet, else 3");
        add_setting<Index>(app, "--bases",
                           "For rgcn: mix each relation's matrix from this many; 0 does not", "0");
        add_switch(app, "--sage",
                   "For rgcn: a matrix for each vertex type too, which is GraphSAGE");
        add_setting<Index>(app, "--k", "For k-GNN: the vertices in a tuple", "2");
        add_setting<std::vector<std::string>>(app, "--meta-path",
                                              "For HAN, such as writes/~writes; repeatable");
        add_setting<double>(app, "--dropout",
                            "0.7 for paths and hgt, 0.6 for gat, han and regather, 0 for k-gnn, "
                            "else 0.5");
        add_setting<double>(app, "--attention-dropout",
                            "On the attention coefficients: 0.5 for simple-hgn, else 0.2");
        CLI::Option* neighbors =
            add_setting<Index>(app, "--neighbors",
                               "Sample this many in each relation; 0 is all. Not for paths. "
                               "Without it, han takes the 8 that most paths lead to");
        add_switch(app, "--most-paths",
                   "For han and regather: take the neighbours that most paths lead to")
            ->needs(neighbors);
        add_setting<Index>(app, "--max-width",
                           "For paths: project wider features; without it, only to fit the budget");
        add_setting<double>(
            app, "--threshold",
            "Predict the second of two classes, or each of several, above this "
            "probability: 0.5, or 0.4 for several with paths and the layered models");
        add_switch(app, "--no-label-propagation",
                   "For paths: do not read the neighbours' training labels", false);
        add_setting<Index>(
            app, "--keep-relations",
            "Prune the relations to this many, by their learned weights; 0 keeps all", "0");
        app.option_defaults()->group("Training");
        add_setting<Index>(app, "--batch-size",
                           "Examples in a step: 32 for graphs, 256 for paths, 512 for gat, han and "
                           "regather (0 is all), else 2048");
        add_split_options(app);
        add_setting<std::string>(
            app, "--metric", "The validation score that chooses the epoch, by its key in --json",
            "loss");
        add_setting<Index>(app, "--trials", "Train with so many seeds; --out keeps the first", "1");
        add_setting<Index>(app, "--folds",
                           "Cross-validate on so many folds; --out keeps the first");
        add_switch(app, "--search", "Try a few settings, and keep the best on the validation set");
        add_setting<Index>(app, "--epochs", "The most epochs: up to 30 for links, else 200");
        add_setting<Index>(app, "--patience",
                           "Stop after this many without improvement: 15 for gat, han and "
                           "regather, 20 for paths, 40 for graphs, else 30");
        add_setting<double>(app, "--learning-rate",
                            "Adam's: 0.001 for graphs, 0.01 for gat, han and regather, else 0.005");
        add_setting<double>(app, "--weight-decay",
                            "The L2 penalty: 0.001 for paths, hetgnn and just, else 0");
        add_setting<double>(app, "--decoupled-decay",
                            "AdamW's, if no --weight-decay is given: 0.1 for gat, han and "
                            "regather, 1 for rgcn, hgt, simple-hgn and gtn");
        add_switch(app, "--paper", "For gat, han and regather: the REGATHER paper's settings");
        add_setting<double>(app, "--checkpoint-seconds", "Between checkpoints, with --out", "5");
        add_switch(app, "--balance-classes", "Weigh classes by their rarity");
        app.add_flag("--multi-label", arguments_.multi_label,
                     "For movie: all genres, not only the first");
    }

    void add_split_options(CLI::App& app) {
        add_setting<std::string>(app, "--frozen-at", "No example sees a row from this time on")
            ->type_name("TIME");
        add_setting<double>(
            app, "--train-size",
            "The share of labels to train on: 0.7 for a manifest, 0.8 of graphs, else 0.2");
        add_setting<double>(app, "--validation-size",
                            "The share that chooses the epoch: 0.15 beside that 0.7, else 0.1");
    }

    void add_feature_options(CLI::App& app) {
        add_dataset(app);
        app.add_option("--out", arguments_.out, "A .npy file, or any other name for CSV")
            ->required();
        add_split_options(app);
        add_setting<Index>(app, "--max-width", "Project wider features");
        add_switch(app, "--no-label-propagation", "Leave the neighbours' training labels out",
                   false);
        add_relation_options(app);
        add_just_options(app);
    }

    void add_tu_options(CLI::App& app) {
        app.add_flag("--edge-labels", arguments_.edge_labels, "Read a TU folder's edge labels");
        app.add_flag("--directed", arguments_.directed, "Read a TU folder's edges as directed");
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
        add_strict(app);
        app.add_flag("--pairs", arguments_.pairs, "Compare graphs 1 and 2, 3 and 4, and so on");
        app.add_flag("--hashes", arguments_.hashes, "List each graph's 1-WL hash");
        app.add_option("--features", arguments_.features_file,
                       "Save the subtree kernel's features for LIBSVM");
        app.add_option("--gram", arguments_.gram_file,
                       "Save its normalised Gram matrix, for svm-train -t 4");
        add_tu_options(app);
        add_memory_budget(app);
    }

    void add_lp_options(CLI::App& app) {
        app.add_option("FILE", arguments_.dataset, "An .mps or .lp file, or the same with .gz")
            ->required();
        app.add_option("--method", arguments_.lp_method, "mwu needs bounded variables")
            ->check(CLI::IsMember({"pdhg", "mwu"}));
        app.add_option("--tolerance,--epsilon", arguments_.tolerance,
                       "Relative for PDHG, 1e-7; in the rows' units for MWU, 0.01");
        app.add_option("--seconds", arguments_.seconds, "The time limit");
        app.add_option("--iterations", arguments_.iterations, "The iteration limit");
        app.add_option("--out", arguments_.out, "Save the point, or the certificate, as CSV");
        app.add_flag("--classes", arguments_.classes,
                     "Count the classes of variables that a GNN can tell apart");
    }

    CLI::App app_{"Graph neural networks on heterogeneous graphs", "hgnn"};
    cli::Arguments arguments_;
    int threads_ = hgnn::thread_count();
};

}  // namespace

int main(int argc, char** argv) {
    std::optional<Parser> parser;
    return examples::exit_code_of(
        [&] {
            if (argc > 1 && argv[1] == std::string("mip")) {
                run_with_scip(argv);
            }
            return parser.emplace().run(argc, argv);
        },
        [&](const std::string& message) { return parser ? parser->with_flags(message) : message; });
}
