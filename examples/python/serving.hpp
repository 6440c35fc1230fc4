// What starts from a saved run: answers, their reasons, and scores.
#pragma once

#include <algorithm>
#include <concepts>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/live/requests.hpp"
#include "python/training.hpp"

namespace python {

using Ids = std::optional<std::vector<std::string>>;

inline std::vector<std::string> both(std::vector<std::string> first,
                                     const std::vector<std::string>& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

/// A run of any task, applied to data.
class Predictor {
public:
    explicit Predictor(hgnn::Service service) : service_(std::move(service)) {}

    [[nodiscard]] std::vector<std::string> notes() const {
        return both(service_.data().notes, service_.notes());
    }

    [[nodiscard]] nb::dict predict(const Ids& ids, const Call& call) const {
        const auto all = released(call, "predicting", [&](const hgnn::ProgressCallback&) {
            return ids ? service_.predict(*ids) : service_.predict_all();
        });
        nb::dict columns = to_columns(all, std::ssize(service_.run().classes));
        columns["type"] = service_.type();
        return columns;
    }

    [[nodiscard]] nb::dict reasons(const std::string& id, const Call& call) const {
        return to_columns(released(call, "explaining", [&](const hgnn::ProgressCallback&) {
            return service_.reasons(id);
        }));
    }

    [[nodiscard]] nb::dict link_reasons(const std::string& id,
                                        const hgnn::RecommendOptions& options,
                                        const Call& call) const {
        const hgnn::Explanation own =
            released(call, "explaining",
                     [&](const hgnn::ProgressCallback&) { return service_.explain(id, options); });
        nb::dict columns = to_columns(own.reasons);
        columns["target"] = std::vector(own.reasons.size(), own.link.value().link.targets.at(0).id);
        return columns;
    }

    /// The `top` for each example. Beside their columns, each one's "id" and "rank", and the
    /// "type".
    [[nodiscard]] nb::dict all_reasons(hgnn::Index top, const Call& call) const {
        std::vector<hgnn::Reason> reasons;
        nb::list ids;
        nb::list ranks;
        nb::list targets;
        for (hgnn::Explanation& one :
             released(call, "explaining",
                      [&](const hgnn::ProgressCallback&) { return service_.explain_all(top); })) {
            for (int rank = 0; hgnn::Reason & reason : one.reasons) {
                ids.append(one.prediction.value().id);
                ranks.append(++rank);
                if (one.link) {
                    targets.append(one.link->link.targets.at(0).id);
                }
                reasons.push_back(std::move(reason));
            }
        }
        nb::dict columns = to_columns(reasons);
        columns["id"] = ids;
        columns["rank"] = ranks;
        if (service_.run().top > 0) {
            columns["target"] = targets;
        }
        columns["type"] = service_.type();
        return columns;
    }

    [[nodiscard]] nb::list attention(const std::string& id, const Call& call) const {
        return to_rows(released(call, "explaining", [&](const hgnn::ProgressCallback&) {
            return service_.attention(id);
        }));
    }

    [[nodiscard]] nb::list recommend(const Ids& ids, const hgnn::RecommendOptions& options,
                                     const Call& call) const {
        return to_rows(released(call, "recommending", [&](const hgnn::ProgressCallback&) {
            return service_.recommend(ids ? *ids : service_.sources(options.edge), options);
        }));
    }

    [[nodiscard]] nb::list paths(const std::string& id, const hgnn::RecommendOptions& options,
                                 const Call& call) const {
        return to_rows(released(call, "explaining", [&](const hgnn::ProgressCallback&) {
            return service_.explain(id, options).link.value();
        }));
    }

    /// The vertex types that a link leads from and to.
    [[nodiscard]] nb::tuple ends(const std::string& edge) const {
        const auto [from, to] = service_.ends(edge);
        return nb::make_tuple(from, to);
    }

private:
    hgnn::Service service_;
};

/// A run that was read whole, so that what becomes of its folder does not matter.
class Run {
public:
    explicit Run(const std::filesystem::path& folder) : service_(folder) {}

    void save(const std::filesystem::path& folder, const std::string& report) const {
        service_.save(folder, report);
    }

    /// Its "model", "question", "top", "classes", "metrics" and "decisions", and whether it is
    /// "multi_label".
    [[nodiscard]] std::string describe() const {
        const hgnn::RunSummary& run = service_.run();
        return Json{{"model", run.model},
                    {"question", run.question},
                    {"top", run.top},
                    {"classes", run.classes},
                    {"multi_label", run.multi_label},
                    {"metrics", hgnn::score_summary(run)},
                    {"decisions", run.decisions}}
            .dump();
    }

    /// With `precompute`, it is for many answers.
    [[nodiscard]] Predictor predictor(const nb::handle from, const std::optional<std::string>& at,
                                      bool precompute, const Call& call) const {
        const Source source(from);
        return released(call, "loading", [&](const hgnn::ProgressCallback&) {
            return Predictor(service_.with_data(
                source.name, {source.options(), source.memory_budget, at, precompute, false}));
        });
    }

    /// Returns the "metrics", the "notes" and the "doubts".
    [[nodiscard]] std::string evaluate(const nb::handle from, const Call& call) const {
        const Source source(from);
        return released(call, "scoring", [&](const hgnn::ProgressCallback&) {
            const auto [scores, data, notes] =
                service_.evaluate(source.name, {source.options(), source.memory_budget});
            return Json{{"metrics", hgnn::score_summary(scores)},
                        {"notes", both(data.notes, notes)},
                        {"doubts", scores.doubts}}
                .dump(-1, ' ', false, Json::error_handler_t::replace);
        });
    }

    [[nodiscard]] const hgnn::Service& service() const { return service_; }

private:
    hgnn::Service service_;
};

/// A run and its tables, which take rows.
class Live {
public:
    Live(const Run& run, const nb::handle from, const std::filesystem::path& journal,
         const Call& call)
        : live_(started(run, Source(from), journal, call)) {}

    [[nodiscard]] std::vector<std::string> notes() const { return live_.notes(); }

    [[nodiscard]] Predictor predictor(const std::optional<std::string>& at,
                                      const Call& call) const {
        return released(call, "loading", [&](const hgnn::ProgressCallback&) {
            return Predictor(at ? *live_.at(*at) : *live_.now());
        });
    }

    /// Takes the body of a request for rows, and returns the answer.
    std::string append(const std::string& request, const Call& call) {
        return released(call, "appending", [&](const hgnn::ProgressCallback&) {
            return hgnn::answer_request(live_, "rows", request);
        });
    }

    void replace(const Run& run, const Call& call) {
        released(call, "loading", [&](const hgnn::ProgressCallback&) {
            live_.replace_run(run.service());
            return true;
        });
    }

private:
    static hgnn::LiveService started(const Run& run, const Source& source,
                                     const std::filesystem::path& journal, const Call& call) {
        return released(call, "loading", [&](const hgnn::ProgressCallback&) {
            return hgnn::LiveService(run.service(), source.name,
                                     {{source.options(), source.memory_budget}, journal});
        });
    }

    hgnn::LiveService live_;
};

}  // namespace python
