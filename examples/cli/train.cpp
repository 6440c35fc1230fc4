// hgnn train: from the data of any task to test scores and a saved run.
#include <optional>
#include <utility>

#include "cli/scores.hpp"
#include "hgnn/run/trials.hpp"
#include "support/progress_display.hpp"
#include "support/stop_signal.hpp"

namespace cli {
namespace {

template <hgnn::TaskScores S>
using Trials = std::vector<hgnn::Trial<S>>;

/// The test set, or without one the validation set.
template <hgnn::TaskScores S>
const S& held_out(const hgnn::TaskResult<S>& result) {
    return result.test.examples() > 0 ? result.test : result.validation;
}

template <hgnn::TaskScores S>
auto means_of(const Trials<S>& trials, S hgnn::TaskResult<S>::* set) {
    return hgnn::mean_figures(trials, [&](const auto& result) { return (result.*set).figures(); });
}

auto trivial_means(const auto& trials) {
    return hgnn::mean_figures(trials, [](const auto& result) { return held_out(result).baseline; });
}

/// The means of the scores, and the epochs of the first trial.
template <hgnn::TaskScores S>
Json trials_to_json(const Trials<S>& trials) {
    const hgnn::TaskResult<S>& first = trials.front().result;
    Json object = {{"task", first.test.task()}};
    object.update(figures_to_json(means_of(trials, &hgnn::TaskResult<S>::test)));
    object.update(
        figures_to_json(means_of(trials, &hgnn::TaskResult<S>::validation), "validation_"));
    object.update({{"baseline", figures_to_json(trivial_means(trials))},
                   {"epochs", first.history.size()},
                   {"best_epoch", first.best_epoch}});
    return object;
}

template <hgnn::TaskScores S>
void print_result(const Arguments& arguments, const Trials<S>& trials, double seconds) {
    const bool several = trials.size() > 1;
    Json each = Json::array();
    for (const auto& trial : trials) {
        const std::string prefix =
            several ? hgnn::tools::concat("trial ", each.size() + 1, ": ") : "";
        for (const std::string& decision : trial.decisions) {
            std::cerr << prefix << arguments.with_flags(decision) << '\n';
        }
        print_doubts(arguments, held_out(trial.result), prefix);
        each.push_back(trial.varied);
        each.back().update(trials_to_json<S>({trial}));
        if (several && !arguments.json) {
            print_figures(prefix + trial.varied.dump(), held_out(trial.result).figures());
        }
    }
    if (arguments.json) {
        Json object = trials_to_json(trials);
        object.update({{"seconds", seconds}, {"trials", each}});
        print(object);
        return;
    }
    const hgnn::TaskResult<S>& first = trials.front().result;
    std::cout << (several ? hgnn::tools::concat("means of ", trials.size(), " trials")
                          : hgnn::tools::concat("best epoch ", first.best_epoch, " of ",
                                                first.history.size()))
              << '\n';
    for (const auto& [name, set] : {std::pair("validation", &hgnn::TaskResult<S>::validation),
                                    std::pair("test", &hgnn::TaskResult<S>::test)}) {
        print_figures(hgnn::tools::concat(name, ": ", counted(first.*set, trials.front().examples)),
                      means_of(trials, set));
    }
    if (held_out(first).examples() > 0) {
        print_figures(trivial_heading(first.test), trivial_means(trials));
    }
    if (!arguments.out.empty()) {
        std::cout << (several ? "the first trial is " : "") << "saved in " << arguments.out
                  << "; see " << (std::filesystem::path(arguments.out) / "report.html").string()
                  << '\n';
    }
}

void train_on(const auto& data, const Arguments& arguments, const examples::Stopwatch& stopwatch) {
    examples::ProgressDisplay display;
    const std::atomic<bool>* stop = nullptr;
    const hgnn::RunRequest request{.settings = arguments.settings,
                                   .folder = arguments.out,
                                   .cache_folder = embedding_cache(arguments),
                                   .title = arguments.dataset,
                                   .progress = [&](const hgnn::Progress& progress) {
                                       display.show(progress);
                                       return stop == nullptr || !*stop;
                                   }};
    const auto on_plan = [&](const std::string& model, const std::string& reason,
                             const std::vector<std::string>& notes) {
        for (const std::string& note : notes) {
            print_notes(arguments, {note});
        }
        if (!reason.empty()) {
            std::cerr << "chose --model " << model << ": " << arguments.with_flags(reason) << '\n';
        }
        stop = &examples::listen_for_stop();
    };
    // The end of an epoch saves the most, so a stop waits a moment for one.
    std::optional<examples::Stopwatch> since_stop;
    const hgnn::ScopedPulse pulse([&] {
        display.show_life();
        if (stop != nullptr && *stop && !since_stop) {
            since_stop.emplace();
        }
        return !since_stop || since_stop->seconds() < 0.3;
    });
    try {
        const auto trials = hgnn::train_trials(data, request, on_plan);
        display.end_line();
        print_result(arguments, trials, stopwatch.seconds());
    } catch (const hgnn::Cancelled& stopped) {
        throw hgnn::Cancelled(
            std::string(stopped.what()) +
            (hgnn::Checkpoint::lies_in(arguments.out) ? "; the same command resumes it" : ""));
    }
}

}  // namespace

std::vector<std::string> model_names() { return hgnn::model_names(); }

void train(const Arguments& arguments) {
    const examples::Stopwatch stopwatch;
    std::visit([&](const auto& data) { train_on(data, arguments, stopwatch); },
               load_any(arguments));
}

}  // namespace cli
