// Whether graphs are the same up to the order of their vertices. Where refinement does not decide,
// it individualises vertices and refines again.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/core/progress.hpp"
#include "hgnn/wl/canonical_search.hpp"

namespace hgnn {

/// The vertices and edges that the search on one graph may visit, unless set otherwise.
inline constexpr Index default_search_work = 1'000'000'000;

enum class Verdict : std::uint8_t { different, isomorphic, undecided };

struct GraphComparison {
    Verdict verdict = Verdict::undecided;
    /// How much was needed: the most vertices that were individualised at once, and how often one
    /// was. Both are 0 where 1-WL decides.
    Index depth = 0;
    Index refinements = 0;
    /// If they are isomorphic: for each vertex of the first, that of the second, each counted
    /// within its graph.
    std::vector<Vertex> mapping{};
};

/// Whether `mapping` takes the labels, edges and values of one graph of a set to those of another.
/// It trusts no search.
inline bool is_isomorphism(const GraphSet& graphs, Vertex first, Vertex second,
                           std::span<const Vertex> mapping) {
    if (graphs.vertex_count(first) != graphs.vertex_count(second) ||
        std::ssize(mapping) != graphs.vertex_count(first)) {
        return false;
    }
    std::vector<Vertex> images(mapping.begin(), mapping.end());
    std::ranges::sort(images);
    bool same = images == detail::first_vertices(std::ssize(mapping));
    const Index start = graphs.offsets()[first];
    const auto image = [&](Index vertex) {
        return graphs.offsets()[second] + mapping[vertex - start];
    };
    for (Index vertex = start; same && vertex < graphs.offsets()[first + 1]; ++vertex) {
        same = graphs.labels()[vertex] == graphs.labels()[image(vertex)];
        for (const GraphSet::Edges& edges : graphs.relations()) {
            const auto row = edges.row(image(vertex));
            same = same && edges.row(vertex).size() == row.size();
            edges.for_each_in_row(vertex, [&](Index other, double value) {
                same = same && std::ranges::binary_search(row, image(other)) &&
                       edges.at(image(vertex), image(other)) == value;
            });
        }
    }
    return same;
}

namespace detail {

inline Coloring first_order_classes(const GraphSet& graphs) {
    return graph_colors(color_histograms(graphs, stable_partition(graphs)));
}

inline void finish_search(CanonicalSearch& search, Index most_work, Index graph) {
    require<LimitError>(search.finish(most_work), "the search on graph ", graph + 1,
                        " has not ended after ", most_work, " steps; raise `search_work`");
}

/// Graphs whose first leaves agree are isomorphic, so only one of them is searched.
inline Coloring exact_classes(const GraphSet& graphs, Index most_work,
                              const ProgressCallback& progress) {
    const Coloring coarse = first_order_classes(graphs);
    std::vector<std::vector<Vertex>> groups(coarse.count);
    for (Vertex graph = 0; graph < graphs.size(); ++graph) {
        groups[coarse.colors[graph]].push_back(graph);
    }
    std::erase_if(groups, [](const auto& group) { return group.size() == 1; });
    std::vector<GraphSet::Label> classes(coarse.colors.begin(), coarse.colors.end());
    for (Index done = 0; const auto& group : groups) {
        SignatureTable first_forms;
        std::vector<std::vector<Vertex>> alike;
        for (const Vertex graph : group) {
            const GraphSet own = graphs.select({&graph, 1});
            const Vertex number = first_forms.number_of(CanonicalSearch(own).best().form);
            alike.resize(first_forms.size());
            alike[number].push_back(graph);
        }
        SignatureTable forms;
        for (std::size_t n = 0; alike.size() > 1 && n < alike.size(); ++n) {
            const GraphSet own = graphs.select(std::span(alike[n]).first(1));
            CanonicalSearch search(own);
            finish_search(search, most_work, alike[n][0]);
            const Vertex number = forms.number_of(search.best().form);
            std::ranges::for_each(alike[n],
                                  [&](Vertex graph) { classes[graph] += coarse.count * number; });
        }
        report(progress, {"searching", ++done, std::ssize(groups)});
    }
    return coloring_of(classes);
}

/// Two vertices have one colour if an isomorphism, or an automorphism, takes one to the other.
inline Coloring exact_colors(const GraphSet& graphs, Index most_work) {
    const Coloring coarse = first_order_classes(graphs);
    SignatureTable forms;
    std::vector<GraphSet::Label> colors(graphs.vertex_count());
    for (Vertex graph = 0; graph < graphs.size(); ++graph) {
        const GraphSet own = graphs.select({&graph, 1});
        CanonicalSearch search(own);
        finish_search(search, most_work, graph);
        std::vector<std::uint64_t> form = search.best().form;
        form.push_back(
            static_cast<std::uint64_t>(coarse.colors[graph]));  // within which forms compare
        const GraphSet::Label number = forms.number_of(form);
        Orbits orbits = search.orbits();
        std::vector<Vertex> least(own.vertex_count(), -1);  // by orbit: its first canonical number
        for (Vertex place = 0; const Vertex vertex : search.best().order) {
            Vertex& color = least[orbits.find(vertex)];
            color = color < 0 ? place : color;
            colors[graphs.offsets()[graph] + vertex] = number * graphs.vertex_count() + color;
            ++place;
        }
    }
    return coloring_of(colors);
}

}  // namespace detail

/// Decides whether two graphs of a set are isomorphic, with the least work that does. A mapping is
/// checked before it is returned.
inline GraphComparison compare_graphs(const GraphSet& graphs, Vertex first, Vertex second,
                                      Index most_work = default_search_work) {
    if (detail::first_order_classes(graphs.select(std::array{first, second})).count == 2) {
        return {Verdict::different};
    }
    const std::array own = {graphs.select({&first, 1}), graphs.select({&second, 1})};
    detail::CanonicalSearch a(own[0]);
    detail::CanonicalSearch b(own[1]);
    const bool decided =
        a.best().form == b.best().form || (a.finish(most_work) && b.finish(most_work));
    GraphComparison result{decided ? Verdict::different : Verdict::undecided,
                           std::max(std::ssize(a.best().path), std::ssize(b.best().path)),
                           a.refinements() + b.refinements()};
    if (a.best().form == b.best().form) {
        result.verdict = Verdict::isomorphic;
        result.mapping.resize(a.best().order.size());
        for (std::size_t n = 0; n < result.mapping.size(); ++n) {
            result.mapping[a.best().order[n]] = b.best().order[n];
        }
        detail::require<NumericError>(is_isomorphism(graphs, first, second, result.mapping),
                                      "the search found a mapping that is no isomorphism");
    }
    return result;
}

}  // namespace hgnn
