// A predictive question, applied to one data set: who is asked about at a time, and what the answer
// is.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hgnn/graph/timeline.hpp"

namespace hgnn {

/// The answer for an example is a number, or the place of a class among `class_names`.
class Asked {
public:
    virtual ~Asked() = default;

    /// Whether the vertex exists by then, and meets the question's condition.
    [[nodiscard]] virtual bool asks(const Example& example) const = 0;
    /// None where an empty window leaves it open. It is final only up to `last_time`.
    [[nodiscard]] virtual std::optional<double> answer(const Example& example) const = 0;
    /// The answers of the last four windows that were over by the example's time.
    [[nodiscard]] virtual std::vector<double> last_answers(const Example& example) const = 0;

    std::vector<std::string> class_names{};  ///< empty for numbers
    Time first_time = always;                ///< of the rows that the answers come from
    Time last_time = never;                  ///< the latest whose windows end within the data
    bool own_times = false;                  ///< the answer is a column, as of its row's time

    /// The rows that the target's first window reads, for people. It is empty if a model must not
    /// read them.
    std::string rows{};
    std::string column{};               ///< of those, unless they are only counted
    std::vector<Example> past{};        ///< each of those rows' vertex, and when it was known
    std::vector<double> past_values{};  ///< what it adds to the window, or its class
    bool past_classes = false;
    bool adds_up = false;  ///< the answer is the sum of those values, or grows with it
};

}  // namespace hgnn
