// The history of a data set as its tables take rows. A change costs as much as its slices do,
// however large the rest is.
#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/live_tables.hpp"
#include "hgnn/graph/id_spelling.hpp"
#include "hgnn/tasks/forecasts/forecasting.hpp"
#include "hgnn/time/last_row.hpp"

namespace hgnn::detail {

/// Copies share their memory. Types go by the run's schema.
class LiveHistory {
public:
    LiveHistory(const ForecastRun<>& run, Dataset<float> loaded, const Freeze& freeze)
        : data(std::make_shared<const Dataset<float>>(std::move(loaded))),
          history(*data, run.model->shape().schema(), run.past_labels(data->timeline.value()),
                  freeze),
          population(data->timeline.value().asked),
          last_row(*data),
          ids_(history.schema().vertex_type_count()) {
        for (Index type = 0; const std::string& name : history.schema().vertex_types()) {
            const Schema& given = data->graph.schema();
            ids_[type++].loaded =
                given.has_vertex_type(name) ? &data->graph.ids(given.vertex_type(name)) : nullptr;
        }
    }

    [[nodiscard]] std::optional<Vertex> find(Index type, std::string_view id) const {
        const Ids& ids = ids_[type];
        if (const auto loaded = ids.loaded != nullptr ? ids.loaded->find(id) : std::nullopt) {
            return loaded;
        }
        const Vertex* added = ids.numbers.find(id);
        return added != nullptr ? std::optional(*added) : std::nullopt;
    }

    [[nodiscard]] std::string_view id(Index type, Vertex vertex) const {
        const Ids& ids = ids_[type];
        return vertex < ids.loaded->size() ? (*ids.loaded)[vertex]
                                           : *ids.added.all()[vertex - ids.loaded->size()];
    }

    /// Its values are to be set next.
    Vertex add_id(Index type, std::string_view id) {
        Ids& ids = ids_[type];
        const Index vertex = history.vertex_count(type);
        require<LimitError>(vertex < std::numeric_limits<Vertex>::max(),
                            "index overflow: more than 2^31 - 1 vertices");
        ids.added.push_back(std::make_shared<const std::string>(id));
        ids.numbers.set(*ids.added.all().back(), static_cast<Vertex>(vertex));
        return static_cast<Vertex>(vertex);
    }

    /// At least the edges of a vertex, on all steps.
    [[nodiscard]] Index degree(Index type, Vertex vertex) const {
        const Index* unlisted = ids_[type].unlisted_edges.find(vertex);
        Index count = unlisted != nullptr ? *unlisted : 0;
        for (const Step step : history.schema().steps()) {
            count +=
                history.schema().from(step) == type ? std::ssize(history.all(step, vertex)) : 0;
        }
        return count;
    }

    /// For a step that no answer takes, the history stays as it was loaded, and changes are only
    /// counted.
    void count_edges(Index type, Vertex vertex, Index more) {
        const Index* before = ids_[type].unlisted_edges.find(vertex);
        ids_[type].unlisted_edges.set(vertex, more + (before != nullptr ? *before : 0));
    }

    std::shared_ptr<const Dataset<float>> data;  ///< as it was loaded
    History<float> history;
    std::shared_ptr<const Population> population;  ///< null without a question
    LastRow last_row;

private:
    struct Ids {
        const IdTable* loaded = nullptr;
        SharedVector<std::shared_ptr<const std::string>> added;
        SharedMap<std::string_view, Vertex> numbers;  // of those
        SharedMap<Vertex, Index> unlisted_edges;
    };

    std::vector<Ids> ids_;
};

}  // namespace hgnn::detail
