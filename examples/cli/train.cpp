// hgnn train: from the data of any task to test scores and a saved run.
#include <optional>
#include <span>
#include <utility>
#include <variant>

#include "cli/scores.hpp"
#include "hgnn/run/checkpoint.hpp"
#include "support/progress_display.hpp"
#include "support/stop_signal.hpp"

namespace cli {
namespace {

void print_result(const Arguments& arguments, const std::vector<hgnn::TrialSummary>& trials,
                  double seconds) {
    const bool several = trials.size() > 1;
    for (int number = 0; const auto& trial : trials) {
        const std::string prefix = several ? hgnn::tools::concat("trial ", ++number, ": ") : "";
        for (const std::string& decision : trial.decisions) {
            std::cerr << prefix << arguments.with_flags(decision) << '\n';
        }
        print_doubts(arguments, trial.held_out(), prefix);
        if (several && !arguments.json) {
            print_figures(prefix + trial.varied.dump(), trial.held_out().figures);
        }
    }
    if (arguments.json) {
        Json object = hgnn::score_summary(trials);
        object["seconds"] = seconds;
        print(object);
        return;
    }
    const hgnn::TrialSummary& first = trials.front();
    std::cout << (several
                      ? hgnn::tools::concat("means of ", trials.size(), " trials")
                      : hgnn::tools::concat("best epoch ", first.best_epoch, " of ", first.epochs))
              << '\n';
    const hgnn::MeanScores means = hgnn::mean_scores(trials);
    print_figures("validation: " + first.validation.counted, means.validation);
    print_figures("test: " + first.test.counted, means.test);
    if (first.held_out().examples > 0) {
        print_figures("trivial predictor: " + first.test.trivial, means.baseline);
    }
    if (!arguments.out.empty()) {
        std::cout << (several ? "the first trial is " : "") << "saved in " << arguments.out
                  << "; see " << (std::filesystem::path(arguments.out) / "report.html").string()
                  << '\n';
    }
}

/// None for a process that takes no part in training.
std::optional<hgnn::AnyData<>> load_to_train(const Arguments& arguments,
                                             const hgnn::RunRequest& request) {
    std::optional<hgnn::AnyData<>> data;
    if (in_shares(arguments, [&] {
            hgnn::tools::require<hgnn::NotShared>(arguments.symmetric.empty() &&
                                                      !arguments.multi_label &&
                                                      !arguments.edge_labels && !arguments.directed,
                                                  "a flag changes how it is read");
            examples::ProgressDisplay display("reading");
            const hgnn::ScopedPulse pulse([&] {
                display.show_life();
                return true;
            });
            hgnn::RunRequest of_reading = request;
            of_reading.progress = display.callback();
            data = hgnn::load_share(arguments.dataset, load_options(arguments), of_reading);
        })) {
        if (data) {
            describe(arguments, {hgnn::describe(*data), hgnn::notes_of(*data)});
        }
        return data;
    }
    if (is_first(arguments)) {
        data = load_any(arguments);
    }
    double for_vertices = data && std::holds_alternative<hgnn::Dataset<float>>(*data) ? 1 : 0;
    if (arguments.team != nullptr) {
        arguments.team->sum(std::span(&for_vertices, 1));
    }
    if (!data && for_vertices > 0) {
        data = load_any(arguments);
    }
    return data;
}

}  // namespace

void train(const Arguments& arguments) {
    const examples::Stopwatch stopwatch;

    std::optional<examples::ProgressDisplay> display;
    const std::atomic<bool>* stop = nullptr;
    const hgnn::RunRequest request{.settings = arguments.settings,
                                   .folder = arguments.out,
                                   .cache_folder = embedding_cache(arguments),
                                   .title = arguments.dataset,
                                   .progress =
                                       [&](const hgnn::Progress& progress) {
                                           display->show(progress);
                                           return stop == nullptr || !*stop;
                                       },
                                   .team = arguments.team};
    const auto data = load_to_train(arguments, request);
    if (!data) {
        return;
    }
    display.emplace();
    const auto on_plan = [&](const hgnn::PlanNotes& plan) {
        print_notes(arguments, plan.notes);
        if (!plan.reason.empty()) {
            std::cerr << "chose --model " << plan.model << ": " << arguments.with_flags(plan.reason)
                      << '\n';
        }
        stop = &examples::listen_for_stop();
    };
    std::optional<examples::Stopwatch> since_stop;
    const hgnn::ScopedPulse pulse([&] {
        display->show_life();
        if (stop != nullptr && *stop && !since_stop) {
            since_stop.emplace();
        }
        return !since_stop || since_stop->seconds() < examples::seconds_to_end_an_epoch;
    });
    try {
        const auto trials = hgnn::train_any(*data, request, on_plan);
        display->end_line();
        print_result(arguments, trials, stopwatch.seconds());
    } catch (const hgnn::Cancelled& stopped) {
        throw hgnn::Cancelled(
            std::string(stopped.what()) +
            (hgnn::Checkpoint::lies_in(arguments.out) ? "; the same command resumes it" : ""));
    }
}

}  // namespace cli
