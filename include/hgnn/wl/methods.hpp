// The Weisfeiler-Leman methods behind one interface.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "hgnn/wl/color_refinement.hpp"
#include "hgnn/wl/folklore.hpp"
#include "hgnn/wl/isomorphism.hpp"

namespace hgnn {

enum class WlMethod : std::uint8_t {
    wl1,        ///< colour refinement, the limit of message-passing networks
    fwl2,       ///< folklore 2-WL, as strong as oblivious 3-WL
    fwl3,       ///< folklore 3-WL, as strong as oblivious 4-WL
    lwl2,       ///< the local delta-2-LWL, the limit of KGnn with k = 2
    lwl3,       ///< the local delta-3-LWL, the limit of KGnn with k = 3
    automatic,  ///< 1-WL, and where that does not decide a search, so that the answer is exact
};

/// In the order of WlMethod.
inline constexpr std::array<std::string_view, 6> wl_method_names = {"1-wl",  "2-fwl", "3-fwl",
                                                                    "2-lwl", "3-lwl", "auto"};

inline WlMethod wl_method(std::string_view name) {
    const auto* found = std::ranges::find(wl_method_names, name);
    detail::require(found != wl_method_names.end(), "unknown method '", name, "'; the methods are ",
                    detail::join(wl_method_names));
    return static_cast<WlMethod>(found - wl_method_names.begin());
}

struct WlOptions {
    WlMethod method = WlMethod::wl1;
    std::optional<Index> rounds{};  ///< the most rounds; without it, until the partition is stable
    /// For the tuples of the graphs that are refined together, in the worst case. It bounds the
    /// time of a round too.
    std::size_t memory_budget = default_memory_budget;
    Index search_work = default_search_work;  ///< for `automatic`
};

namespace detail {

inline int tuple_length(WlMethod method) {
    if (method == WlMethod::wl1 || method == WlMethod::automatic) {
        return 1;
    }
    return method == WlMethod::fwl2 || method == WlMethod::lwl2 ? 2 : 3;
}

}  // namespace detail

/// Throws the LimitError that the method would on these graphs, without running it.
inline void require_wl_fits(const GraphSet& graphs, const WlOptions& options) {
    using detail::Tuples;
    detail::require(options.rounds.value_or(0) >= 0, "the number of rounds must not be negative");
    detail::require(options.method != WlMethod::automatic || !options.rounds,
                    "`method` auto takes as many `rounds` as it needs");
    const int k = detail::tuple_length(options.method);
    if (k == 1) {
        return;
    }
    // Every tuple may get a colour of its own, whose signature has a word per message. The local
    // methods also keep their relations, and the signatures of the round.
    const double tuples = Tuples::count(graphs, k);
    const auto relations = static_cast<double>(k * graphs.relations().size());
    const double bytes =
        options.method == WlMethod::fwl2 || options.method == WlMethod::fwl3
            ? 64 * tuples + 8 * Tuples::count(graphs, k + 1)
            : (96 + 8 * relations) * tuples + 32 * Tuples::local_entries(graphs, k);
    Tuples::require_budget(graphs, k, bytes, options.memory_budget);
}

namespace detail {

inline GraphSet typed_local_graphs(const Tuples& tuples) {
    const Coloring types = isomorphism_types(tuples);
    return tuples.local_graphs({types.colors.begin(), types.colors.end()});
}

/// Calls wants_more(coloring of the tuples) for round 0 and after each round that splits a class,
/// until it returns false or the rounds are used up. Returns the last colouring.
template <std::predicate<const Coloring&> WantsMore>
Coloring refine_while(const Tuples& tuples, const WlOptions& options, const WantsMore& wants_more) {
    const auto run = [&](auto refinement) {
        Index round = 0;
        while (wants_more(refinement.coloring()) && round++ != options.rounds &&
               refinement.refine()) {
        }
        return refinement.coloring();
    };
    switch (options.method) {
        case WlMethod::wl1:
            return run(ColorRefinement(tuples.graphs()));
        case WlMethod::fwl2:
            return run(FolkloreRefinement<2>(tuples));
        case WlMethod::fwl3:
            return run(FolkloreRefinement<3>(tuples));
        default:
            const GraphSet local = typed_local_graphs(tuples);
            return run(ColorRefinement(local));
    }
}

}  // namespace detail

/// The method's last colouring: of the vertices for 1-WL, and otherwise of all k-tuples, graph by
/// graph and in lexicographic order. Throws LimitError, before any work, past the memory budget.
/// With `automatic`, two vertices have one colour exactly if an isomorphism takes one to the other.
inline Coloring wl_colors(const GraphSet& graphs, const WlOptions& options = {}) {
    require_wl_fits(graphs, options);
    if (options.method == WlMethod::automatic) {
        return detail::exact_colors(graphs, options.search_work);
    }
    if (options.method == WlMethod::wl1 && !options.rounds) {
        return stable_partition(graphs);
    }
    return detail::refine_while(detail::Tuples(graphs, detail::tuple_length(options.method)),
                                options, [](const Coloring& /*coloring*/) { return true; });
}

}  // namespace hgnn
