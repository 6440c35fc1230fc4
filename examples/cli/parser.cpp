// The `hgnn` command: its options, and its exit codes.
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <filesystem>
#include <map>
#include <sstream>
#include <string>

#include "cli/arguments.hpp"
#include "hgnn/core/instruction_set.hpp"
#include "hgnn/core/parallel.hpp"
#include "hgnn/formats/address.hpp"
#include "hgnn/tasks/settings.hpp"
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

/// Builds the parser over one set of arguments, a group of options at a time.
class Parser {
public:
    explicit Parser(const hgnn::Team* team) {
        arguments_.team = team;
        arguments_.with_flags = [this](std::string text) { return with_flags(std::move(text)); };
        app_.require_subcommand(1);
        app_.set_version_flag("--version", [] {
            return HGNN_VERSION "\ninstruction set: " + hgnn::instruction_set();
        });
        app_.option_defaults()->always_capture_default();

        CLI::App& init = add_command("init", "Draft a manifest for your tables", cli::init);
        init.add_option("TABLES", arguments_.dataset,
                        "A folder of CSV or Parquet files, one such file, an SQLite database, or "
                        "postgresql://...")
            ->required();
        init.add_option("--target", arguments_.target, "The column to predict")
            ->type_name("TABLE.COLUMN");
        init.add_option("--horizon", arguments_.horizon,
                        "How long after its time a label is known, such as 30d")
            ->type_name("SPAN");
        add_ask(init);
        init.add_option("--out", arguments_.out,
                        "Save it in this new file, with paths relative to it");

        CLI::App& relations =
            add_command("relations", "List a graph's relations and their sizes", cli::relations);
        add_dataset(relations);
        add_relation_options(relations);
        add_setting(relations, {"scope",
                                Type::text,
                                "All relations, or those that start at the labelled type",
                                "all",
                                {"all", "target"},
                                "--scope",
                                "Relations"});

        CLI::App& embed = add_command("embed", "Save a JUST embedding of every vertex", cli::embed);
        add_dataset(embed);
        embed
            .add_option("--out", arguments_.out, "A .npy file, or any other name for word2vec text")
            ->required();
        add_just_options(embed);

        CLI::App& train =
            add_command("train", "Train a model and score it on held-out examples", cli::train);
        add_dataset(train, ", or a TU folder");
        add_ask(train);
        add_training_options(train);
        add_relation_options(train);
        add_just_options(train, true);
        train.option_defaults()->group("TU folders");
        add_tu_options(train);

        add_question_commands();

        CLI::App& predict =
            add_command("predict", "Print a saved run's predictions as CSV", cli::predict);
        add_run(predict);
        add_time(predict);
        add_answer_file(predict);
        add_list(predict, "--vertex,--graph", arguments_.vertices,
                 "Only the vertex with this id, or the graph with this number; repeatable");
        predict.add_option("--embeddings", arguments_.embeddings,
                           "Save the learned vectors, as .npy or word2vec text");

        add_recommend_options(
            add_command("recommend", "Print a saved run's likeliest links as CSV", cli::recommend));
        add_explain_options(add_command(
            "explain", "Show the reasons for one prediction, or for all", cli::explain));
        add_serve_options(add_command("serve", "Answer over HTTP, and take new rows", cli::serve));
        add_run(add_command("evaluate", "Score a saved run on labelled data", cli::evaluate));
        add_feature_options(
            add_command("features", "Save the path model's inputs, with names", cli::features));
        add_wl_options(add_command("wl", "Show what Weisfeiler-Leman tells apart", cli::wl));
        add_lp_options(add_command("lp", "Solve a linear program by message passing", cli::lp));
        app_.add_subcommand("mip", "Learn to guide SCIP on a family of integer programs");
        for (CLI::App* command : app_.get_subcommands({})) {
            if (team != nullptr && command != &train && command != &predict) {
                app_.remove_subcommand(command);
            }
        }
        app_.name(team != nullptr ? "hgnn-mpi" : "hgnn");
    }

    /// No message can quote a password, since the parser sees none.
    int run(int argc, char** argv) {
        std::vector<std::string> words(argv, argv + argc);
        std::vector<char*> pointers;
        pointers.reserve(words.size());
        for (std::string& word : words) {
            word = hgnn::tools::without_password(word);
            pointers.push_back(word.data());
        }
        return examples::parse(app_, argc, pointers.data()).value_or(0);
    }

    /// The library writes the name of an option as `name`.
    [[nodiscard]] std::string with_flags(std::string text) const {
        std::map<std::string, std::string> words = {
            {"`model`", "--model"},  // any command may advise to train another
            {"predict()", "'hgnn predict'"},
            {"recommend()", "'hgnn recommend'"}};
        for (const CLI::App* command : app_.get_subcommands()) {
            for (const CLI::Option* option : command->get_options()) {
                const std::string flag = option->get_name();
                const auto setting = std::ranges::find(settings_, flag, &hgnn::Setting::flag);
                words['`' + (setting != settings_.end() ? setting->name : name_of(flag)) + '`'] =
                    flag;
            }
        }
        for (const auto& [name, flag] : words) {
            for (auto at = text.find(name); at != std::string::npos; at = text.find(name, at)) {
                text.replace(at, name.size(), flag);
            }
        }
        return text;
    }

private:
    using Type = hgnn::Setting::Type;

    static std::string name_of(const std::string& flag) {
        std::string name = flag.substr(std::min(flag.find_first_not_of('-'), flag.size()));
        std::ranges::replace(name, '-', '_');
        return name;
    }

    template <class Value>
    CLI::Option* add_value(CLI::App& app, const hgnn::Setting& setting) {
        const auto take = [this, name = setting.name](const Value& value) {
            arguments_.settings[name] = value;
        };
        return app.add_option_function<Value>(setting.flag, take)->allow_extra_args(false);
    }

    CLI::Option* add_typed(CLI::App& app, const hgnn::Setting& setting) {
        switch (setting.type) {
            case Type::integer:
                return add_value<Index>(app, setting);
            case Type::real:
                return add_value<double>(app, setting);
            case Type::size:
                return add_value<std::size_t>(app, setting)
                    ->transform(CLI::AsSizeValue(false).description(""))
                    ->type_name("SIZE");
            case Type::text:
                return add_value<std::string>(app, setting);
            case Type::list:
                return add_value<std::vector<std::string>>(app, setting);
            default:
                return app.add_flag_callback(setting.flag, [this, setting] {
                    arguments_.settings[setting.name] = setting.type == Type::on;
                });
        }
    }

    /// An option that goes to the library by name if it is given.
    void add_setting(CLI::App& app, const hgnn::Setting& setting) {
        std::string help = setting.help + (setting.type == Type::list ? "; repeatable" : "") +
                           (setting.usual.empty() ? "" : ". Default: " + setting.usual);
        for (const hgnn::Setting& other : settings_) {
            if (const auto at = help.find('`' + other.name + '`'); at != std::string::npos) {
                help.replace(at, other.name.size() + 2, other.flag);
            }
        }
        CLI::Option* option =
            add_typed(app, setting)->description(help)->default_str("")->group(setting.group);
        if (!setting.choices.empty()) {
            option->check(CLI::IsMember(setting.choices));
        }
    }

    /// The library's settings with this name, or of this group.
    void add_settings(CLI::App& app, const std::string& which) {
        for (const hgnn::Setting& setting : settings_) {
            if (setting.name == which || setting.group == which) {
                add_setting(app, setting);
            }
        }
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

    void add_ask(CLI::App& app) {
        app.add_option(
               "--ask", arguments_.ask,
               "Such as \"PREDICT COUNT(orders.*, 0, 30, days) = 0 FOR EACH customers.id\". With "
               "it, a folder of tables or a database needs no manifest")
            ->type_name("QUESTION");
    }

    CLI::App& add_asking(const char* name, const char* summary,
                         void (*command)(const cli::Arguments&)) {
        CLI::App& app = add_command(name, summary, command);
        app.add_option("TABLES", arguments_.dataset, "A folder of tables, a database or a manifest")
            ->required();
        add_ask(app);
        add_strict(app);
        return app;
    }

    void add_question_commands() {
        add_asking("examples", "Print a question's examples and answers as CSV", cli::list_examples)
            .add_option("--at", arguments_.at,
                        "All those of this time; without it, those of training")
            ->type_name("TIME");
        CLI::App& backtest =
            add_asking("backtest", "Train and score a question at several times", cli::backtest);
        backtest.add_option("--times", arguments_.times, "How many, a window apart");
        backtest.add_option("--out", arguments_.out,
                            "Save the latest run here, with a chart of all in its report");
        examples::add_seed(backtest, arguments_.seed);
        for (const char* which : {"Model", "Training", "Relations"}) {
            add_settings(backtest, which);
        }
    }

    void add_run(CLI::App& app) {
        app.add_option("RUN", arguments_.run, "The folder that hgnn train --out wrote")->required();
        add_dataset(app, ", or a TU folder");
        add_settings(app, "memory_budget");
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

    void add_answer_file(CLI::App& app) {
        app.add_option("--out", arguments_.out,
                       std::string(arguments_.team != nullptr
                                       ? "Write a part for each process into this new folder"
                                       : "Write to this new file") +
                           ": Parquet if it ends in .parquet, and otherwise CSV")
            ->excludes("--json");
    }

    void add_serve_options(CLI::App& app) {
        add_run(app);
        app.add_option("--port", arguments_.port, "0 takes any that is free")
            ->check(CLI::Range(0, 65'535).description(""));
        app.add_option("--host", arguments_.host,
                       "Any address but loopback needs a token in HGNN_TOKEN");
        app.add_option("--journal", arguments_.journal,
                       "Take rows, and keep them in this file; without it, it only answers")
            ->type_name("FILE");
        app.add_option("--largest-request", arguments_.largest_request,
                       "The bytes of a request's body")
            ->transform(CLI::AsSizeValue(false).description(""))
            ->type_name("SIZE");
        app.add_option("--connections", arguments_.connections, "The most at once")
            ->check(CLI::Range(1, 10'000).description(""));
    }

    void add_recommend_options(CLI::App& app) {
        add_run(app);
        add_answer_file(app);
        add_time(app);
        add_list(app, "--vertex", arguments_.vertices,
                 "Only for the vertex with this id; repeatable");
        add_edge(app);
        CLI::Option* top =
            app.add_option("--top", arguments_.recommendations,
                           "Targets for each vertex; 10, or as the run's question says")
                ->check(CLI::Range(1, 1'000'000'000).description(""));
        add_list(app, "--target", arguments_.targets,
                 "Score the link to this id instead; repeatable")
            ->excludes(top);
        app.add_flag("--new-only", arguments_.new_only,
                     "Leave out what the vertex has had already");
    }

    void add_explain_options(CLI::App& app) {
        add_run(app);
        add_time(app);
        add_list(app, "--vertex", arguments_.vertices,
                 "The vertex's id; without it, the reasons for all as CSV")
            ->expected(1);
        add_edge(app);
        add_list(app, "--target", arguments_.targets,
                 "For a link: its other end; without it, the best")
            ->expected(1);
        app.add_option("--top", arguments_.top,
                       "Reasons or paths shown, and neighbours per relation")
            ->check(CLI::Range(1, 1'000'000'000).description(""));
    }

    void add_relation_options(CLI::App& app) {
        add_settings(app, "Relations");
        add_list(app, "--symmetric", arguments_.symmetric,
                 "An edge type that holds both ways; repeatable")
            ->group("Relations");
    }

    /// `quick` says that the command plans shorter walks unless one of their options is given.
    void add_just_options(CLI::App& app, bool quick = false) {
        examples::add_seed(app, arguments_.seed);
        add_settings(app, "JUST embedding");
        app.add_flag("--no-cache", arguments_.no_cache,
                     "Neither read nor write the embedding cache")
            ->group("JUST embedding");
        if (quick) {
            app.footer(
                "Without an option on JUST's walks, they are fewer and shorter than these "
                "defaults.");
        }
    }

    void add_training_options(CLI::App& app) {
        app.add_option("--out", arguments_.out,
                       "Save the run in this folder, or resume the one unfinished there");
        for (const char* group : {"Model", "Training", "Split"}) {
            add_settings(app, group);
        }
        app.get_option("--most-paths")->needs("--neighbors");
        app.add_flag("--multi-label", arguments_.multi_label,
                     "For movie: all genres, not only the first");
    }

    void add_feature_options(CLI::App& app) {
        add_dataset(app);
        add_ask(app);
        app.add_option("--out", arguments_.out, "A .npy file, or any other name for CSV")
            ->required();
        for (const char* which : {"Split", "max_width", "labels"}) {
            add_settings(app, which);
        }
        add_relation_options(app);
        add_just_options(app, true);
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
                       "1-wl; auto, which is exact; folklore 2-fwl or 3-fwl; local 2-lwl or 3-lwl");
        app.add_option(
            "--rounds", arguments_.rounds,
            "The most rounds; without it, until stable, and 5 for the audit and the kernel");
        add_strict(app);
        app.add_flag("--pairs", arguments_.pairs, "Compare graphs 1 and 2, 3 and 4, and so on");
        app.add_flag("--colors", arguments_.colors,
                     "Count the vertices' colours, and list them with --json");
        app.add_option("--search-work", arguments_.search_work,
                       "For auto: the steps that one graph may take, 1000000000")
            ->check(CLI::Range(hgnn::Index{1}, hgnn::Index{1} << 62U));
        app.add_flag("--hashes", arguments_.hashes, "List each graph's 1-WL hash");
        app.add_option("--features", arguments_.features_file,
                       "Save the subtree kernel's features for LIBSVM");
        app.add_option("--gram", arguments_.gram_file,
                       "Save its normalised Gram matrix, for svm-train -t 4");
        add_tu_options(app);
        add_settings(app, "memory_budget");
    }

    void add_lp_options(CLI::App& app) {
        app.add_option("FILE", arguments_.dataset, "An .mps or .lp file, or the same with .gz")
            ->required();
        app.add_option("--method", arguments_.lp_method,
                       "mwu needs a packing or covering program, or bounded variables")
            ->check(CLI::IsMember({"pdhg", "mwu"}));
        app.add_option("--tolerance", arguments_.tolerance,
                       "Relative for PDHG, 1e-7; in the rows' units for MWU, 0.01");
        app.add_option("--seconds", arguments_.seconds, "The time limit");
        app.add_option("--iterations", arguments_.iterations, "The iteration limit");
        app.add_option("--out", arguments_.out, "Save the point, or the certificate, as CSV");
        app.add_flag("--classes", arguments_.classes,
                     "Count the classes of variables that a GNN can tell apart");
    }

    CLI::App app_{"Graph neural networks on heterogeneous graphs", "hgnn"};
    std::vector<hgnn::Setting> settings_ = hgnn::all_settings();
    cli::Arguments arguments_;
    int threads_ = hgnn::thread_count();
};

}  // namespace

int cli::run(int argc, char** argv, const hgnn::Team* team) {
    std::optional<Parser> parser;
    return examples::exit_code_of(
        [&] {
            if (team == nullptr && argc > 1 && argv[1] == std::string("mip")) {
                run_with_scip(argv);
            }
            return parser.emplace(team).run(argc, argv);
        },
        [&](const std::string& message) { return parser ? parser->with_flags(message) : message; });
}
