// Reproduces Table 2 of the REGATHER paper. Every trial is saved as it ends, so the same command
// goes on after an interruption. Trial n of every cell runs before trial n + 1 of any.
#include <CLI/CLI.hpp>
#include <iostream>
#include <map>

#include "hgnn/data/embedding_cache.hpp"
#include "hgnn/run/train_run.hpp"
#include "hgnn/tasks/settings.hpp"
#include "studies/reproduce/results.hpp"
#include "support/command_line.hpp"
#include "support/download.hpp"
#include "support/progress_display.hpp"

namespace reproduce {

struct Plan {
    std::filesystem::path out = "reproduction";
    std::vector<std::string> datasets = {"dblp", "movie", "foursquare"};
    std::vector<int> sizes = {20, 40, 60, 80};
    std::vector<std::string> methods = {"just", "gat", "han", "regather", "paths", "rgcn"};
    std::string scope = "batch";
    Index trials = 10;
    double cell_minutes = 10;
    Index dimension = 0;  ///< 0 is the paper's
    Index embedding_epochs = hgnn::JustOptions().epochs;
    Json settings = Json::object();  ///< those that were given, for plan_run
};

class Experiment {
public:
    explicit Experiment(Plan plan) : plan_(std::move(plan)) {
        for (const std::string& dataset : plan_.datasets) {
            for (const int percent : plan_.sizes) {
                for (const std::string& method : plan_.methods) {
                    const bool scoped = method == "han" || method == "regather";
                    cells_.push_back({dataset, percent, method, scoped ? plan_.scope : "-"});
                }
            }
        }
        hgnn::tools::create_folder(plan_.out / "trials");
        const auto file = plan_.out / "settings.json";
        hgnn::tools::require(
            !std::filesystem::exists(file) ||
                nlohmann::json(hgnn::tools::read_json(file)) == nlohmann::json(settings()),
            plan_.out.string(), " holds trials with other settings; choose another --out");
        hgnn::tools::write_bytes(file, settings().dump(2) + '\n');
        for (Cell& cell : cells_) {
            cell.read_trials(plan_.out, plan_.trials);
        }
    }

    void run() {
        for (Index trial = 0; trial < plan_.trials; ++trial) {
            for (Cell& cell : cells_) {
                if (std::ssize(cell.trials) == trial && trial < trials_wanted(cell)) {
                    std::cerr << cell.name() << ", trial " << trial + 1 << " of "
                              << trials_wanted(cell) << time_left() << '\n';
                    const Json result = run_trial(cell, trial);
                    hgnn::tools::write_bytes(cell.next_file(plan_.out), result.dump() + '\n');
                    cell.trials.push_back(result);
                    write_tables();
                }
            }
        }
        write_tables();
        std::cout << markdown(summary(cells_, settings()));
    }

private:
    [[nodiscard]] Json settings() const {
        return {{"dimension", plan_.dimension},
                {"embedding_epochs", plan_.embedding_epochs},
                {"training", plan_.settings}};
    }

    /// All of them if they fit the time for a cell, and otherwise three.
    [[nodiscard]] Index trials_wanted(const Cell& cell) const {
        const bool slow = !cell.trials.empty() &&
                          cell.statistics("/seconds")[0] * static_cast<double>(plan_.trials) >
                              60 * plan_.cell_minutes;
        return slow ? std::min<Index>(3, plan_.trials) : plan_.trials;
    }

    /// A cell that has not run yet is taken to cost the mean of those that have.
    [[nodiscard]] std::string time_left() const {
        double seconds = 0;
        double timed = 0;
        for (const Cell& cell : cells_) {
            if (!cell.trials.empty()) {
                seconds += cell.statistics("/seconds")[0] *
                           static_cast<double>(
                               std::max<Index>(trials_wanted(cell) - std::ssize(cell.trials), 0));
                ++timed;
            }
        }
        return timed > 0 ? "; about " +
                               examples::format_duration(seconds / timed *
                                                         static_cast<double>(cells_.size())) +
                               " left"
                         : "";
    }

    /// One JUST embedding serves all trials and methods of a data set, as in the paper.
    const hgnn::Dataset<float>& embedded(const std::string& name) {
        if (!data_.contains(name)) {
            auto data = hgnn::load_dataset<float>(name, {.data_dir = examples::data_folder(name)});
            examples::ProgressDisplay display;
            hgnn::JustOptions just;
            just.dimension = plan_.dimension > 0 ? plan_.dimension : paper_width(name);
            just.epochs = plan_.embedding_epochs;
            just.progress = display.callback();
            data.features = hgnn::cached_just_embedding(data.graph, just,
                                                        examples::cache_folder() / "embeddings");
            data_.emplace(name, std::move(data));
        }
        return data_.at(name);
    }

    /// The features are the embedding already, so "just" is logistic regression on them.
    [[nodiscard]] Json settings_of(const Cell& cell, std::uint64_t seed) const {
        Json settings = plan_.settings;
        settings.update(
            {{"model", cell.method == "just" ? "logistic" : cell.method}, {"seed", seed}});
        if (cell.scope != "-") {
            settings["scope"] = cell.scope;
        }
        if (cell.method == "just") {
            settings.erase("dropout");
        }
        if (cell.scope == "-" && cell.method != "gat") {
            settings.erase("paper");
        } else if (settings.contains("dropout")) {
            settings["attention_dropout"] = plan_.settings["dropout"];
        }
        return settings;
    }

    /// The trial's number seeds the split, the initial weights and dropout.
    Json run_trial(const Cell& cell, std::uint64_t seed) {
        const auto& data = embedded(cell.dataset);
        const examples::Stopwatch stopwatch;
        const double size = cell.percent / 100.0;
        const hgnn::Split split =
            hgnn::stratified_split(data.labels, {.train = size, .seed = seed});
        hgnn::RunOptions options = hgnn::plan_run(data, {settings_of(cell, seed)}).options;
        options.task.split = split;
        const hgnn::Predictor<float> predictor(hgnn::train_run(data, options), data);
        const auto scores = score_protocols(predictor, data.labels, split, size, seed);
        const hgnn::FitResult& fitted = predictor.run().result;
        Json result = {{"seconds", stopwatch.seconds()},
                       {"epochs", fitted.history.size()},
                       {"best_epoch", fitted.best_epoch}};
        for (std::size_t n = 0; n < protocols.size(); ++n) {
            result[protocols[n]] = {{"macro_f1", scores[n].macro_f1},
                                    {"micro_f1", scores[n].micro_f1}};
        }
        return result;
    }

    void write_tables() const {
        const Json all = summary(cells_, settings());
        hgnn::tools::write_bytes(plan_.out / "table.json", all.dump(2) + '\n');
        hgnn::tools::write_bytes(plan_.out / "table.md", markdown(all));
    }

    Plan plan_;
    std::vector<Cell> cells_;
    std::map<std::string, hgnn::Dataset<float>> data_;
};

}  // namespace reproduce

int main(int argc, char** argv) try {
    reproduce::Plan plan;
    int threads = hgnn::thread_count();
    CLI::App app("Reproduce Table 2 of the REGATHER paper", "hgnn_reproduce");
    app.option_defaults()->always_capture_default()->delimiter(',');
    app.add_option("--out", plan.out, "The folder for table.md, table.json and the trials")
        ->delimiter('\0');
    app.add_option("--datasets", plan.datasets)
        ->check(CLI::IsMember({"dblp", "movie", "foursquare", "demo"}));
    app.add_option("--sizes", plan.sizes, "Training sizes in percent")->check(CLI::Range(1, 85));
    app.add_option("--methods", plan.methods)->check(CLI::IsMember(hgnn::model_names()));
    app.add_option("--scope", plan.scope, "For HAN and REGATHER")
        ->check(CLI::IsMember({"all", "target", "batch"}));
    app.add_option("--trials", plan.trials)->check(CLI::PositiveNumber);
    app.add_option("--cell-minutes", plan.cell_minutes,
                   "A cell that would take longer gets 3 trials");
    app.add_flag_callback(
        "--quick",
        [&] {
            plan.sizes = {20};
            plan.trials = 1;
        },
        "One trial at 20%: about five minutes");
    app.add_flag_callback(
        "--paper", [&] { plan.settings["paper"] = true; },
        "Train GAT, HAN and REGATHER with the paper's settings, not hgnn's");
    app.add_flag_callback(
        "--no-landmarks", [&] { plan.settings["landmarks"] = false; }, "Score each model alone");
    app.add_option("--dimension", plan.dimension,
                   "The width of the JUST features; 0 is the paper's");
    app.add_option("--embedding-epochs", plan.embedding_epochs);
    const auto add_setting = [&]<class Value>(std::string name, Value /*any*/) {
        const std::string flag = "--" + name;
        std::ranges::replace(name, '-', '_');
        app.add_option_function<Value>(
            flag, [&plan, name](Value value) { plan.settings[name] = value; },
            "In place of each model's default");
    };
    add_setting("epochs", hgnn::Index());
    add_setting("patience", hgnn::Index());
    for (const char* name : {"learning-rate", "weight-decay", "dropout"}) {
        add_setting(name, 0.0);
    }
    app.add_option("--threads", threads);
    if (const auto code = examples::parse(app, argc, argv)) {
        return *code;
    }
    const hgnn::ScopedThreads scope(threads);
    reproduce::Experiment(plan).run();
} catch (const std::exception& error) {
    std::cerr << "hgnn_reproduce: " << error.what() << '\n';
    return 2;
}
