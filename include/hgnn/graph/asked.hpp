// A predictive question, applied to one data set: who is asked about at a time, and what the answer
// is.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "hgnn/graph/id_table.hpp"
#include "hgnn/graph/timeline.hpp"

namespace hgnn {

/// A row that joins a vertex to a target at a time, such as a purchase.
struct Choice {
    Vertex from = 0;
    Vertex to = 0;
    Time time = 0;    ///< when it was known
    Vertex row = -1;  ///< among the features of the rows, if they have any
    float weight = 1;
};

/// What is known of a question whose answer is a list of targets.
struct AskedList {
    std::string to{};                 ///< the targets' vertex type, or their column
    std::optional<IdTable> values{};  ///< of that column
    std::string edge{};               ///< set if the list is of a manifest's `links`
    std::string name{};               ///< of the rows, for people
    std::string features{};           ///< the rows' key in a FeatureEncoding
    Index top = 10;
    std::vector<Choice> past{};  ///< the rows that a model may read, each from its time on
};

/// The vertices that a question is about.
class Population {
public:
    virtual ~Population() = default;

    /// Whether the vertex exists by then, and meets the question's condition.
    [[nodiscard]] virtual bool asks(const Example& example) const = 0;
};

/// The answer for an example is a number, or the place of a class among `class_names`. For a list,
/// it is the number of targets.
class Asked : public Population {
public:
    /// None where an empty window leaves it open. It is final only up to `last_time`.
    [[nodiscard]] virtual std::optional<double> answer(const Example& example) const = 0;
    /// The answers of the last four windows that were over by the example's time.
    [[nodiscard]] virtual std::vector<double> last_answers(const Example& example) const = 0;

    /// For a list: the targets in the example's window, ascending.
    [[nodiscard]] virtual std::vector<Vertex> targets(const Example& example) const = 0;

    std::optional<AskedList> list{};
    /// The vertex types whose rows the question reaches through the keys of other rows.
    std::set<std::string, std::less<>> passed_types{};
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
