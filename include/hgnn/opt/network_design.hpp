// Random fixed-charge multi-commodity flow problems: choose which arcs to build, and route each
// commodity from its origin to its destination over them.
//
//     minimise    sum_a f_a y_a + sum_a,k c_a d_k x_ak
//     subject to  the shares x_ak are a flow of 1 for each k,  sum_k d_k x_ak <= u_a y_a
//
// The nodes lie in a square, and an arc's costs grow with its length. Every y_a is in one row, so
// its degree says nothing.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "hgnn/core/random.hpp"
#include "hgnn/opt/program.hpp"

namespace hgnn {

struct NetworkDesignOptions {
    Index nodes = 25;
    Index arcs_per_node = 6;  ///< to its nearest nodes
    Index commodities = 30;
    std::uint64_t seed = 0;
};

namespace detail {

struct CandidateArc {
    Vertex from;
    Vertex to;
    double length;
    bool on_ring;
};

/// Those to the nearest nodes, and a ring through all, in the order of their angles.
inline std::vector<CandidateArc> candidate_arcs(const NetworkDesignOptions& options,
                                                Random& random) {
    std::vector<std::array<double, 2>> places(options.nodes);
    for (auto& place : places) {
        place = {random.uniform() - 0.5, random.uniform() - 0.5};
    }
    std::ranges::sort(places, {}, [](const auto& place) { return std::atan2(place[1], place[0]); });
    std::vector<CandidateArc> arcs;
    for (Vertex from = 0; from < options.nodes; ++from) {
        std::vector<CandidateArc> own;
        for (Vertex to = 0; to < options.nodes; ++to) {
            const double length =
                std::hypot(places[from][0] - places[to][0], places[from][1] - places[to][1]);
            if (to != from) {
                own.push_back({from, to, length, to == (from + 1) % options.nodes});
            }
        }
        std::ranges::sort(own, {}, [](const CandidateArc& arc) {
            return std::tuple(!arc.on_ring, arc.length, arc.to);
        });
        arcs.insert(arcs.end(), own.begin(),
                    own.begin() + std::min(options.arcs_per_node, std::ssize(own)));
    }
    return arcs;
}

}  // namespace detail

/// The y come first. The ring has room for all commodities, so there is always a solution.
inline Program network_design(const NetworkDesignOptions& options = {}) {
    detail::require_between(options.nodes, 2, 10'000, "the number of nodes");
    detail::require_between(options.arcs_per_node, 1, 1000, "the number of arcs per node");
    detail::require_between(options.commodities, 1, 100'000, "the number of commodities");
    constexpr Index most = 30'000'000;
    detail::require<LimitError>(options.nodes * options.arcs_per_node * options.commodities <= most,
                                "the network would have more than ", most, " flows");
    Random random(options.seed);
    const std::vector<detail::CandidateArc> arcs = detail::candidate_arcs(options, random);
    const auto count = static_cast<Vertex>(arcs.size());
    const auto nodes = static_cast<Vertex>(options.nodes);
    const Index columns = count * (1 + options.commodities);
    ProgramTerms terms{.objective = Vector(columns),
                       .row_upper = Vector::Zero(count + nodes * options.commodities),
                       .upper = Vector::Ones(columns),
                       .integer = std::vector(columns, false),
                       .variable_names = std::vector<std::string>(columns)};
    std::vector<Coefficients::Entry> entries;
    double total = 0;
    for (Vertex k = 0; k < options.commodities; ++k) {
        const Vertex first_row = count + k * nodes;
        const Vertex origin = random.below(nodes);
        terms.row_upper[first_row + origin] = 1;
        terms.row_upper[first_row + (origin + 1 + random.below(nodes - 1)) % nodes] = -1;
        const double demand = 5 + random.below(21);
        total += demand;
        for (Vertex a = 0; a < count; ++a) {
            const Vertex flow = count * (1 + k) + a;
            terms.objective[flow] = demand * std::ceil(20 * arcs[a].length);
            terms.variable_names[flow] = detail::concat('x', arcs[a].from, '_', arcs[a].to, '_', k);
            entries.push_back({a, flow, demand});
            entries.push_back({first_row + arcs[a].from, flow, 1});
            entries.push_back({first_row + arcs[a].to, flow, -1});
        }
    }
    for (Vertex a = 0; a < count; ++a) {
        const double room = arcs[a].on_ring ? 1 : 0.2 + 0.8 * random.uniform();
        entries.push_back({a, a, -std::ceil(room * total)});
        terms.objective[a] =
            std::ceil(total * (1 + 20 * arcs[a].length) * (0.5 + random.uniform()));
        terms.integer[a] = true;
        terms.variable_names[a] = detail::concat('y', arcs[a].from, '_', arcs[a].to);
    }
    terms.row_lower = terms.row_upper;
    terms.row_lower.head(count).setConstant(-infinity);
    return {Coefficients(terms.row_upper.size(), columns, entries), std::move(terms)};
}

}  // namespace hgnn
