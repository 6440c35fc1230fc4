// The library's answers as Python's lists and arrays, of which the package makes data frames.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <ranges>
#include <utility>
#include <vector>

#include "hgnn/core/matrix.hpp"
#include "hgnn/service.hpp"

namespace python {

namespace nb = nanobind;

/// NumPy takes the matrix over.
inline nb::object to_array(hgnn::Matrix<float> matrix) {
    using Matrix = hgnn::Matrix<float>;
    auto owned = std::make_unique<Matrix>(std::move(matrix));
    const nb::capsule owner(owned.get(),
                            [](void* own) noexcept { delete static_cast<Matrix*>(own); });
    Matrix* own = owned.release();
    const auto shape = {static_cast<std::size_t>(own->rows()),
                        static_cast<std::size_t>(own->cols())};
    return nb::ndarray<nb::numpy, float>(own->data(), shape, owner).cast();
}

/// A list with one member of each item.
template <std::ranges::range Items>
nb::list each(const Items& items, const auto& member) {
    nb::list list;
    for (const auto& item : items) {
        list.append(nb::cast(std::invoke(member, item)));
    }
    return list;
}

inline nb::dict to_columns(const std::vector<hgnn::Prediction<float>>& all, hgnn::Index classes) {
    using Prediction = hgnn::Prediction<float>;
    hgnn::Matrix<float> probabilities(std::ssize(all), classes);
    for (hgnn::Index row = 0; const Prediction& one : all) {
        std::ranges::copy(one.probabilities, probabilities.data() + classes * row++);
    }
    nb::dict columns;
    columns["id"] = each(all, &Prediction::id);
    columns["time"] = each(all, &Prediction::time);
    columns["labels"] = each(all, &Prediction::labels);
    columns["value"] = each(all, &Prediction::value);
    columns["p10"] = each(all, &Prediction::p10);
    columns["p50"] = each(all, &Prediction::p50);
    columns["p90"] = each(all, &Prediction::p90);
    columns["evidence"] = each(all, &Prediction::evidence);
    columns["probabilities"] = to_array(std::move(probabilities));
    return columns;
}

inline nb::dict to_columns(const std::vector<hgnn::Reason>& all) {
    nb::dict columns;
    columns["text"] = each(all, &hgnn::Reason::text);
    columns["effect"] = each(all, &hgnn::Reason::effect);
    columns["path"] = each(all, &hgnn::Reason::path);
    columns["column"] = each(all, &hgnn::Reason::column);
    columns["category"] = each(all, &hgnn::Reason::category);
    columns["statistic"] = each(all, &hgnn::Reason::statistic);
    columns["value"] = each(all, &hgnn::Reason::value);
    columns["usual"] = each(all, &hgnn::Reason::usual);
    return columns;
}

/// Relation, beta, type, id and alpha.
inline nb::list to_rows(const std::vector<hgnn::ExplainedRelation>& all) {
    nb::list rows;
    for (const auto& [name, beta, neighbors] : all) {
        for (const auto& [type, id, alpha] : neighbors) {
            rows.append(nb::make_tuple(name, beta, type, id, alpha));
        }
        if (neighbors.empty()) {
            rows.append(nb::make_tuple(name, beta, nb::none(), nb::none(), nb::none()));
        }
    }
    return rows;
}

/// Id, rank, target, score, and whether it goes by popularity.
inline nb::list to_rows(const std::vector<hgnn::Recommendation>& all) {
    nb::list rows;
    for (const hgnn::Recommendation& one : all) {
        const nb::object id = nb::cast(one.id);
        for (const hgnn::ScoredTarget& target : one.targets) {
            rows.append(nb::make_tuple(id, target.rank, target.id, target.score, one.popular));
        }
    }
    return rows;
}

/// Target, weight, edges, types, ids, and whether the weight is the model's.
inline nb::list to_rows(const hgnn::LinkExplanation& explanation) {
    return each(explanation.paths, [&](const hgnn::ExplainedPath& path) {
        return nb::make_tuple(explanation.link.targets.at(0).id, path.weight, path.edges,
                              path.types, path.ids, explanation.from_model);
    });
}

}  // namespace python
