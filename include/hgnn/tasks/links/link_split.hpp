// Divides the edges to predict into those for training, validation and the test, and makes the
// graph that each part may see.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/graph/graph_builder.hpp"
#include "hgnn/graph/link_graph.hpp"
#include "hgnn/tasks/links/link_traits.hpp"
#include "hgnn/time/edge_moments.hpp"

namespace hgnn {

/// For the parts that have neither a table nor a time.
struct LinkSplitOptions {
    /// The share of the edges. Without it, a tenth, but no more than about 20,000 edges.
    std::optional<double> validation{};
    double test = 0.1;
    std::uint64_t seed = 0;

    static void visit_fields(auto& self, const auto& visit) {
        visit("validation", self.validation, self.validation.has_value());
        visit("test", self.test);
        visit("seed", self.seed);
    }
};

enum class HeldOutBy : std::uint8_t { chance, time, table };

inline std::vector<std::string> names_of(HeldOutBy /*any*/) { return {"chance", "time", "table"}; }

/// Edges to predict, and the graph to predict them from.
template <Real Scalar>
struct LinkPart {
    LinkGraph<Scalar> graph;
    std::vector<Link> links{};
    std::vector<Link> also_true{};  ///< held out for another part: neither answers nor mistakes
};

/// It refers to the data. Every edge has a moment: its time, or without times a random number. A
/// part is the edges between two moments, and sees the graph before the first.
template <Real Scalar>
class LinkSplit {
public:
    LinkSplit(const Dataset<Scalar>& data, const LinkSplitOptions& options)
        : data_(&data), links_(&data.links.value()), seed_(options.seed) {
        if (data.timeline) {
            moments_ = detail::moments_by_time(data);
            drop_weightless();
            validation_from_ = data.timeline->fitted_before;
            test_from_ = links_->test_from;
            return;
        }
        moments_ = detail::moments_by_chance(data.graph, links_->edge_types, seed_);
        drop_weightless();
        test_from_ = 1 - (links_->test ? 0 : options.test);
        constexpr double enough = 20'000;
        const auto rest = static_cast<double>(between(always, test_from_).size());
        const double share = options.validation.value_or(std::min(0.1, enough * test_from_ / rest));
        validation_from_ = test_from_ - (links_->validation ? 0 : share);
        detail::require(
            options.test >= 0 && share >= 0 && validation_from_ > 0,
            "the shares of validation and the test must not be negative, and must leave "
            "edges to train on");
    }

    [[nodiscard]] std::vector<Step> steps() const { return links_->steps(data_->graph.schema()); }
    [[nodiscard]] bool by_time() const { return data_->timeline.has_value(); }
    [[nodiscard]] Time test_from() const { return test_from_; }

    [[nodiscard]] HeldOutBy test_by() const {
        return links_->test ? HeldOutBy::table : (by_time() ? HeldOutBy::time : HeldOutBy::chance);
    }

    /// Adds the times of the training edges, which decide what lesson() hides.
    void add_times(tools::Digest& digest) const {
        for (Index type = 0; by_time() && type < std::ssize(moments_); ++type) {
            digest.add(detail::sorted_moments(moments_, {&type, 1}, validation_from_));
        }
    }

    /// Starts the test no earlier than this.
    void delay_test(Time moment) { test_from_ = std::max(test_from_, moment); }

    /// The training edges as the graph, and the validation edges between its vertices. It has only
    /// the vertices that have a training edge, in the order of their ids. So nothing in it, not
    /// even a vertex's number, depends on what is held out.
    [[nodiscard]] LinkPart<Scalar> validation() const {
        const Numbers numbers = training_vertices();
        LinkPart<Scalar> part{subgraph(numbers, before(validation_from_), validation_from_)};
        part.links =
            renumbered(links_->validation.value_or(between(validation_from_, test_from_)), numbers);
        return part;
    }

    /// About `share` of the training edges, the latest if they have times, and the graph of
    /// validation() without them.
    [[nodiscard]] LinkPart<Scalar> lesson(double share) const {
        const auto divide = [&](const detail::EdgeMoments& moments) {
            const auto sorted =
                detail::sorted_moments(moments, links_->edge_types, validation_from_);
            return detail::dividing_time<Time>(sorted,
                                               (1 - share) * static_cast<double>(sorted.size()));
        };
        detail::EdgeMoments moments = moments_;
        Time from = divide(moments);
        const Time until = std::min(from, validation_from_);
        if (from == never) {  // they all have one time
            moments = detail::moments_by_chance(data_->graph, links_->edge_types, seed_);
            from = 1 - share;
        }
        const auto seen = [&](Index type, Index at) {
            return moments_[type][at] < validation_from_ && moments[type][at] < from;
        };
        const Numbers numbers = training_vertices();
        return {subgraph(numbers, seen, until),
                renumbered(chosen([&](Index type, Index at) {
                               return moments_[type][at] < validation_from_ && !seen(type, at);
                           }),
                           numbers)};
    }

    /// The test edges, and all vertices with the edges before the test. Those include validation
    /// edges that were taken out of the graph, but not those with a table of their own.
    [[nodiscard]] LinkPart<Scalar> test() const {
        return {subgraph(vertices_before({}), before(test_from_), test_from_), test_links(),
                links_->validation.value_or(std::vector<Link>())};
    }

    [[nodiscard]] bool has_test() const { return !test_links().empty(); }

    /// The vertices and edges before a moment, or without one all of them.
    [[nodiscard]] LinkGraph<Scalar> as_of(std::optional<Time> moment) const {
        return subgraph(
            vertices_before(moment),
            moment ? before(*moment)
                   : [this](Index type,
                            Index at) { return moments_[type][at] != never || !is_weighted(type); },
            moment.value_or(never));
    }

private:
    /// By type, the new number of each vertex, or -1.
    using Numbers = std::vector<std::vector<Vertex>>;
    using EdgeTest = std::function<bool(Index type, Index position)>;

    [[nodiscard]] bool is_weighted(Index type) const {
        return !data_->earlier_rules && data_->graph.has_weights({type, false});
    }

    /// Whether the graph's weights may be read. With times they add up rows of the future too, so
    /// they come from the rows.
    [[nodiscard]] bool keeps_weights(Index type) const {
        return is_weighted(type) &&
               (!by_time() ||
                !data_->edge_tables.contains(data_->graph.schema().edge_types()[type].name));
    }

    /// An edge whose weight is 0 or less is no link.
    void drop_weightless() {
        for (Index type = 0; type < std::ssize(moments_); ++type) {
            for (Index at = 0; keeps_weights(type) && at < std::ssize(moments_[type]); ++at) {
                moments_[type][at] =
                    data_->graph.weight({type, false}, at) > 0 ? moments_[type][at] : never;
            }
        }
    }

    [[nodiscard]] EdgeTest before(Time moment) const {
        return [this, moment](Index type, Index at) { return moments_[type][at] < moment; };
    }

    [[nodiscard]] std::vector<Link> chosen(const EdgeTest& wanted) const {
        std::vector<Link> links;
        for (const Index type : links_->edge_types) {
            detail::for_each_edge(data_->graph, type, [&](Link link, Index at) {
                if (wanted(type, at)) {
                    links.push_back(link);
                }
            });
        }
        return links;
    }

    [[nodiscard]] std::vector<Link> between(Time first, Time end) const {
        return chosen([&](Index type, Index at) {
            return moments_[type][at] >= first && moments_[type][at] < end;
        });
    }

    [[nodiscard]] std::vector<Link> test_links() const {
        return links_->test ? *links_->test : between(test_from_, never);
    }

    [[nodiscard]] Numbers vertices_before(std::optional<Time> moment) const {
        Numbers numbers;
        for (const std::string& type : data_->graph.schema().vertex_types()) {
            std::vector<Vertex>& own =
                numbers.emplace_back(detail::first_vertices(data_->graph.vertex_count(type)));
            if (moment && data_->timeline && data_->timeline->vertex_times.contains(type)) {
                Vertex next = 0;
                std::ranges::transform(data_->timeline->vertex_times.at(type), own.begin(),
                                       [&](Time time) { return time < *moment ? next++ : -1; });
            }
        }
        return numbers;
    }

    [[nodiscard]] Numbers training_vertices() const {
        const HeteroGraph& graph = data_->graph;
        Numbers numbers;
        for (Index type = 0; type < graph.schema().vertex_type_count(); ++type) {
            numbers.emplace_back(graph.vertex_count(type), -1);
        }
        for (Index type = 0; type < graph.schema().edge_type_count(); ++type) {
            const EdgeType& ends = graph.schema().edge_types()[type];
            detail::for_each_edge(graph, type, [&](Link link, Index at) {
                if (moments_[type][at] < validation_from_) {
                    numbers[ends.from][link.from] = numbers[ends.to][link.to] = 0;
                }
            });
        }
        for (Index type = 0; std::vector<Vertex> & own : numbers) {
            std::vector<Vertex> kept = detail::first_vertices(std::ssize(own));
            std::erase_if(kept, [&](Vertex vertex) { return own[vertex] < 0; });
            const IdTable& ids = graph.ids(type++);
            std::ranges::sort(kept, {}, [&](Vertex vertex) { return ids[vertex]; });
            for (Vertex number = 0; const Vertex vertex : kept) {
                own[vertex] = number++;
            }
        }
        return numbers;
    }

    /// Without the links that lose an end.
    [[nodiscard]] std::vector<Link> renumbered(std::vector<Link> links,
                                               const Numbers& numbers) const {
        for (Link& link : links) {
            const EdgeType& ends = data_->graph.schema().edge_types()[link.edge_type];
            link = {link.edge_type, numbers[ends.from][link.from], numbers[ends.to][link.to]};
        }
        std::erase_if(links, [](Link link) { return link.from < 0 || link.to < 0; });
        return links;
    }

    /// The rows of the kept edges of a type, as they were known before `until`.
    [[nodiscard]] EdgeRows<Scalar> rows_before(Index type, const Numbers& numbers,
                                               const EdgeTest& keep, Time until) const {
        const EdgeType& ends = data_->graph.schema().edge_types()[type];
        EdgeRows<Scalar> all = data_->edge_tables.at(ends.name);
        if (const std::string key = edge_encoding_key(ends.name);
            by_time() && data_->timeline->late_columns.contains(key)) {
            for (Index n = 0; n < all.features.rows(); ++n) {
                detail::hide_late_cells(data_->timeline->late_columns.at(key), n, until,
                                        detail::row_data(all.features, n));
            }
        }
        EdgeRows<Scalar> rows = detail::some_rows(all, [&](Index n) {
            return keep(type, data_->graph.position({type, false}, all.from[n], all.to[n])) &&
                   (!by_time() || ((all.times.empty() || all.times[n] < until || until == never) &&
                                   (all.weights.empty() || all.weights[n] > 0)));
        });
        for (std::size_t n = 0; n < rows.from.size(); ++n) {
            rows.from[n] = numbers[ends.from][rows.from[n]];
            rows.to[n] = numbers[ends.to][rows.to[n]];
        }
        return rows;
    }

    /// `until` counts only with times.
    [[nodiscard]] LinkGraph<Scalar> subgraph(const Numbers& numbers, const EdgeTest& keep,
                                             Time until) const {
        const HeteroGraph& whole = data_->graph;
        GraphBuilder builder(whole.schema());
        std::vector<Matrix<Scalar>> rows;
        for (Index type = 0; const std::vector<Vertex>& own : numbers) {
            std::vector<Vertex> kept(own.size() - std::ranges::count(own, -1));
            for (Vertex vertex = 0; vertex < std::ssize(own); ++vertex) {
                if (own[vertex] >= 0) {
                    kept[own[vertex]] = vertex;
                }
            }
            rows.emplace_back(std::ssize(kept), data_->features[type].cols());
            for (const Vertex vertex : kept) {
                rows.back().row(builder.add_vertex(type, whole.ids(type)[vertex])) =
                    data_->features[type].row(vertex);
            }
            // These rows were averaged over neighbours, some of which may be held out.
            for (const Vertex vertex :
                 data_->features.derived(whole.schema().vertex_types()[type])) {
                if (own[vertex] >= 0) {
                    rows.back().row(own[vertex]).setZero();
                }
            }
            ++type;
        }
        LinkRows<Scalar> behind{{},
                                by_time() ? std::optional(data_->timeline->dates) : std::nullopt};
        for (Index type = 0; type < whole.schema().edge_type_count(); ++type) {
            const EdgeType& ends = whole.schema().edge_types()[type];
            if (!data_->earlier_rules && data_->edge_tables.contains(ends.name)) {
                const EdgeRows<Scalar>& own = behind.tables[ends.name] =
                    rows_before(type, numbers, keep, until);
                if (by_time() && is_weighted(type)) {
                    for (std::size_t n = 0; n < own.from.size(); ++n) {
                        builder.add_edge(type, own.from[n], own.to[n],
                                         own.weights.empty() ? 1 : own.weights[n]);
                    }
                    continue;
                }
            }
            const bool weighted = keeps_weights(type);
            detail::for_each_edge(whole, type, [&](Link link, Index at) {
                if (keep(type, at)) {
                    builder.add_edge(
                        type, numbers[ends.from][link.from], numbers[ends.to][link.to],
                        weighted ? std::optional(whole.weight({type, false}, at)) : std::nullopt);
                }
            });
        }
        detail::add_marks(builder, data_->encoding, behind.tables);
        for (Index type = 0; type < std::ssize(numbers) && !data_->earlier_rules; ++type) {
            detail::add_attributes(*data_, builder, whole.schema().vertex_types()[type],
                                   numbers[type]);
        }
        HeteroGraph graph = std::move(builder).build();
        Features<Scalar> features(graph);
        for (Index type = 0; type < std::ssize(rows); ++type) {
            features.set(type, std::move(rows[type]));
        }
        return {std::move(graph), std::move(features), steps(), std::move(behind)};
    }

    const Dataset<Scalar>* data_;
    const LinkTargets* links_;
    std::uint64_t seed_;

    detail::EdgeMoments moments_;
    Time validation_from_ = never;
    Time test_from_ = never;
};

}  // namespace hgnn
