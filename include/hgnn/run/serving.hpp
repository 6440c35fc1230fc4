// A run of a built-in task, applied to data. Service and the typed predictors stand on it.
#pragma once

#include <cstddef>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/core/error.hpp"
#include "hgnn/run/answers.hpp"
#include "hgnn/run/graph_update.hpp"

namespace hgnn {

namespace detail {
class LiveTables;
}  // namespace detail

struct PredictorOptions {
    std::size_t memory_budget = default_memory_budget;  ///< for the relations of one call
    bool strict = false;  ///< refuse data whose types are not those of the run
    /// For forecasts, and links with times: the time of the answers. Without it, just after the
    /// last row of the data.
    std::optional<Time> at{};
    /// For vertices, with the path model: compute the channels of all at the start, so that each
    /// answer is quick. If not, each call computes its own, which suits a few answers.
    bool precompute = true;
};

/// It is immutable, so any number of threads may call it at once. A call that its task has no
/// answer to is an ArgumentError. Service describes the calls.
class Serving {
public:
    using Ids = std::span<const std::string>;

    virtual ~Serving() = default;

    /// For people: how the data differs from what training saw.
    [[nodiscard]] virtual const std::vector<std::string>& notes() const = 0;

    /// The examples are numbered from 0 to size() - 1, and are of this type.
    [[nodiscard]] virtual std::string type() const = 0;
    [[nodiscard]] virtual Index size() const = 0;
    [[nodiscard]] virtual Vertex example(std::string_view id) const = 0;

    [[nodiscard]] virtual std::vector<Prediction<float>> predict(
        std::span<const Vertex> /*examples*/) const {
        detail::fail("the run predicts links; use recommend()");
    }
    [[nodiscard]] virtual std::vector<Prediction<float>> predict_ids(Ids ids) const {
        std::vector<Vertex> examples;
        examples.reserve(ids.size());
        for (const std::string& id : ids) {
            examples.push_back(example(id));
        }
        return predict(examples);
    }
    [[nodiscard]] virtual std::vector<Reason> reasons(std::string_view /*id*/) const {
        detail::fail("the models for this task have no columns and no attention to explain");
    }
    [[nodiscard]] virtual std::vector<ExplainedRelation> attention(std::string_view /*id*/) const {
        detail::fail("only a run that labels vertices without time shows its attention");
    }
    [[nodiscard]] virtual Explanation explain(const std::string& id,
                                              const RecommendOptions& options) const {
        detail::require(options.edge.empty() && options.targets.empty(),
                        "`edge` and `target` are for a run that predicts links");
        return {predict_ids({&id, 1}).front(), reasons(id)};
    }

    [[nodiscard]] virtual std::vector<Recommendation> recommend(
        Ids /*ids*/, const RecommendOptions& /*options*/) const {
        has_no_links();
    }
    [[nodiscard]] virtual std::vector<std::string> sources(std::string_view /*edge*/) const {
        has_no_links();
    }
    [[nodiscard]] virtual std::pair<std::string, std::string> ends(
        std::string_view /*edge*/) const {
        has_no_links();
    }

    [[nodiscard]] virtual std::shared_ptr<const Serving> updated(
        const GraphUpdate& /*update*/) const {
        detail::fail("a run on whole graphs takes no updates; load the new data");
    }

    /// These two are shortcuts. Where one gives null, Service loads its tables again.
    [[nodiscard]] virtual std::shared_ptr<const Serving> after_rows(
        const detail::LiveTables& /*before*/, const detail::LiveTables& /*after*/) const {
        return nullptr;
    }
    [[nodiscard]] virtual std::shared_ptr<const Serving> at(const std::string& /*time*/) const {
        detail::fail("`at` is for a run that was trained with times");
    }

    [[nodiscard]] virtual std::vector<Explanation> explain_all(Index top) const {
        std::vector<Explanation> all;
        for (Prediction<float>& prediction : predict_all()) {
            std::vector<Reason> own = reasons(prediction.id);
            own.resize(std::min(std::ssize(own), top));
            all.push_back({std::move(prediction), std::move(own)});
        }
        return all;
    }

    /// The predictions for all examples, in their order.
    [[nodiscard]] virtual std::vector<Prediction<float>> predict_all() const {
        std::vector<Vertex> all(size());
        std::iota(all.begin(), all.end(), 0);
        return predict(all);
    }

private:
    [[noreturn]] static void has_no_links() {
        detail::fail(
            R"(the run does not predict links; use predict(), or train on a manifest with "links")");
    }
};

}  // namespace hgnn
