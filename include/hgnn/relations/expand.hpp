// Turns relation paths into matrices, for all rows or for chosen ones.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iomanip>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/algebra.hpp"
#include "hgnn/core/product.hpp"
#include "hgnn/graph/hetero_graph.hpp"
#include "hgnn/relations/block.hpp"
#include "hgnn/relations/relation_paths.hpp"

namespace hgnn {

struct ExpandOptions {
    std::size_t memory_budget = default_memory_budget;
};

namespace detail {

inline std::string format_bytes(double bytes) {
    const bool large = bytes >= 0x1p30;
    const bool small = bytes < 0x1p20;
    const double unit = large ? 0x1p30 : (small ? 0x1p10 : 0x1p20);
    return concat(std::fixed, std::setprecision(1), bytes / unit,
                  large ? " GiB" : (small ? " KiB" : " MiB"));
}

/// A running total of the memory of relations. Each is charged before it is allocated.
class RelationBudget {
public:
    /// `copies` is how many times the caller keeps each relation; training keeps a transpose too.
    /// `advice` names what would help this caller, besides a larger budget.
    RelationBudget(std::size_t bytes, std::size_t entry_bytes, int copies,
                   const char* advice = "Lower `order`")
        : advice_(advice),
          budget_(static_cast<double>(bytes)),
          entry_bytes_(static_cast<double>(entry_bytes) * copies),
          row_bytes_(static_cast<double>(sizeof(Index)) * copies) {}

    /// Counting this far takes under a second, and gives the refusal an exact size to name.
    [[nodiscard]] Index worth_counting() const {
        return static_cast<Index>(std::clamp(budget_ / entry_bytes_, 0x1p31, 0x1p62));
    }

    void charge(const std::string& name, Index rows, Index entries) {
        const double bytes =
            static_cast<double>(entries) * entry_bytes_ + static_cast<double>(rows) * row_bytes_;
        if (used_ + bytes > budget_) {
            fail<LimitError>("relation '", name, "' has ",
                             entries > worth_counting() ? "at least " : "", entries,
                             " entries and needs ", format_bytes(bytes), "; with the ",
                             format_bytes(used_),
                             " of the relations before it, that passes the memory budget of ",
                             format_bytes(budget_), ". ", advice_, ", or raise `memory_budget`");
        }
        used_ += bytes;
    }

private:
    const char* advice_;
    double budget_;
    double entry_bytes_;
    double row_bytes_;
    double used_ = 0;
};

template <Semiring Ring>
inline constexpr std::size_t entry_bytes =
    sizeof(Vertex) + (stores_values<Ring> ? sizeof(typename Ring::Value) : 0);

inline void charge_rows(const Relation<>& relation, std::span<const Vertex> rows,
                        RelationBudget& budget, const std::string& name) {
    Index entries = 0;
    for (const Vertex row : rows) {
        entries += std::ssize(relation.row(row));
    }
    budget.charge(name, std::ssize(rows), entries);
}

/// Computes each prefix of the paths once.
///
/// Where every suffix is wanted anyway, patterns grow from their last step instead. The large
/// factor is then on the right, where the product reads it 64 columns at a time.
template <Semiring Ring>
class Expansion {
public:
    /// The rows to expand, for each vertex type; none means all of them.
    using Rows = std::vector<std::optional<std::span<const Vertex>>>;

    Expansion(const HeteroGraph& graph, const RelationPaths& paths, Rows rows,
              RelationBudget budget)
        : graph_(graph), paths_(paths), rows_(std::move(rows)), budget_(budget) {
        require_schema(graph, paths.schema());
        rows_.resize(graph.schema().vertex_type_count());
        std::set<RelationPath> wanted;
        for (Index n = 0; n < paths.size(); ++n) {
            wanted.insert(paths[n]);
        }
        const auto has_suffix = [&](const RelationPath& path) {
            return path.size() == 1 || wanted.contains({path.begin() + 1, path.end()});
        };
        backwards_ = !stores_values<Ring> && std::ranges::all_of(wanted, has_suffix) &&
                     std::ranges::none_of(rows_, [](const auto& some) { return some.has_value(); });
    }

    /// Calls take(n, relation) once for each path, in an order of its own.
    template <std::invocable<Index, Relation<Ring>> Take>
    void run(const Take& take) {
        std::map<RelationPath, Index> order;
        for (Index n = 0; n < paths_.size(); ++n) {
            order.emplace(as_walked(paths_[n]), n);
        }
        walk_prefixes<Relation<Ring>>(
            order,
            [&](const RelationPath& prefix, const Relation<Ring>* before) {
                return extend(prefix, before);
            },
            take);
    }

private:
    /// The steps in the order in which they are multiplied in. It is its own inverse.
    [[nodiscard]] RelationPath as_walked(const RelationPath& path) const {
        return backwards_ ? RelationPath(path.rbegin(), path.rend()) : path;
    }

    const Relation<Ring>& first_order(Step step) {
        if constexpr (stores_values<Ring>) {
            if (!converted_.contains(step)) {
                converted_.emplace(step, graph_.relation<Ring>(step));
            }
            return converted_.at(step);
        } else {
            return graph_.edges(step);
        }
    }

    /// The matrix of a prefix, from that of the prefix before it.
    Relation<Ring> extend(const RelationPath& prefix, const Relation<Ring>* before) {
        const std::string name = path_name(graph_.schema(), as_walked(prefix));
        const auto& rows = rows_[graph_.schema().from(prefix[0])];
        if (before != nullptr) {
            const auto [first, last] = stores_values<Ring> && rows
                                           ? reached_part(*before, prefix.back())
                                           : std::pair(*before, first_order(prefix.back()));
            const Relation<Ring>& left = backwards_ ? last : first;
            CountedProduct<Ring, Vertex> counted(left, backwards_ ? first : last,
                                                 budget_.worth_counting());
            budget_.charge(name, left.rows(), counted.entries());
            return std::move(counted).compute();
        }
        const Relation<>& pattern = graph_.edges(prefix[0]);
        if (!rows) {
            budget_.charge(name, pattern.rows(), pattern.entries());
            return first_order(prefix[0]);
        }
        charge_rows(pattern, *rows, budget_, name);
        return graph_.relation<Ring>(prefix[0], rows);
    }

    /// The factors of before * step, without the rows of the step that `before` does not reach.
    [[nodiscard]] std::pair<Relation<Ring>, Relation<Ring>> reached_part(
        const Relation<Ring>& before, Step step) const {
        VertexRanks ranks(before.cols());
        std::ranges::for_each(before.columns(), [&](Vertex column) { ranks.insert(column); });
        const std::vector<Vertex> reached = ranks.close();
        return {build_rows<Ring, Vertex>(before.rows(), std::ssize(reached),
                                         [&](Index i, auto emit) {
                                             before.for_each_in_row(i, [&](Index j, auto value) {
                                                 emit(ranks.rank(static_cast<Vertex>(j)), value);
                                             });
                                         }),
                graph_.relation<Ring>(step, reached)};
    }

    const HeteroGraph& graph_;
    const RelationPaths& paths_;
    Rows rows_;
    RelationBudget budget_;
    bool backwards_ = false;
    std::map<Step, Relation<Ring>> converted_;
};

template <Semiring Ring>
std::vector<Relation<Ring>> expand_rows(const HeteroGraph& graph, const RelationPaths& paths,
                                        typename Expansion<Ring>::Rows rows,
                                        const ExpandOptions& options) {
    std::vector<Relation<Ring>> relations(paths.size());
    Expansion<Ring>(graph, paths, std::move(rows), {options.memory_budget, entry_bytes<Ring>, 1})
        .run([&](Index n, Relation<Ring> relation) { relations[n] = std::move(relation); });
    return relations;
}

inline void require_one_start(const RelationPaths& paths) {
    for (Index n = 1; n < paths.size(); ++n) {
        require(paths.from(n) == paths.from(0),
                "to expand chosen rows, all relations must start at one vertex type");
    }
}

}  // namespace detail

/// The whole matrix of each path, without self-loops. Throws LimitError, before it allocates the
/// relation at fault, if together they would pass the memory budget.
template <Semiring Ring = Pattern>
std::vector<Relation<Ring>> expand(const HeteroGraph& graph, const RelationPaths& paths,
                                   const ExpandOptions& options = {}) {
    return detail::expand_rows<Ring>(graph, paths, {}, options);
}

/// The chosen rows of each path's matrix, at a cost that follows their neighbourhoods. All paths
/// must start at one vertex type, which is that of `rows`.
template <Semiring Ring = Pattern>
std::vector<Relation<Ring>> expand_rows(const HeteroGraph& graph, const RelationPaths& paths,
                                        std::span<const Vertex> rows,
                                        const ExpandOptions& options = {}) {
    detail::require_one_start(paths);
    typename detail::Expansion<Ring>::Rows by_type(graph.schema().vertex_type_count(), rows);
    return detail::expand_rows<Ring>(graph, paths, std::move(by_type), options);
}

}  // namespace hgnn
