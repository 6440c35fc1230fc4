// Seeded, stratified splits of labelled vertices or graphs.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "hgnn/core/random.hpp"
#include "hgnn/graph/labels.hpp"

namespace hgnn {

/// Shares of the labelled vertices. The test set is the rest.
struct SplitOptions {
    double train = 0.2;
    double validation = 0.1;
    std::uint64_t seed = 0;
};

namespace detail {

/// classes_of(item) lists an item's classes, of which there are `classes` in all.
Split stratify(std::vector<Vertex> vertices, Index classes,
               const std::invocable<Vertex> auto& classes_of, const SplitOptions& options) {
    require(options.train > 0 && options.validation >= 0 &&
                options.train + options.validation <= 1 + 1e-9,
            "the training share must be above 0, the validation share at least 0, and their "
            "sum at most 1; got ",
            options.train, " and ", options.validation);
    std::vector<Index> frequency(classes);
    for (const Vertex vertex : vertices) {
        require(!classes_of(vertex).empty(), "vertex ", vertex, " has no label");
        for (const Vertex label : classes_of(vertex)) {
            ++frequency[label];
        }
    }
    Random random(derive_seed(options.seed, 0));
    random.shuffle(vertices);
    std::vector<std::vector<Vertex>> strata(classes);
    for (const Vertex vertex : vertices) {
        strata[std::ranges::min(classes_of(vertex), {}, [&](Vertex c) { return frequency[c]; })]
            .push_back(vertex);
    }
    // Spread each class evenly over [0, 1] and cut the merged line, which makes the parts' sizes
    // exact. A class's first vertex lies at 0, so that training sees every class that it can.
    std::vector<std::tuple<double, std::uint64_t, Vertex>> line;
    for (const auto& stratum : strata) {
        for (std::size_t n = 0; n < stratum.size(); ++n) {
            const double place =
                (static_cast<double>(n) + 0.5) / static_cast<double>(stratum.size());
            line.emplace_back(n == 0 ? 0 : place, random.bits(), stratum[n]);
        }
    }
    std::ranges::sort(line);
    const auto size = static_cast<double>(line.size());
    const auto train_end = std::llround(options.train * size);
    const auto validation_end = std::llround((options.train + options.validation) * size);
    Split split;
    for (Index n = 0; n < std::ssize(line); ++n) {
        auto& held_out = n < validation_end ? split.validation : split.test;
        (n < train_end ? split.train : held_out).push_back(std::get<Vertex>(line[n]));
    }
    for (auto* part : {&split.train, &split.validation, &split.test}) {
        std::ranges::sort(*part);
    }
    return split;
}

/// The class, or the first of several, or for numbers the tenth that each of `vertices` is in.
inline std::vector<Vertex> strata_of(const Labels& labels, std::span<const Vertex> vertices) {
    std::vector<Vertex> strata;
    std::vector<double> sorted = labels.numeric() ? labels.values(vertices) : std::vector<double>();
    for (const Vertex vertex : vertices) {
        require(labels.has(vertex), "vertex ", vertex, " has no label");
        strata.push_back(labels.numeric() ? 0 : labels.of(vertex).front());
    }
    const std::vector<double> values = sorted;
    std::ranges::sort(sorted);
    const Index bins = std::clamp<Index>(std::ssize(sorted) / 10, 1, 10);
    for (std::size_t n = 0; n < values.size(); ++n) {
        const Index rank = std::ranges::lower_bound(sorted, values[n]) - sorted.begin();
        strata[n] = static_cast<Vertex>(rank * bins / std::ssize(sorted));
    }
    return strata;
}

/// Each example of a split must be one of `count`, and in it once. name(example) is for messages.
void require_valid(const Split& split, Index count, const char* noun,
                   const std::invocable<Vertex> auto& name) {
    std::vector<bool> seen(count);
    for (const auto* part : {&split.train, &split.validation, &split.test}) {
        for (const Vertex example : *part) {
            if (example < 0 || example >= count) {
                require_in_range(example, count, concat("the split's ", noun));
            }
            if (seen[example]) {
                fail(name(example), " is in the split twice");
            }
            seen[example] = true;
        }
    }
}

}  // namespace detail

/// Splits `vertices`, all labelled, so that each class has about the same share in every part. A
/// vertex with several classes counts under its rarest, and a number under its quantile. Each part
/// is ascending.
inline Split stratified_split(const Labels& labels, std::vector<Vertex> vertices,
                              const SplitOptions& options) {
    if (labels.numeric()) {
        const std::vector<Vertex> strata = detail::strata_of(labels, vertices);
        std::vector<Vertex> of_row(labels.rows());
        for (std::size_t n = 0; n < strata.size(); ++n) {
            of_row[vertices[n]] = strata[n];
        }
        return detail::stratify(
            std::move(vertices), strata.empty() ? 0 : std::ranges::max(strata) + 1,
            [&](Vertex vertex) { return std::span(of_row).subspan(vertex, 1); }, options);
    }
    return detail::stratify(
        std::move(vertices), labels.classes(), [&](Vertex vertex) { return labels.of(vertex); },
        options);
}

/// The same for items, such as graphs, that have one of `classes` each.
inline Split stratified_split(std::span<const Vertex> classes, const SplitOptions& options) {
    std::vector<Vertex> items(classes.size());
    std::iota(items.begin(), items.end(), 0);
    Index count = 0;
    for (const Vertex label : classes) {
        detail::require(label >= 0, "a class must not be negative, got ", label);
        count = std::max<Index>(count, label + Index{1});
    }
    return detail::stratify(
        std::move(items), count, [&](Vertex item) { return classes.subspan(item, 1); }, options);
}

/// Splits all the labelled vertices.
inline Split stratified_split(const Labels& labels, const SplitOptions& options = {}) {
    return stratified_split(labels, labels.labelled(), options);
}

struct FoldOptions {
    Index folds = 10;  ///< at least 3
    std::uint64_t seed = 0;
};

/// Cross-validation over items with these classes, in folds that have about the same share of each.
/// Split n tests on fold n, validates on the fold after it, and trains on the rest.
inline std::vector<Split> stratified_folds(std::span<const Vertex> classes,
                                           const FoldOptions& options = {}) {
    detail::require(options.folds >= 3 && options.folds <= std::ssize(classes), "cannot make ",
                    options.folds, " folds of ", classes.size(),
                    " items: there must be at least 3, and an item for each");
    Random random(derive_seed(options.seed, 0));
    std::vector<std::tuple<Vertex, std::uint64_t, Vertex>> line;
    for (Vertex item = 0; const Vertex label : classes) {
        line.emplace_back(label, random.bits(), item++);
    }
    std::ranges::sort(line);
    std::vector<Index> fold_of(classes.size());
    for (Index n = 0; n < std::ssize(line); ++n) {
        fold_of[std::get<2>(line[n])] = n % options.folds;
    }
    std::vector<Split> splits(options.folds);
    for (Index fold = 0; Split & split : splits) {
        for (Vertex item = 0; item < std::ssize(classes); ++item) {
            auto& rest =
                fold_of[item] == (fold + 1) % options.folds ? split.validation : split.train;
            (fold_of[item] == fold ? split.test : rest).push_back(item);
        }
        ++fold;
    }
    return splits;
}

/// The same over the labelled vertices.
inline std::vector<Split> stratified_folds(const Labels& labels, const FoldOptions& options = {}) {
    std::vector<Split> splits =
        stratified_folds(detail::strata_of(labels, labels.labelled()), options);
    for (Split& split : splits) {
        for (auto* part : {&split.train, &split.validation, &split.test}) {
            std::ranges::transform(*part, part->begin(),
                                   [&](Vertex item) { return labels.labelled()[item]; });
        }
    }
    return splits;
}

}  // namespace hgnn
