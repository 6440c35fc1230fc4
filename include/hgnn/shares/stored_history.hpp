// The history of one block, on the disk. Reading it back costs a small part of loading the block.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "hgnn/core/packing.hpp"
#include "hgnn/formats/detail/scratch_file.hpp"
#include "hgnn/time/history.hpp"

namespace hgnn::detail {

/// What walks in the blocks of one type read.
struct HistoryParts {
    std::set<Step> steps{};
    std::set<Index> ids{};  ///< the types at which a walk comes to a block, or leaves it
};

/// The columns that have late cells in any block, without times. Each stands beside the number of
/// its vertex type, or that of its edge type after those. They are summarised in another way, also
/// where none of those cells is.
using LateColumns = std::vector<std::pair<Index, LateColumn>>;

inline void add_late_column(LateColumns& all, Index type, const LateColumn& column) {
    if (std::ranges::none_of(all, [&](const auto& own) {
            return own.first == type && own.second.first == column.first;
        })) {
        all.emplace_back(type, LateColumn{column.first, column.width, column.marks_missing});
    }
}

inline void add_late_columns(LateColumns& all, const History<float>& history) {
    const Index vertices = history.schema().vertex_type_count();
    for (Index type = 0; type < vertices + history.schema().edge_type_count(); ++type) {
        for (const LateColumn& column :
             (type < vertices ? history.vertices(type) : history.edges(type - vertices)).late()) {
            add_late_column(all, type, column);
        }
    }
}

class StoredHistory {
public:
    /// The graph has the ids, under the names of the history's types.
    StoredHistory(const History<float>& history, const HeteroGraph& graph,
                  const HistoryParts& parts, ScratchFile file)
        : file_(std::move(file)) {
        const Schema& schema = history.schema();
        std::set<Index> read = parts.ids;
        for (const Step step : parts.steps) {
            steps_[step] = {store(history.rows(step).offsets), store(history.rows(step).entries)};
            read.insert(schema.to(step));
        }
        for (Index type = 0; type < schema.vertex_type_count(); ++type) {
            vertices_.push_back(read.contains(type) ? store_values(history.vertices(type).loaded())
                                                    : Place());
        }
        for (Index type = 0; type < schema.edge_type_count(); ++type) {
            const bool used =
                parts.steps.contains({type, false}) || parts.steps.contains({type, true});
            edges_.push_back(used ? store_values(history.edges(type).loaded()) : Place());
        }
        for (const Index type : parts.ids) {
            std::string bytes;
            const std::string& name = schema.vertex_types()[type];
            for (Index vertex = 0; vertex < history.vertex_count(type); ++vertex) {
                pack(bytes, graph.ids(graph.schema().vertex_type(name))[vertex]);
            }
            ids_[type] = file_.add(bytes);
        }
    }

    /// It must not be moved, since its history refers to its values.
    class Opened {
    public:
        Opened(const StoredHistory& stored, const Schema& schema, const LateColumns& late,
               const Freeze& freeze)
            : values_(stored.vertices_.size() + stored.edges_.size()) {
            std::vector<History<float>::Values> views;
            const auto open = [&](Place place) {
                Values& own = values_[views.size()];
                if (place.size > 0) {
                    own = unpacked<Values>(stored.file_[place]);
                }
                for (const auto& [type, column] : late) {
                    if (type == std::ssize(views) &&
                        std::ranges::count(own.late, column.first, &LateColumn::first) == 0) {
                        own.late.emplace_back(column).times.assign(own.features.rows(), always);
                    }
                }
                views.push_back(
                    {own.features.rows(), &own.features, own.times, own.timed, own.late});
            };
            std::ranges::for_each(stored.vertices_, open);
            std::ranges::for_each(stored.edges_, open);
            std::map<Step, History<float>::Rows> steps;
            for (const auto& [step, places] : stored.steps_) {
                steps[step] = {
                    unpacked<std::vector<Index>>(stored.file_[places.first]),
                    unpacked<RawVector<History<float>::Entry>>(stored.file_[places.second])};
            }
            history_.emplace(schema, std::move(steps),
                             std::span(views).first(stored.vertices_.size()),
                             std::span(views).last(stored.edges_.size()), freeze);
            for (const auto& [type, place] : stored.ids_) {
                const std::string bytes = stored.file_[place];
                IdTable& own = ids_[type];
                std::string id;
                for (std::string_view rest = bytes; !rest.empty(); own.add(id)) {
                    unpack(rest, id);
                }
            }
        }
        Opened(const Opened&) = delete;
        Opened& operator=(const Opened&) = delete;
        ~Opened() = default;

        [[nodiscard]] const History<float>& history() const { return history_.value(); }
        [[nodiscard]] const IdTable& ids(Index type) const { return ids_.at(type); }

    private:
        struct Values {
            Matrix<float> features{};
            std::vector<Time> times{};
            bool timed = false;
            std::vector<LateColumn> late{};

            static auto members(auto& self) {
                return std::tie(self.features, self.times, self.timed, self.late);
            }
        };

        std::vector<Values> values_;
        std::optional<History<float>> history_;
        std::map<Index, IdTable> ids_;
    };

private:
    using Place = ScratchFile::Place;

    Place store(const auto&... values) { return file_.add(packed(values...)); }
    Place store_values(const History<float>::Values& own) {
        return store(*own.features, own.times, own.timed, own.late);
    }

    ScratchFile file_;
    std::map<Step, std::pair<Place, Place>> steps_;
    std::vector<Place> vertices_;
    std::vector<Place> edges_;
    std::map<Index, Place> ids_;
};

}  // namespace hgnn::detail
