// Records to JSON and back, by their visit_fields.
#pragma once

#include <algorithm>
#include <concepts>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "hgnn/core/error.hpp"
#include "hgnn/core/fields.hpp"

namespace hgnn {
namespace detail {

template <class T>
concept List = std::same_as<T, std::vector<typename T::value_type>>;

template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;

}  // namespace detail

/// A record that HasFields, or anything that such a record may hold, as JSON.
template <class T>
nlohmann::ordered_json encode_fields(const T& value) {
    using Json = nlohmann::ordered_json;
    if constexpr (NamedEnum<T>) {
        return names_of(value).at(static_cast<std::size_t>(value));
    } else if constexpr (detail::Optional<T>) {
        return value ? encode_fields(*value) : Json();
    } else if constexpr (detail::List<T>) {
        Json list = Json::array();
        for (const typename T::value_type& element : value) {
            list.push_back(encode_fields(element));
        }
        return list;
    } else if constexpr (HasFields<T>) {
        Json object = Json::object();
        T::visit_fields(value, [&](const char* name, const auto& member, bool saved = true) {
            if (saved) {
                object[name] = encode_fields(member);
            }
        });
        return object;
    } else {
        return value;
    }
}

/// The reverse of encode_fields. A member that the JSON lacks keeps its default, so a record can
/// gain members without closing older files.
template <class T>
T decode_fields(const nlohmann::ordered_json& json) {
    if constexpr (NamedEnum<T>) {
        const auto names = names_of(T{});
        const auto name = json.get<std::string>();
        const auto number = std::ranges::find(names, name) - names.begin();
        detail::require(number < std::ssize(names), "'", name, "' is not one of ",
                        detail::join(names));
        return static_cast<T>(number);
    } else if constexpr (detail::Optional<T>) {
        return json.is_null() ? T() : T(decode_fields<typename T::value_type>(json));
    } else if constexpr (detail::List<T>) {
        T list;
        for (const auto& element : json) {
            list.push_back(decode_fields<typename T::value_type>(element));
        }
        return list;
    } else if constexpr (HasFields<T>) {
        T record{};
        T::visit_fields(record,
                        [&]<class Member>(const char* name, Member& member, bool /*saved*/ = true) {
                            if (json.contains(name)) {
                                member = decode_fields<Member>(json.at(name));
                            }
                        });
        return record;
    } else {
        return json.get<T>();
    }
}

}  // namespace hgnn
