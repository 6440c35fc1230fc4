// hgnn train: from a data set to test scores and a saved run.
#include <iomanip>

#include "cli/common.hpp"
#include "hgnn/io/choose_model.hpp"
#include "support/progress_display.hpp"
#include "support/stop_signal.hpp"

namespace cli {
namespace {

/// The model's defaults, with what the user gave. A flag that the model lacks is an error.
template <class Options>
Options model_options(const Arguments& arguments) {
    Options options{.seed = arguments.seed};
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): most models take from it.
    Arguments left = arguments;
    const auto take = [](auto& given, auto& option) {
        option = std::exchange(given, {}).value_or(option);
    };
    if constexpr (requires { options.hidden; }) {
        take(left.hidden, options.hidden);
        take(left.dropout, options.dropout);
    }
    if constexpr (requires { options.neighbors; }) {
        take(left.neighbors, options.neighbors.entries);
        options.neighbors.choice =
            arguments.most_paths ? hgnn::RowChoice::most_paths : hgnn::RowChoice::sample;
        options.neighbors.seed = arguments.seed;
    }
    if constexpr (requires { options.max_width; }) {
        take(left.max_width, options.max_width);
        take(left.threshold, options.threshold);
        options.labels = !std::exchange(left.no_label_propagation, false);
    }
    if constexpr (requires { options.heads; }) {
        take(left.heads, options.heads);
        take(left.attention_dropout, options.attention_dropout);
    }
    if constexpr (requires { options.layers; }) {
        take(left.layers, options.layers);
    }
    if constexpr (requires { options.scope; }) {
        take(left.scope, options.scope);
    }
    const auto refuse = [&](bool given, const char* flag) {
        hgnn::detail::require(!given, flag, " does not apply to --model ", arguments.model);
    };
    refuse(left.hidden.has_value(), "--hidden");
    refuse(left.heads.has_value(), "--heads");
    refuse(left.dropout.has_value(), "--dropout");
    refuse(left.attention_dropout.has_value(), "--attention-dropout");
    refuse(left.neighbors.has_value(), "--neighbors");
    refuse(left.max_width.has_value(), "--max-width");
    refuse(left.threshold.has_value(), "--threshold");
    refuse(left.no_label_propagation, "--no-label-propagation");
    refuse(left.layers.has_value(), "--layers");
    refuse(left.scope.has_value(), "--scope");
    refuse(!left.meta_paths.empty() && arguments.model != "han", "--meta-path");
    return options;
}

hgnn::ModelOptions named_model(const Arguments& arguments) {
    if (arguments.model == "paths") {
        return model_options<hgnn::PathOptions>(arguments);
    }
    if (arguments.model == "han") {
        return model_options<hgnn::HanOptions>(arguments);
    }
    if (arguments.model == "gat") {
        return model_options<hgnn::GatOptions>(arguments);
    }
    if (arguments.model == "just") {
        return model_options<hgnn::LogisticOptions>(arguments);
    }
    return model_options<hgnn::RegatherOptions>(arguments);
}

/// The model that the user's flags belong to, if they leave only one likely.
std::string implied_model(const Arguments& arguments) {
    if (!arguments.meta_paths.empty()) {
        return "han";
    }
    if (arguments.layers) {
        return "gat";
    }
    if (arguments.scope || arguments.heads || arguments.attention_dropout || arguments.neighbors) {
        return "regather";
    }
    return arguments.max_width || arguments.threshold || arguments.no_label_propagation ? "paths"
                                                                                        : "";
}

/// Sets the model, and says so if it was not named.
void set_model(Arguments arguments, const hgnn::Dataset<float>& data, hgnn::RunOptions& options) {
    if (arguments.model.empty()) {
        arguments.model = implied_model(arguments);
        std::string reason = "the other options are for it";
        if (arguments.model.empty()) {
            const hgnn::ModelChoice choice = hgnn::choose_model(data, options);
            options = choice.options;
            reason = choice.reason;
            arguments.model = "paths";
            if (const auto* regather = std::get_if<hgnn::RegatherOptions>(&options.model)) {
                arguments.model = "regather";
                arguments.neighbors = regather->neighbors.entries;
            }
        }
        std::cerr << "chose --model " << arguments.model << ": " << reason << '\n';
    }
    options.model = named_model(arguments);
    options.fit.patience = arguments.patience.value_or(
        arguments.model == "paths" ? hgnn::path_model_patience : options.fit.patience);
}

hgnn::RunOptions run_options(const Arguments& arguments, const hgnn::Dataset<float>& data) {
    hgnn::RunOptions options{.relations = arguments.relations,
                             .meta_paths = arguments.meta_paths,
                             .just = arguments.just,
                             .fit = arguments.fit,
                             .folder = arguments.out,
                             .cache_folder = embedding_cache(arguments),
                             .title = arguments.dataset,
                             .checkpoint_seconds = arguments.checkpoint_seconds,
                             .pruning = {.keep = arguments.keep_relations}};
    options.task.batch_size = arguments.batch_size;
    options.task.train = arguments.train_size.value_or(options.task.train);
    options.task.validation = arguments.validation_size.value_or(options.task.validation);
    options.task.balance_classes = arguments.balance_classes;
    options.task.memory_budget = arguments.relations.memory_budget;
    options.just.seed = options.task.seed = options.fit.seed = arguments.seed;
    set_model(arguments, data, options);
    return options;
}

void print_result(const Arguments& arguments, const hgnn::FitResult& result, double seconds) {
    const std::array parts = {std::pair("validation", &result.validation),
                              std::pair("test", &result.test)};
    if (arguments.json) {
        const auto figure = [](const hgnn::Scores& scores, double value) {
            return scores.vertices > 0 ? Json(value) : Json();
        };
        print({{"macro_f1", figure(result.test, result.test.macro_f1)},
               {"micro_f1", figure(result.test, result.test.micro_f1)},
               {"validation_macro_f1", figure(result.validation, result.validation.macro_f1)},
               {"validation_micro_f1", figure(result.validation, result.validation.micro_f1)},
               {"epochs", result.history.size()},
               {"best_epoch", result.best_epoch},
               {"seconds", seconds}});
        return;
    }
    std::cout << std::fixed << std::setprecision(2) << "best epoch " << result.best_epoch << " of "
              << result.history.size() << '\n';
    for (const auto& [name, scores] : parts) {
        std::cout << name << ": " << scores->vertices << " vertices";
        if (scores->vertices > 0) {
            std::cout << ", macro-F1 " << scores->macro_f1 << ", micro-F1 " << scores->micro_f1;
        }
        std::cout << '\n';
    }
    if (!arguments.out.empty()) {
        std::cout << "saved in " << arguments.out << "; see "
                  << (std::filesystem::path(arguments.out) / "report.html").string() << '\n';
    }
}

}  // namespace

void train(const Arguments& arguments) {
    const examples::Stopwatch stopwatch;
    auto data = load(arguments);
    if (data.split && (arguments.train_size || arguments.validation_size)) {
        std::cerr << "note: a size was given, so a random split replaces the data set's own\n";
        data.split.reset();
    }
    if (arguments.model == "just") {  // the graph alone, whatever features came with it
        data.features = hgnn::Features<float>(data.graph);
        data.encoding.clear();
    }
    examples::ProgressDisplay display;
    hgnn::RunOptions options = run_options(arguments, data);
    const auto& stop = examples::listen_for_stop();
    options.just.progress = options.fit.progress = [&](const hgnn::Progress& progress) {
        display.show(progress);
        return !stop;
    };
    try {
        const hgnn::FitResult result = hgnn::train_run(data, options).result;
        display.end_line();
        print_result(arguments, result, stopwatch.seconds());
    } catch (const hgnn::Cancelled& stopped) {
        throw hgnn::Cancelled(std::string(stopped.what()) +
                              (arguments.out.empty() ? "" : "; the same command resumes it"));
    }
}

}  // namespace cli
