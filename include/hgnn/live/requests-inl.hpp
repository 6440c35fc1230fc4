// The definitions of requests.hpp.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "hgnn/core/types.hpp"
#include "hgnn/live/answer_json.hpp"
#include "hgnn/live/detail/rows_json.hpp"
#include "hgnn/live/requests.hpp"
#include "hgnn/tables/column_cells.hpp"

namespace hgnn {
namespace detail {

/// A request for answers.
class Query {
public:
    Query(const LiveService& live, const Json& body) : body_(body) {
        const auto at = body.find("at");
        service_ = at == body.end() || at->is_null() ? live.now() : live.at(word(*at, "at"));
    }

    [[nodiscard]] Json predict() const {
        if (service_->run().top > 0) {
            return recommend();
        }
        require_keys(body_, "the request", {"ids", "at"});
        const auto ids = words("ids");
        return answer_json(service_->run(),
                           ids ? service_->predict(*ids) : service_->predict_all());
    }

    [[nodiscard]] Json recommend() const {
        require_keys(body_, "the request", {"ids", "at", "top", "edge", "targets", "new_only"});
        const RecommendOptions own = options(service_->run().top > 0 ? service_->run().top : 10);
        const auto ids = words("ids");
        return answer_json(service_->recommend(ids ? *ids : service_->sources(own.edge), own));
    }

    [[nodiscard]] Json explain() const {
        require_keys(body_, "the request", {"ids", "at", "top", "edge", "targets"});
        const RecommendOptions own = options(5);
        const auto ids = words("ids");
        if (!ids) {
            require(service_->run().task != "links",
                    R"(give the "ids" whose links are to be explained)");
            return answer_json(service_->run(), service_->explain_all(own.top), own.top);
        }
        std::vector<Explanation> all;
        for (const std::string& id : *ids) {
            all.push_back(service_->explain(id, own));
        }
        return all.size() == 1 ? answer_json(service_->run(), all[0], own.top)
                               : answer_json(service_->run(), all, own.top);
    }

private:
    static std::string word(const Json& value, const char* key) {
        require(value.is_string() || value.is_number(), '"', key, "\" takes text or numbers");
        return value.is_string() ? value.get<std::string>() : value.dump();
    }

    [[nodiscard]] std::optional<std::vector<std::string>> words(const char* key) const {
        const auto found = body_.find(key);
        if (found == body_.end()) {
            return std::nullopt;
        }
        require(found->is_array(), '"', key, "\" must be a list");
        std::vector<std::string> all;
        for (const Json& value : *found) {
            all.push_back(word(value, key));
        }
        return all;
    }

    [[nodiscard]] RecommendOptions options(Index usual_top) const {
        const Json top = body_.value("top", Json(usual_top));
        const Json new_only = body_.value("new_only", Json(false));
        require(top.is_number_integer() && top >= 1 && top <= 1'000'000'000,
                R"("top" must be a whole number from 1 to 1000000000)");
        require(new_only.is_boolean(), R"("new_only" must be true or false)");
        return {text_in(body_, "edge"), top.get<Index>(),
                words("targets").value_or(std::vector<std::string>()), new_only.get<bool>()};
    }

    const Json& body_;
    std::shared_ptr<const Service> service_;
};

inline Json take_rows(LiveService& live, const Json& body, const std::string& key) {
    const std::vector<NewRows> batch = batch_from(body);
    const std::string own = text_in(body, "key");
    require(own.empty() || key.empty() || own == key, "the request has two keys");
    const bool fresh = live.append(batch, own.empty() ? key : own);
    std::size_t count = 0;
    for (const NewRows& rows : batch) {
        count += rows.rows.size() + rows.removed.size();
    }
    return {{"rows", count}, {"repeated", !fresh}};
}

}  // namespace detail

HGNN_INLINE std::string answer_request(LiveService& live, std::string_view what,
                                       std::string_view body, const std::string& key) {
    using namespace detail;
    const Json request = parse_json(body, "the request");
    require(request.is_object(), "the request must be a JSON object");
    Json answer;
    if (what == "predict") {
        answer = Query(live, request).predict();
    } else if (what == "recommend") {
        answer = Query(live, request).recommend();
    } else if (what == "explain") {
        answer = Query(live, request).explain();
    } else {
        require(what == "rows", "there is no request ", excerpt(what),
                "; there are predict, recommend, explain and rows");
        answer = take_rows(live, request, key);
    }
    return answer.dump(-1, ' ', false, Json::error_handler_t::replace);
}

HGNN_INLINE NewRows rows_of(const std::string& name, const ColumnTable& table) {
    NewRows all{name, std::vector<NewRow>(table.rows)};
    std::string buffer;
    for (std::size_t place = 0; const std::string& column : table.header) {
        const detail::ColumnCells cells(table.column(place++), std::ssize(all.rows), name, column,
                                        0);
        const auto& values = cells.column().values;
        const bool real = std::holds_alternative<std::span<const double>>(values) ||
                          std::holds_alternative<std::span<const float>>(values);
        for (Index row = 0; NewRow & own : all.rows) {
            const std::string_view text = cells.cell(row++, buffer);
            const auto number = real ? detail::parse<double>(text) : std::nullopt;
            detail::require(
                own.emplace(column, number ? Cell(*number) : Cell(std::string(text))).second, name,
                " has the column '", column, "' twice");
        }
    }
    return all;
}

}  // namespace hgnn
