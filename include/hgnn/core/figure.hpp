// A number that sums scores up, and sets of them that belong to no one task.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hgnn/core/error.hpp"
#include "hgnn/core/types.hpp"

namespace hgnn {

/// A number that sums scores up, for the report and the command.
struct Figure {
    std::string key{};              ///< for programs
    std::string name{};             ///< for people
    std::optional<double> value{};  ///< none if nothing was scored
    std::string unit{};
    bool lower_is_better = false;

    static void visit_fields(auto& self, const auto& visit) {
        visit("key", self.key);
        visit("name", self.name);
        visit("value", self.value);
        visit("unit", self.unit);
        visit("lower_is_better", self.lower_is_better);
    }
};

/// The figure with the key `metric`. Without one it is the AUC where there is one, or else the
/// first.
inline Figure leading_figure(const std::vector<Figure>& figures, const std::string& metric = "") {
    std::vector<std::string> keys;
    for (const Figure& figure : figures) {
        if (metric.empty() ? figure.key == "auc" && figure.value : figure.key == metric) {
            return figure;
        }
        keys.push_back(figure.key);
    }
    detail::require(metric.empty(), "there is no `metric` '", metric,
                    "' for these labels; they have loss, ", detail::join(keys));
    return figures.empty() ? Figure() : figures.front();
}

/// The scores of any task on one set of examples, ready to be shown.
struct ScoreSheet {
    std::string task{};  ///< "classification", "regression" or "links"
    Index examples = 0;
    std::string counted{};  ///< for people: how much was scored, such as "40 vertices"
    std::vector<Figure> figures{};
    std::string trivial{};              ///< for people: what the trivial predictor goes by
    std::vector<Figure> baseline{};     ///< its figures
    std::vector<std::string> doubts{};  ///< for people: why the model should not be trusted
};

/// How a training went.
struct TrainingSummary {
    Index epochs = 0;
    Index best_epoch = 0;
    ScoreSheet validation{};
    ScoreSheet test{};
    std::vector<std::string> decisions{};  ///< for people: what validation decided

    /// The test set, or without one the validation set.
    [[nodiscard]] const ScoreSheet& held_out() const {
        return test.examples > 0 ? test : validation;
    }
};

}  // namespace hgnn
