// A batch of rows as JSON, alike in a request and in a journal.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "hgnn/data/new_rows.hpp"
#include "hgnn/formats/json.hpp"
#include "hgnn/formats/text.hpp"

namespace hgnn::detail {

inline void require_keys(const Json& object, const char* what,
                         std::initializer_list<std::string_view> known) {
    require(object.is_object(), what, " must be a JSON object");
    for (const auto& item : object.items()) {
        if (std::ranges::find(known, item.key()) == known.end()) {
            fail(what, " has the unknown key ", excerpt(item.key()), "; it takes ", join(known));
        }
    }
}

inline std::string text_in(const Json& object, const char* key) {
    const auto found = object.find(key);
    require(found == object.end() || found->is_string(), '"', key, "\" must be text");
    return found != object.end() ? found->get<std::string>() : "";
}

inline Cell cell_from(const Json& value) {
    if (value.is_number_float()) {
        return value.get<double>();
    }
    if (value.is_number_integer() &&
        (!value.is_number_unsigned() ||
         value.get<std::uint64_t>() <= std::numeric_limits<std::int64_t>::max())) {
        return value.get<std::int64_t>();
    }

    return value.is_string() ? value.get<std::string>() : (value.is_null() ? "" : value.dump());
}

inline std::vector<NewRow> rows_in(const Json& object, const char* key) {
    std::vector<NewRow> rows;
    const auto found = object.find(key);
    if (found == object.end()) {
        return rows;
    }
    require(found->is_array() && std::ranges::all_of(*found, &Json::is_object), '"', key,
            "\" must be a list of objects");
    for (const Json& given : *found) {
        NewRow& row = rows.emplace_back();
        for (const auto& item : given.items()) {
            row.emplace(item.key(), cell_from(item.value()));
        }
    }
    return rows;
}

/// From one table's object, or one with a list of those under "tables".
inline std::vector<NewRows> batch_from(const Json& body) {
    const auto one = [](const Json& own) {
        require(own.contains("table") && (own.contains("rows") || own.contains("remove")),
                R"(rows need a "table", and "rows" or "remove")");
        return NewRows{text_in(own, "table"), rows_in(own, "rows"), rows_in(own, "remove")};
    };
    if (!body.contains("tables")) {
        require_keys(body, "the request", {"table", "rows", "remove", "key", "tables"});
        return {one(body)};
    }
    require_keys(body, "the request", {"tables", "key"});
    require(body["tables"].is_array(), R"("tables" must be a list)");
    std::vector<NewRows> batch;
    for (const Json& own : body["tables"]) {
        require_keys(own, R"(each of the "tables")", {"table", "rows", "remove"});
        batch.push_back(one(own));
    }
    return batch;
}

/// What stands under "tables".
inline Json batch_json(std::span<const NewRows> batch) {
    const auto list = [](const std::vector<NewRow>& rows) {
        Json all = Json::array();
        for (const NewRow& row : rows) {
            Json& object = all.emplace_back(Json::object());
            for (const auto& [column, cell] : row) {
                const double* number = std::get_if<double>(&cell);
                require(number == nullptr || !std::isinf(*number), "the cell of ", excerpt(column),
                        " is infinite");
                object[column] = std::visit([](const auto& value) { return Json(value); }, cell);
            }
        }
        return all;
    };
    Json tables = Json::array();
    for (const NewRows& rows : batch) {
        tables.push_back({{"table", rows.table}, {"rows", list(rows.rows)}});
        if (!rows.removed.empty()) {
            tables.back()["remove"] = list(rows.removed);
        }
    }
    return tables;
}

}  // namespace hgnn::detail
