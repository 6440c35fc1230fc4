// hgnn mip train
#include <iterator>

#include "cli/solve/labelled.hpp"
#include "cli/solve/verdict.hpp"
#include "hgnn/run/checkpoint.hpp"
#include "hgnn/tasks/programs/solver_run.hpp"
#include "hgnn/train/instances.hpp"

namespace solve {
namespace {

template <class Task>
std::vector<Path> labelled_programs(const Path& folder, const std::string& task) {
    std::vector<Path> files = programs_in(folder);
    const auto unlabelled =
        std::erase_if(files, [](const Path& file) { return !exists(Task::labels_of(file)); });
    std::erase_if(files, [](const Path& file) {
        const bool stale = is_stale(Task::labels_of(file), file);
        if (stale) {
            note(file, " has changed since it was labelled, and is left out");
        }
        return stale;
    });
    hgnn::tools::require<hgnn::FileError>(!files.empty(), "no program in ", folder.string(),
                                          " has labels; run hgnn mip label --task ", task,
                                          task == "bias"
                                              ? ""
                                              : ". If you did, they were solved with too little "
                                                "branching; try --task bias, or harder programs");
    if (unlabelled > 0) {
        std::cerr << "note: " << unlabelled << " programs in " << folder.string()
                  << " have no labels, and are left out\n";
    }
    return files;
}

template <class Task>
void append_examples(const Task& task, std::span<const Path> files, typename Task::Data& all) {
    std::vector<typename Task::Data> parts(files.size());
    on_all_threads("reading", std::ssize(files),
                   [&](hgnn::Index n) { parts[n] = task.read(files[n]); });
    for (auto& part : parts) {
        std::ranges::move(part.inputs, std::back_inserter(all.inputs));
        std::ranges::move(part.targets, std::back_inserter(all.targets));
    }
}

/// The run is saved by now. This part depends on the clock, so it is not in the run.
void print_beside_controls(const hgnn::SolverModel& model, std::span<const Path> validation,
                           const Arguments& arguments, Json result) {
    constexpr std::size_t most_programs = 10;
    const double seconds = arguments.seconds.value_or(10);
    if (!arguments.json) {
        print_result(false, result);
        std::cout.flush();
    }
    if (seconds > 0 && validation.empty()) {
        std::cerr << "note: without validation programs, it is not known whether the model helps\n";
    } else if (seconds > 0) {
        const Comparison comparison = solve_beside_controls(
            model, validation.last(std::min(most_programs, validation.size())),
            {seconds, arguments.seed});
        const Measure judged = Measure::of(arguments.task == "branching");
        result["controls"] = {{"methods", comparison.summary()},
                              {"changes", comparison.changes_json(judged)},
                              {"verdict", verdict(comparison, judged)}};
        if (!arguments.json) {
            print_table(comparison.summary());
            std::cout << verdict(comparison, judged) << '\n';
        }
    }
    if (arguments.json) {
        examples::print(result);
    }
}

template <class Task>
void train_task(const Arguments& arguments) {
    using namespace hgnn;
    tools::require(arguments.validation_size >= 0 && arguments.validation_size < 1,
                   "the validation size must be at least 0 and below 1");
    tools::require(arguments.seconds.value_or(0) >= 0 && arguments.seconds.value_or(0) < infinity,
                   "--seconds must be finite, and not negative");
    Task task(arguments);
    RunFolder folder(arguments.out);
    const std::vector<Path> files = labelled_programs<Task>(arguments.path, arguments.task);
    typename Task::Data test;
    if (!arguments.test.empty()) {
        append_examples(task, labelled_programs<Task>(arguments.test, arguments.task), test);
    }
    // Whole programs are held out, since the samples of one are much alike.
    const auto held_out =
        static_cast<std::size_t>(arguments.validation_size * static_cast<double>(files.size()));
    if (held_out == 0 && arguments.validation_size > 0) {
        std::cerr << "note: there are too few programs to hold one out for validation\n";
    }
    typename Task::Data data;
    append_examples(task, std::span(files).first(files.size() - held_out), data);
    const std::size_t training = data.inputs.size();
    append_examples(task, std::span(files).last(held_out), data);
    task.prepare(std::span(data.inputs).first(training));

    InstanceFitOptions options{arguments.batch_size.value_or(Task::batch_size),
                               static_cast<Index>(data.inputs.size() - training)};
    const Json settings = {
        {"batch_size", options.batch_size},
        {"epochs", options.fit.epochs = arguments.epochs},
        {"learning_rate",
         options.fit.learning_rate = arguments.learning_rate.value_or(Task::learning_rate)},
        {"seed", options.fit.seed = arguments.seed},
        {"threshold", examples::or_null(arguments.threshold)},
        {"held_out", held_out}};
    Json model = {{"name", Task::Model::name}};
    model.update(encode_fields(task.model.options()));
    tools::Digest digest;
    digest.add(settings.dump()).add(model.dump());
    for (const Path& file : files) {
        digest.add(tools::read_file(file)).add(tools::read_file(Task::labels_of(file)));
    }
    Checkpoint checkpoint(folder.path(), [&](int /*version*/) { return digest.hex(); });
    examples::ProgressDisplay display;
    const examples::Stopwatch stopwatch;
    TrainingState<float> state;
    options.fit.progress = display.callback();
    options.fit = checkpoint.resume(parameters(task.model), state, options.fit, 0);
    fit_instances(task.model, data.inputs, data.targets, task.loss, options, state);
    display.end_line();

    Json result = {{"examples", training}, {"best_epoch", state.best_epoch}};
    if (options.validation > 0) {
        result["validation"] = task.scores(data, training);
    }
    if (!test.inputs.empty()) {
        result["test"] = task.scores(test, 0);
    }
    save_solver_model(
        folder, task.model,
        {{"settings", settings}, {"result", result}, {"history", encode_fields(state.history)}});
    checkpoint.remove();
    result["seconds"] = std::round(stopwatch.seconds());
    print_beside_controls(task.model, std::span(files).last(held_out), arguments, result);
}

}  // namespace

void train(const Arguments& given) {
    Arguments arguments = given;
    if (hgnn::Checkpoint::version_in(arguments.out) ==
        1) {  // goes on with the defaults it began with
        arguments.threshold = arguments.threshold.value_or(0);
        arguments.no_relaxation = true;
        arguments.hidden = arguments.hidden.value_or(64);
        arguments.learning_rate = arguments.learning_rate.value_or(0.001);
        arguments.batch_size = arguments.batch_size.value_or(arguments.task == "bias" ? 10 : 32);
    }
    if (arguments.task == "bias") {
        train_task<BiasTask>(arguments);
    } else {
        train_task<BranchingTask>(arguments);
    }
}

}  // namespace solve
