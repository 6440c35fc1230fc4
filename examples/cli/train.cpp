// hgnn train: from the data of any task to test scores and a saved run.
#include <optional>
#include <utility>

#include "cli/scores.hpp"
#include "support/progress_display.hpp"
#include "support/stop_signal.hpp"

namespace cli {
namespace {

template <hgnn::TaskScores S>
using Trials = std::vector<hgnn::Trial<S>>;

template <hgnn::TaskScores S>
void print_result(const Arguments& arguments, const Trials<S>& trials, double seconds) {
    const bool several = trials.size() > 1;
    for (int number = 0; const auto& trial : trials) {
        const std::string prefix = several ? hgnn::tools::concat("trial ", ++number, ": ") : "";
        for (const std::string& decision : trial.decisions) {
            std::cerr << prefix << arguments.with_flags(decision) << '\n';
        }
        print_doubts(arguments, hgnn::held_out_scores(trial.result), prefix);
        if (several && !arguments.json) {
            print_figures(prefix + trial.varied.dump(),
                          hgnn::held_out_scores(trial.result).figures());
        }
    }
    if (arguments.json) {
        Json object = hgnn::score_summary(trials);
        object["seconds"] = seconds;
        print(object);
        return;
    }
    const hgnn::TaskResult<S>& first = trials.front().result;
    std::cout << (several ? hgnn::tools::concat("means of ", trials.size(), " trials")
                          : hgnn::tools::concat("best epoch ", first.best_epoch, " of ",
                                                first.history.size()))
              << '\n';
    const auto print_set = [&](const char* name, S hgnn::TaskResult<S>::* set) {
        const auto figures = [&](const auto& own) { return (own.*set).figures(); };
        print_figures(hgnn::tools::concat(name, ": ", counted(first.*set, trials.front().examples)),
                      hgnn::mean_figures(trials, figures));
    };
    print_set("validation", &hgnn::TaskResult<S>::validation);
    print_set("test", &hgnn::TaskResult<S>::test);
    if (hgnn::held_out_scores(first).examples() > 0) {
        const auto trivial = [](const auto& own) { return hgnn::held_out_scores(own).baseline; };
        print_figures(trivial_heading(first.test), hgnn::mean_figures(trials, trivial));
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
    std::optional<examples::Stopwatch> since_stop;
    const hgnn::ScopedPulse pulse([&] {
        display.show_life();
        if (stop != nullptr && *stop && !since_stop) {
            since_stop.emplace();
        }
        return !since_stop || since_stop->seconds() < examples::seconds_to_end_an_epoch;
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
