// A saved run of any task, and the data that it answers about.
//
//     const hgnn::Service service("runs/shop", "shop.json");
//     const auto prediction = service.predict("customer-17");
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/core/figure.hpp"
#include "hgnn/data/load_options.hpp"
#include "hgnn/data/new_rows.hpp"
#include "hgnn/models/registry.hpp"
#include "hgnn/run/serving.hpp"

namespace hgnn {

/// The bytes of a run folder's files, by their names.
using RunFiles = std::map<std::string, std::string>;

struct ServiceOptions {
    LoadOptions load{};  ///< the run sets its `encoding`, and how labels are read
    std::size_t memory_budget = default_memory_budget;  ///< for the relations of one call
    /// For a run with times: answer as of this date or number. Without it, after the last row.
    std::optional<std::string> at{};
    bool precompute = true;  ///< see PredictorOptions
    bool appendable = true;  ///< keep the cells that were read, which appended() needs
};

struct RunSummary : TrainingSummary {
    std::string task{};  ///< "vertices", "forecasts", "lists", "links" or "graphs"
    std::string model{};
    std::vector<std::string> classes{};  ///< empty for numbers and for links
    bool multi_label = false;
    std::string question{};  ///< if it was trained on one
    Index top = 0;           ///< the length of its lists, if it predicts such
};

/// For people: what loading found.
struct DataSummary {
    std::string text{};                ///< its size and its labels
    std::vector<std::string> notes{};  ///< what was merged, skipped or filled in
};

struct ScoredData {
    ScoreSheet scores{};
    DataSummary data{};
    std::vector<std::string> notes{};  ///< for people: what was left out, and how the data differs
};

namespace detail {
class StoredRun;
}  // namespace detail

/// It is immutable, so any number of threads may call it at once, and copies share all that it
/// holds. A call that the run's task has no answer to, or that needs data before there is any, is
/// an ArgumentError. A source of data is whatever `hgnn train` takes.
class Service {
public:
    /// Reads the whole run. Throws DataError if it is truncated, altered or from a newer version.
    explicit Service(const std::filesystem::path& folder,
                     const Registry& models = built_in_models());
    explicit Service(const RunFiles& files, const Registry& models = built_in_models());

    Service(const std::filesystem::path& folder, const std::string& source,
            const ServiceOptions& options = {}, const Registry& models = built_in_models())
        : Service(Service(folder, models).with_data(source, options)) {}

    [[nodiscard]] const RunSummary& run() const;

    /// Writes the run, with `report` as its page if that is not empty.
    void save(const std::filesystem::path& folder, const std::string& report = {}) const;

    /// Scores the run on the labelled examples that it has not learned from.
    [[nodiscard]] ScoredData evaluate(const std::string& source,
                                      const ServiceOptions& options = {}) const;

    /// The same run on this data, which need not have labels.
    [[nodiscard]] Service with_data(const std::string& source,
                                    const ServiceOptions& options = {}) const;

    /// The same run on its tables with these rows: all of them or, if it throws, none. The answers
    /// are those from loading the final tables. docs/serving.md says how long it takes.
    [[nodiscard]] Service appended(std::span<const NewRows> batch) const;
    [[nodiscard]] Service appended(const NewRows& rows) const { return appended({&rows, 1}); }

    /// The same run on the same data, with answers as of this date or number.
    [[nodiscard]] Service at(const std::string& time) const;

    /// Another service's run, on this one's tables as they now are.
    [[nodiscard]] Service with_run(const Service& other) const;

    /// The same run on its data after the update, with no retraining. The result takes no rows.
    [[nodiscard]] Service updated(const GraphUpdate& update) const;

    /// None if the run reads no table of this name.
    [[nodiscard]] std::optional<TableFacts> table(const std::string& name) const;

    [[nodiscard]] const DataSummary& data() const { return loaded_->data; }

    /// For people: how the data differs from what training saw.
    [[nodiscard]] const std::vector<std::string>& notes() const { return serving().notes(); }

    /// The vertex type that it answers for, or "graph".
    [[nodiscard]] std::string type() const { return serving().type(); }

    /// An answer has the same bits alone as among any others.
    [[nodiscard]] Prediction<float> predict(const std::string& id) const {
        return predict(std::span(&id, 1)).front();
    }

    [[nodiscard]] std::vector<Prediction<float>> predict(std::span<const std::string> ids) const {
        return serving().predict_ids(ids);
    }

    [[nodiscard]] std::vector<Prediction<float>> predict_all() const {
        return serving().predict_all();
    }

    /// The likeliest targets. Only a run of lists has repeats among them. An unknown id gets the
    /// popular ones.
    [[nodiscard]] Recommendation recommend(const std::string& id,
                                           const RecommendOptions& options = {}) const {
        return recommend(std::span(&id, 1), options).front();
    }

    [[nodiscard]] std::vector<Recommendation> recommend(
        std::span<const std::string> ids, const RecommendOptions& options = {}) const {
        return serving().recommend(ids, options);
    }

    /// The ids that can be asked about this edge, and the vertex types that it leads from and to.
    [[nodiscard]] std::vector<std::string> sources(std::string_view edge = "") const {
        return serving().sources(edge);
    }
    [[nodiscard]] std::pair<std::string, std::string> ends(std::string_view edge = "") const {
        return serving().ends(edge);
    }

    /// Why it gives this answer. `options` are for links, and name the target to explain.
    [[nodiscard]] Explanation explain(const std::string& id,
                                      const RecommendOptions& options = {}) const {
        return serving().explain(id, options);
    }

    /// The prediction for each example, with its `top` strongest reasons.
    [[nodiscard]] std::vector<Explanation> explain_all(Index top = 3) const {
        detail::require(top >= 1, "`top` must be at least 1, got ", top);
        return serving().explain_all(top);
    }

    /// One part of that: the columns that moved the answer, or the model's weights.
    [[nodiscard]] std::vector<Reason> reasons(std::string_view id) const {
        return serving().reasons(id);
    }
    [[nodiscard]] std::vector<ExplainedRelation> attention(std::string_view id) const {
        return serving().attention(id);
    }

private:
    struct Loaded {
        std::string source{};
        ServiceOptions options{};
        DataSummary data{};
        MemoryFiles files{};  // in place of the caller's: the manifest, and the names of the others
    };

    [[nodiscard]] const detail::LiveTables& tables() const;
    [[nodiscard]] Service loaded(const std::string& source, ServiceOptions options,
                                 detail::TableKeeping keeping) const;
    [[nodiscard]] Service loaded_again() const;

    [[nodiscard]] const Serving& serving() const {
        detail::require(serving_ != nullptr, "the service has no data yet; call with_data");
        return *serving_;
    }

    std::shared_ptr<const detail::StoredRun> run_;
    std::shared_ptr<const Serving> serving_;
    std::shared_ptr<const Loaded> loaded_ = std::make_shared<const Loaded>();
    std::shared_ptr<const detail::LiveTables> tables_;
    std::optional<std::string> at_;
};

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/service/service-inl.hpp"
#endif
