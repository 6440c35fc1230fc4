// The tables of a data set in memory, as they take new rows.
//
// Loading them again gives the answers of the final tables, whatever the task. That is too slow for
// each row, so a change is also offered as two *slices*. These are small data sets, loaded like any
// other from the changed rows and the rows that those refer to: one before the change, one after.
// What differs between the two is what differs in the whole.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/data/new_rows.hpp"
#include "hgnn/graph/asked.hpp"
#include "hgnn/graph/dataset.hpp"

namespace hgnn::detail {

struct Slices {
    struct Listed {
        std::string type{};
        std::string id{};
        bool corrected = false;  ///< if not, its row is new
    };

    Dataset<float> before;
    Dataset<float> after;
    std::vector<Listed> listed{};  ///< the vertices of the changed rows
    bool corrects_edges = false;   ///< some corrected row lists no vertex
};

/// It is immutable.
class LiveTables {
public:
    /// The time of a vertex in the whole, if there is such a vertex.
    using TimeOf = std::function<std::optional<Time>(const std::string& type, std::string_view id)>;

    virtual ~LiveTables() = default;

    /// Throws a DataError or an ArgumentError for rows that cannot be read.
    [[nodiscard]] virtual std::shared_ptr<const LiveTables> with(
        std::span<const NewRows> batch) const = 0;

    /// Whether they have changed since they were loaded.
    [[nodiscard]] virtual bool changed() const = 0;

    [[nodiscard]] virtual std::optional<TableFacts> facts(const std::string& table) const = 0;

    /// The change from `earlier`, of which with() made these. None if it needs the whole tables.
    /// `asked` is the question of the whole, or null.
    [[nodiscard]] virtual std::optional<Slices> change_from(const LiveTables& earlier,
                                                            const TimeOf& time_of,
                                                            const Asked* asked) const = 0;

    /// Whom a question asks about after a change, or null if only the whole tables can tell. The
    /// numbers are those in the whole of each slice's entities.
    [[nodiscard]] virtual std::shared_ptr<const Population> population_after(
        const Population& earlier, const Slices& change, std::span<const Vertex> numbers_before,
        std::span<const Vertex> numbers_after) const = 0;
};

}  // namespace hgnn::detail
