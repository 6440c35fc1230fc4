// Edges as questions: one query for each vertex and step, with all its answers.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <tuple>
#include <vector>

#include "hgnn/core/random.hpp"
#include "hgnn/graph/link_graph.hpp"

namespace hgnn::detail {

/// The queries are ordered by step and vertex. Copies share the answers.
class LinkQueries {
public:
    LinkQueries() = default;

    /// Asks each link along those of `steps` that its type has. Repeats count once, and so does an
    /// edge of a symmetric type in each direction. wanted(query, answer) may leave answers out. A
    /// query with more than `most_answers` becomes several.
    LinkQueries(const Schema& schema, std::span<const Link> links, std::span<const Step> steps,
                const auto& wanted, std::size_t most_answers = -1) {
        std::vector<bool> asked(2 * schema.edge_type_count());
        for (const Step step : steps) {
            asked[step_number(step)] = true;
        }
        std::vector<std::tuple<std::int32_t, Vertex, Vertex>> all;
        const auto add = [&](Step step, Vertex vertex, Vertex answer) {
            if (asked[step_number(step)] && wanted(LinkQuery{step, vertex}, answer)) {
                all.emplace_back(step_number(step), vertex, answer);
            }
        };
        for (const Link link : links) {
            add({link.edge_type, false}, link.from, link.to);
            add(opposite(schema, {link.edge_type, false}), link.to, link.from);
        }
        std::ranges::sort(all);
        all.erase(std::ranges::unique(all).begin(), all.end());
        answers_->reserve(all.size());
        for (const auto& [number, vertex, answer] : all) {
            answers_->push_back(answer);
            if (queries_.empty() || key(queries_.back()) != std::pair(number, vertex) ||
                queries_.back().answers.size() == most_answers) {
                queries_.push_back({numbered_step(number), vertex, {&answers_->back(), 0}});
            }
            std::span<const Vertex>& own = queries_.back().answers;
            own = {own.data(), own.size() + 1};
        }
    }

    [[nodiscard]] Index size() const { return std::ssize(queries_); }
    [[nodiscard]] const LinkQuery& operator[](Index n) const { return queries_[n]; }

    /// The answers of the first query with this step and vertex, if there is one.
    [[nodiscard]] std::span<const Vertex> answers_to(const LinkQuery& query) const {
        const auto found = std::ranges::lower_bound(queries_, key(query), {}, key);
        return found != queries_.end() && key(*found) == key(query) ? found->answers
                                                                    : std::span<const Vertex>();
    }

    /// Keeps at most `count`, at random, in their order.
    void sample(Index count, std::uint64_t seed) {
        std::vector<Vertex> kept = first_vertices(size());
        Random(seed).shuffle(kept);
        kept.resize(std::min(size(), count));
        std::ranges::sort(kept);
        for (std::size_t n = 0; n < kept.size(); ++n) {
            queries_[n] = queries_[kept[n]];
        }
        queries_.resize(kept.size());
    }

private:
    static std::pair<std::int32_t, Vertex> key(const LinkQuery& query) {
        return {step_number(query.step), query.vertex};
    }

    std::shared_ptr<std::vector<Vertex>> answers_ = std::make_shared<std::vector<Vertex>>();
    std::vector<LinkQuery> queries_;
};

}  // namespace hgnn::detail
