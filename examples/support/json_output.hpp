// What --json prints.
#pragma once

#include <iostream>
#include <nlohmann/json.hpp>
#include <optional>

namespace examples {

using Json = nlohmann::ordered_json;

inline Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

inline void print(const Json& object) {
    std::cout << object.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

}  // namespace examples
