// hgnn mip evaluate
#include "cli/solve/comparison.hpp"
#include "cli/solve/folder.hpp"
#include "cli/solve/methods.hpp"

namespace solve {
namespace {

/// Each trial has a file whose name is a digest of all that it depends on. So a stopped evaluation
/// goes on where it was, and one with other methods or limits never reads a stale result.
class TrialStore {
public:
    TrialStore(const Path& folder, const Methods& methods) : folder_(folder), methods_(methods) {
        hgnn::tools::create_folder(folder);
        if (methods.model) {
            weights_ = std::visit([](const auto& model) { return hgnn::encode_parameters(model); },
                                  *methods.model);
        }
    }

    [[nodiscard]] Path file(const Path& program, const hgnn::scip::Method& method) const {
        const hgnn::scip::MethodOptions& options = methods_.options;
        hgnn::tools::Digest digest;
        digest.add(hgnn::tools::read_file(program))
            .add(method.name())
            .add(options.seconds)
            .add(options.seed);
        digest.add(options.search.zeros).add(options.search.ones).add(options.search.flips);
        return folder_ / (digest.add(method.uses_model() ? weights_ : "").hex() + ".json");
    }

    void run(const Path& program, const hgnn::scip::Method& method) const {
        const hgnn::ScopedThreads one(1);  // also when it is the only trial left
        const hgnn::MipResult result =
            method.solve(hgnn::read_program_file(program).program, methods_.options);
        Json saved = to_json(result);
        saved["incumbents"] = Json::array();
        for (const auto& [seconds, objective] : result.incumbents) {
            saved["incumbents"].push_back({seconds, objective});
        }
        hgnn::tools::write_bytes(file(program, method), saved.dump() + '\n');
    }

    static Trial read(const Path& file) try {
        const Json saved = hgnn::tools::read_json(file);
        Trial trial{saved.at("status"),
                    hgnn::decode_fields<std::optional<double>>(saved.at("objective")),
                    hgnn::decode_fields<std::optional<double>>(saved.at("bound")),
                    saved.at("nodes"),
                    saved.at("seconds"),
                    {}};
        for (const Json& incumbent : saved.at("incumbents")) {
            trial.incumbents.push_back({incumbent.at(0), incumbent.at(1)});
        }
        return trial;
    } catch (const Json::exception& error) {
        hgnn::tools::fail<hgnn::DataError>(file.string(), ": ", error.what());
    }

private:
    Path folder_;
    const Methods& methods_;
    std::string weights_;
};

/// An evaluation may replace its own report, but not files that happen to have the same names.
void require_own_folder(const Path& folder) {
    for (const char* name : {"report.html", "results.csv"}) {
        hgnn::tools::require<hgnn::FileError>(
            exists(folder / "trials") || !exists(folder / name), (folder / name).string(),
            " is not part of an evaluation, and would be overwritten; choose another folder");
    }
}

}  // namespace

void evaluate(const Arguments& arguments) {
    const Methods methods(arguments, 20);
    const double seconds = methods.options.seconds;
    hgnn::tools::require(std::isfinite(seconds), "an evaluation needs a finite time limit");
    const std::vector<Path> files = programs_in(arguments.path);
    const Path folder = arguments.out;
    require_own_folder(folder);
    const TrialStore store(folder / "trials", methods);

    // A program's trials follow each other, so that a drifting machine slows all methods alike.
    std::vector<std::pair<Path, const hgnn::scip::Method*>> left;
    std::vector<std::pair<double, std::optional<double>>> known;  // direction and objective
    for (const Path& file : files) {
        const hgnn::Program program = read(file);  // so that a bad file is refused at once
        known.emplace_back(program.direction(), known_objective(file, program));
        for (const auto& method : methods.all) {
            if (!exists(store.file(file, method))) {
                left.emplace_back(file, &method);
            }
        }
    }
    on_all_threads("solving", std::ssize(left),
                   [&](hgnn::Index n) { store.run(left[n].first, *left[n].second); });

    Comparison comparison;
    for (const auto& method : methods.all) {
        comparison.methods.push_back(method.name());
    }
    for (const Path& file : files) {
        comparison.programs.push_back(file.filename().string());
        auto& trials = comparison.trials.emplace_back();
        for (const auto& method : methods.all) {
            trials.push_back(TrialStore::read(store.file(file, method)));
        }
        const auto& [direction, objective] = known[comparison.trials.size() - 1];
        measure(trials, direction, objective, seconds);
    }
    const Measure judged =
        Measure::of(comparison.methods[0].find("branching") != std::string::npos);
    hgnn::tools::write_bytes(folder / "results.csv", comparison.csv());
    hgnn::tools::write_bytes(folder / "report.html", comparison.html(seconds, judged));
    if (arguments.json) {
        examples::print({{"programs", files.size()},
                         {"methods", comparison.summary()},
                         {"changes", comparison.changes_json(judged)}});
    } else {
        print_table(comparison.summary());
        for (const std::string& line : comparison.changes_in_words(judged)) {
            std::cout << line << '\n';
        }
    }
}

}  // namespace solve
