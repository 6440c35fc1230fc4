// The scores of a saved run on labelled data, which leave out what the run has learned from.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "hgnn/graph/id_spelling.hpp"
#include "hgnn/graph/labels.hpp"
#include "hgnn/train/fit_result.hpp"

namespace hgnn {

template <TaskScores S = Scores>
struct Evaluation {
    S scores{};
    std::vector<std::string> notes{};  ///< for people: what was left out, and how the data differs
};

namespace detail {

/// Its place among `names`, where 1 and 1.0 stand in for one another, or else their number.
inline Index place_of_class(const std::vector<std::string>& names, const std::string& name) {
    const auto found = std::ranges::find(names, name);
    return (found != names.end() ? found : std::ranges::find(names, other_spelling(name))) -
           names.begin();
}

/// The labels under the run's numbering of the classes. A row with another class leaves `rows`.
inline Labels in_classes_of(const std::vector<std::string>& names, bool multi_label,
                            const Labels& labels, std::vector<Vertex>& rows,
                            std::vector<std::string>& notes) {
    require(labels.numeric() == names.empty(), "the run predicts ",
            names.empty() ? "numbers" : "classes",
            ", and these labels are not read as such; give them a \"task\" in the manifest");
    if (labels.numeric()) {
        return labels;
    }
    std::vector<Vertex> numbers;
    numbers.reserve(labels.classes());
    for (const std::string& name : labels.class_names()) {
        numbers.push_back(static_cast<Vertex>(place_of_class(names, name)));
    }
    const auto unknown = std::erase_if(rows, [&](Vertex row) {
        return std::ranges::any_of(labels.of(row),
                                   [&](Vertex c) { return numbers[c] == std::ssize(names); });
    });
    if (unknown > 0) {
        notes.push_back(concat("examples of a class that training never saw, left out: ", unknown));
    }
    std::vector<Relation<>::Entry> pairs;
    for (const Vertex row : rows) {
        for (const Vertex c : labels.of(row)) {
            pairs.push_back({row, numbers[c]});
        }
    }
    return Labels::of_classes(labels.type(), labels.rows(), names, pairs, {multi_label});
}

}  // namespace detail

}  // namespace hgnn
