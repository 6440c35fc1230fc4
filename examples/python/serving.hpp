// What starts from a saved run: answers, their reasons, and scores.
#pragma once

#include <algorithm>
#include <concepts>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "hgnn/run/evaluate_run.hpp"
#include "python/training.hpp"

namespace python {

using Ids = std::optional<std::vector<std::string>>;

/// A run of any task, applied to data.
class Predictor {
public:
    using Any = std::variant<hgnn::Predictor<float>, hgnn::GraphPredictor<float>,
                             hgnn::Forecaster<float>, hgnn::Recommender<float>>;

    Predictor(Any any, std::vector<std::string> data_notes)
        : any_(std::move(any)), notes_(std::move(data_notes)) {
        std::visit(
            [&](const auto& own) {
                std::ranges::copy(own.serving().notes(), std::back_inserter(notes_));
            },
            any_);
    }

    [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

    [[nodiscard]] nb::dict predict(const Ids& ids, const Call& call) const {
        const auto answers = [&]<class P>([[maybe_unused]] const P& own) -> nb::dict {
            if constexpr (std::same_as<P, hgnn::Recommender<float>>) {
                hgnn::tools::fail("the run predicts links; use recommend()");
            } else {
                const auto all = released(call, "predicting", [&](const hgnn::ProgressCallback&) {
                    std::vector<hgnn::Vertex> chosen;
                    for (const std::string& id : ids.value_or(std::vector<std::string>())) {
                        chosen.push_back(own.serving().example(id));
                    }
                    return ids ? own.predict(chosen) : own.predict_all();
                });
                nb::dict columns = to_columns(all, std::ssize(own.run().class_names));
                columns["type"] = own.serving().type();
                return columns;
            }
        };
        return std::visit(answers, any_);
    }

    [[nodiscard]] nb::dict reasons(const std::string& id, const Call& call) const {
        const auto of = [&]([[maybe_unused]] const auto& own) -> std::vector<hgnn::Reason> {
            if constexpr (requires { own.reasons(id); }) {
                return own.reasons(id);
            } else {
                hgnn::tools::fail("the models for whole graphs have nothing to explain");
            }
        };
        return to_columns(released(call, "explaining", [&](const hgnn::ProgressCallback&) {
            return std::visit(of, any_);
        }));
    }

    [[nodiscard]] nb::list attention(const std::string& id, const Call& call) const {
        const auto* own = std::get_if<hgnn::Predictor<float>>(&any_);
        if (own == nullptr) {
            hgnn::tools::fail("only a run that labels vertices without time shows its attention");
        }
        return to_rows(released(call, "explaining",
                                [&](const hgnn::ProgressCallback&) { return own->explain(id); }));
    }

    [[nodiscard]] nb::list recommend(const Ids& ids, const hgnn::RecommendOptions& options,
                                     const Call& call) const {
        return to_rows(released(call, "recommending", [&](const hgnn::ProgressCallback&) {
            std::vector<std::string> asked = ids.value_or(std::vector<std::string>());
            const hgnn::IdTable& sources = recommender().sources(options.edge);
            for (hgnn::Vertex vertex = 0; !ids && vertex < sources.size(); ++vertex) {
                asked.emplace_back(sources[vertex]);
            }
            return recommender().recommend_all(asked, options);
        }));
    }

    [[nodiscard]] nb::list paths(const std::string& id, const hgnn::RecommendOptions& options,
                                 const Call& call) const {
        return to_rows(released(call, "explaining", [&](const hgnn::ProgressCallback&) {
            return recommender().explain(id, options);
        }));
    }

    /// The vertex types that a link leads from and to.
    [[nodiscard]] nb::tuple ends(const std::string& edge) const {
        const hgnn::Schema& schema = recommender().graph().schema();
        const hgnn::Step step = recommender().serving().step(edge);
        return nb::make_tuple(schema.vertex_types()[schema.from(step)],
                              schema.vertex_types()[schema.to(step)]);
    }

private:
    [[nodiscard]] const hgnn::Recommender<float>& recommender() const {
        const auto* own = std::get_if<hgnn::Recommender<float>>(&any_);
        if (own == nullptr) {
            hgnn::tools::fail(
                R"(the run does not predict links; use predict(), or train on a manifest with "links")");
        }
        return *own;
    }

    Any any_;
    std::vector<std::string> notes_;
};

/// A run that was read whole, so that what becomes of its folder does not matter.
class Run {
public:
    explicit Run(const std::filesystem::path& folder)
        : content_(hgnn::read_run_content(folder)), any_(hgnn::decode_any_run(content_)) {}

    void save(const std::filesystem::path& folder, const std::string& report) const {
        hgnn::RunFolder(folder).commit(content_, report);
    }

    /// Its "model", "classes", "metrics" and "decisions", and whether it is "multi_label".
    [[nodiscard]] std::string describe() const {
        Json about = {{"model", content_.document.at("model").at("type")},
                      {"classes", Json::array()},
                      {"multi_label", false}};
        const auto add = [&](const auto& run) {
            about["metrics"] = hgnn::score_summary(run.result);
            about["decisions"] = run.settings.value("decisions", Json::array());
            if constexpr (requires { run.class_names; }) {
                about["classes"] = run.class_names;
            }
            if constexpr (requires { run.multi_label; }) {
                about["multi_label"] = run.multi_label;
            } else if constexpr (requires { run.objective; }) {
                about["multi_label"] = run.objective.multi_label;
            }
        };
        std::visit(add, any_);
        return about.dump();
    }

    /// With `precompute`, it is for many answers.
    [[nodiscard]] Predictor predictor(const nb::handle from, const std::optional<std::string>& at,
                                      bool precompute, const Call& call) const {
        const Source source(from);
        const auto make = [&](const auto& run) {
            auto data = hgnn::load_data_for(run, source.name, source.options());
            const hgnn::PredictorOptions options{
                source.memory_budget, source.options().strict,
                at ? std::optional(hgnn::answer_time(data, *at)) : std::nullopt, precompute};
            std::vector<std::string> notes = data.notes;
            return Predictor(hgnn::make_predictor(run, std::move(data), options), std::move(notes));
        };
        return released(call, "loading",
                        [&](const hgnn::ProgressCallback&) { return std::visit(make, any_); });
    }

    /// Returns the "metrics", the "notes" and the "doubts".
    [[nodiscard]] std::string evaluate(const nb::handle from, const Call& call) const {
        const Source source(from);
        const auto score = [&](const auto& run) {
            auto data = hgnn::load_labelled_for(run, source.name, source.options());
            std::vector<std::string> notes = data.notes;
            const auto evaluation = hgnn::evaluate_run(
                run, std::move(data), {source.memory_budget, source.options().strict});
            notes.insert(notes.end(), evaluation.notes.begin(), evaluation.notes.end());
            return Json{{"metrics", hgnn::score_summary(evaluation.scores)},
                        {"notes", notes},
                        {"doubts", hgnn::doubts(evaluation.scores)}};
        };
        return released(call, "scoring", [&](const hgnn::ProgressCallback&) {
            return std::visit(score, any_).dump(-1, ' ', false, Json::error_handler_t::replace);
        });
    }

private:
    hgnn::RunContent content_;
    hgnn::AnyRun<float> any_;
};

}  // namespace python
