// hgnn mip train
#include <iterator>

#include "cli/solve/labelled.hpp"
#include "hgnn/run/checkpoint.hpp"
#include "hgnn/run/solver_run.hpp"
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
                                          " has labels; run hgnn mip label --task ", task);
    if (unlabelled > 0) {
        std::cerr << "note: " << unlabelled << " programs in " << folder.string()
                  << " have no labels, and are left out\n";
    }
    return files;
}

template <class Task>
void append_examples(std::span<const Path> files, typename Task::Data& all) {
    std::vector<typename Task::Data> parts(files.size());
    on_all_threads("reading", std::ssize(files),
                   [&](hgnn::Index n) { parts[n] = Task::read(files[n]); });
    for (auto& part : parts) {
        std::ranges::move(part.inputs, std::back_inserter(all.inputs));
        std::ranges::move(part.targets, std::back_inserter(all.targets));
    }
}

template <class Task>
void train_task(const Arguments& arguments) {
    using namespace hgnn;
    tools::require(arguments.validation_size >= 0 && arguments.validation_size < 1,
                   "the validation size must be at least 0 and below 1");
    Task task(arguments);
    RunFolder folder(arguments.out);
    const std::vector<Path> files = labelled_programs<Task>(arguments.path, arguments.task);
    typename Task::Data test;
    if (!arguments.test.empty()) {
        append_examples<Task>(labelled_programs<Task>(arguments.test, arguments.task), test);
    }
    // Whole programs are held out, since the samples of one are much alike.
    const auto held_out =
        static_cast<std::size_t>(arguments.validation_size * static_cast<double>(files.size()));
    if (held_out == 0 && arguments.validation_size > 0) {
        std::cerr << "note: there are too few programs to hold one out for validation\n";
    }
    typename Task::Data data;
    append_examples<Task>(std::span(files).first(files.size() - held_out), data);
    const std::size_t training = data.inputs.size();
    append_examples<Task>(std::span(files).last(held_out), data);
    task.prepare(std::span(data.inputs).first(training));

    InstanceFitOptions options{arguments.batch_size.value_or(Task::batch_size),
                               static_cast<Index>(data.inputs.size() - training)};
    const Json settings = {{"batch_size", options.batch_size},
                           {"epochs", options.fit.epochs = arguments.epochs},
                           {"learning_rate", options.fit.learning_rate = arguments.learning_rate},
                           {"seed", options.fit.seed = arguments.seed},
                           {"threshold", arguments.threshold},
                           {"held_out", held_out}};
    Json model = {{"name", Task::Model::name}};
    model.update(encode_fields(task.model.options()));
    tools::Digest digest;
    digest.add(settings.dump()).add(model.dump());
    for (const Path& file : files) {
        digest.add(tools::read_file(file)).add(tools::read_file(Task::labels_of(file)));
    }
    Checkpoint checkpoint(folder.path(), digest.hex());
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
    print_result(arguments, result);
}

}  // namespace

void train(const Arguments& arguments) {
    if (arguments.task == "bias") {
        train_task<BiasTask>(arguments);
    } else {
        train_task<BranchingTask>(arguments);
    }
}

}  // namespace solve
