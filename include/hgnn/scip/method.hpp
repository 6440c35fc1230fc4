// A way to solve, named by words that are joined by "+", such as "lean+start+improve".
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <functional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "hgnn/scip/guidance.hpp"
#include "hgnn/scip/learned_branching.hpp"
#include "hgnn/scip/node_selection.hpp"
#include "hgnn/scip/warm_start.hpp"
#include "hgnn/tasks/programs/solver_run.hpp"

namespace hgnn::scip {

struct MethodOptions {
    double seconds = infinity;
    std::uint64_t seed = 0;
    SearchOptions search{};
    const std::atomic<bool>* stop = nullptr;              ///< as in SolverOptions
    std::function<void(const Incumbent&)> on_solution{};  ///< as in SolverOptions
};

class Method {
public:
    /// The method refers to the model, where it needs one.
    explicit Method(const std::string& name, const SolverModel* model = nullptr) : name_(name) {
        std::vector<std::string_view> words;
        detail::split_values(name, "+", words);
        words_.assign(words.begin(), words.end());
        detail::require(!words_.empty(), "a method needs a word, such as 'default'");
        for (const std::string& word : words_) {
            detail::require(std::ranges::count(known, word) > 0, "'", word,
                            "' is no part of a method; the parts are ", detail::join(known));
        }
        detail::require(count({"default", "root-cuts", "lean"}) <= 1 &&
                            count({"relpscost", "pscost", "fullstrong", "branching"}) <= 1 &&
                            count({"nodes", "dives"}) <= 1 && controls() <= 1,
                        "the method '", name, "' has parts that exclude each other");
        detail::require(uses_biases() || controls() == 0, "the method '", name,
                        "' has a predictor, but no guidance that uses it");
        mip_ = std::get_if<MipGnn<float>>(model);
        branching_ = std::get_if<BranchingGnn<float>>(model);
        detail::require(mip_ != nullptr || !uses_biases() || controls() > 0, "the method '", name,
                        "' needs a model that was trained on biases");
        detail::require(branching_ != nullptr || !has("branching"), "the method '", name,
                        "' needs a model that was trained on branching");
    }

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] bool restricts() const { return has("search"); }
    [[nodiscard]] bool uses_model() const {
        return has("branching") || (uses_biases() && count({"degree", "lp"}) == 0);
    }

    /// The clock starts before the model is asked.
    [[nodiscard]] MipResult solve(const Program& program, const MethodOptions& options = {}) const {
        SolverOptions settings{.seconds = options.seconds,
                               .seed = options.seed,
                               .stop = options.stop,
                               .on_solution = options.on_solution};
        if (count({"root-cuts", "lean"}) > 0) {
            settings.settings = has("lean") ? Settings::lean : Settings::root_cuts;
        }
        for (const char* rule : {"relpscost", "pscost", "fullstrong"}) {
            settings.branching = has(rule) ? rule : settings.branching;
        }
        Solver solver(program, settings);
        const Biases biases = uses_biases() ? predict(program) : Biases();
        const auto guide = [&](Solver& guided) {
            if (has("nodes") || has("dives")) {
                select_nodes(guided, biases,
                             has("nodes") ? NodeScore::agreement : NodeScore::discrepancy);
            }
            if (has("priorities")) {
                prioritize(guided, biases);
            }
            if (has("branching")) {
                branch_by(guided, *branching_);
            }
        };
        guide(solver);
        if (has("start")) {
            warm_start(solver, biases, {.prepare = guide});
        }
        if (has("improve")) {
            improve(solver, biases);
        }
        if (restricts()) {
            predict_and_search(solver, biases, options.search);
        }
        return solver.solve();
    }

private:
    static constexpr std::array known = {
        "default", "root-cuts",  "lean",  "relpscost", "pscost", "fullstrong", "branching", "nodes",
        "dives",   "priorities", "start", "improve",   "search", "untrained",  "degree",    "lp"};

    [[nodiscard]] Index count(std::initializer_list<std::string_view> words) const {
        return std::ranges::count_if(words, [&](std::string_view word) { return has(word); });
    }
    [[nodiscard]] bool has(std::string_view word) const {
        return std::ranges::find(words_, word) != words_.end();
    }
    [[nodiscard]] Index controls() const { return count({"untrained", "degree", "lp"}); }
    [[nodiscard]] bool uses_biases() const {
        return count({"nodes", "dives", "priorities", "start", "improve", "search"}) > 0;
    }

    [[nodiscard]] Biases predict(const Program& program) const {
        if (has("untrained")) {
            return MipGnn<float>(mip_ != nullptr ? mip_->options() : MipGnnOptions())
                .predict(program);
        }
        if (has("lp")) {
            return relaxation_biases(program);
        }
        return has("degree") ? degree_biases(program) : mip_->predict(program);
    }

    std::string name_;
    std::vector<std::string> words_;
    const MipGnn<float>* mip_ = nullptr;
    const BranchingGnn<float>* branching_ = nullptr;
};

}  // namespace hgnn::scip
