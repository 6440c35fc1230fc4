// hgnn train: from the data of any task to test scores and a saved run.
#include <utility>

#include "cli/common.hpp"
#include "hgnn/run/plan_run.hpp"
#include "support/progress_display.hpp"
#include "support/stop_signal.hpp"

namespace cli {
namespace {

void print_result(const Arguments& arguments, const hgnn::FitResult& result, std::string_view noun,
                  double seconds) {
    if (arguments.json) {
        Json object;
        for (const auto& [prefix, scores] :
             {std::pair("", &result.test), std::pair("validation_", &result.validation)}) {
            for (const hgnn::Figure& figure : scores->figures()) {
                object[prefix + figure.key] = examples::or_null(figure.value);
            }
        }
        object.update({{"epochs", result.history.size()},
                       {"best_epoch", result.best_epoch},
                       {"seconds", seconds}});
        print(object);
        return;
    }
    std::cout << "best epoch " << result.best_epoch << " of " << result.history.size() << '\n';
    for (const auto& [name, scores] :
         {std::pair("validation", &result.validation), std::pair("test", &result.test)}) {
        std::cout << name << ": " << scores->vertices << ' ' << noun;
        for (const hgnn::Figure& figure : scores->figures()) {
            if (figure.value) {
                std::cout << ", " << figure.name << ' '
                          << hgnn::tools::with_decimals(*figure.value, 2);
            }
        }
        std::cout << '\n';
    }
    if (!arguments.out.empty()) {
        std::cout << "saved in " << arguments.out << "; see "
                  << (std::filesystem::path(arguments.out) / "report.html").string() << '\n';
    }
}

void train_on(const auto& data, const Arguments& arguments, const examples::Stopwatch& stopwatch) {
    examples::ProgressDisplay display;
    const std::atomic<bool>* stop = nullptr;
    const auto plan = hgnn::plan_run(data, {.settings = arguments.settings,
                                            .folder = arguments.out,
                                            .cache_folder = embedding_cache(arguments),
                                            .title = arguments.dataset,
                                            .progress = [&](const hgnn::Progress& progress) {
                                                display.show(progress);
                                                return stop == nullptr || !*stop;
                                            }});
    for (const std::string& note : plan.notes) {
        print_notes({arguments.with_flags(note)});
    }
    if (!plan.reason.empty()) {
        std::cerr << "chose --model " << plan.model << ": " << arguments.with_flags(plan.reason)
                  << '\n';
    }
    stop = &examples::listen_for_stop();
    try {
        const auto run = hgnn::train_planned(data, plan);
        display.end_line();
        print_result(arguments, run.result, run.name, stopwatch.seconds());
    } catch (const hgnn::Cancelled& stopped) {
        throw hgnn::Cancelled(std::string(stopped.what()) +
                              (arguments.out.empty() ? "" : "; the same command resumes it"));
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
