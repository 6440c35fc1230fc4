// What --json prints.
#pragma once

#include <unistd.h>

#include <iostream>
#include <nlohmann/json.hpp>
#include <optional>

namespace examples {

using Json = nlohmann::ordered_json;

inline Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

inline void print(const Json& object) {
    const bool terminal = isatty(STDOUT_FILENO) != 0;  // which obeys some characters beyond ASCII
    std::cout << object.dump(2, ' ', terminal, Json::error_handler_t::replace) << '\n';
}

}  // namespace examples
