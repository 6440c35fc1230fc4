// Records to JSON and back, by their visit_fields.
#pragma once

#include <nlohmann/json.hpp>

#include "hgnn/core/fields.hpp"
#include "hgnn/core/types.hpp"

namespace hgnn {

namespace detail {

nlohmann::ordered_json write_field(const Field& field);
void read_field(const nlohmann::ordered_json& json, const Field& field);

}  // namespace detail

/// A record that HasFields, or anything that such a record may hold, as JSON.
template <class T>
nlohmann::ordered_json encode_fields(const T& value) {
    return detail::write_field(detail::field_of(value));
}

/// The reverse of encode_fields. A member that the JSON lacks stays as it is in `value`, so a
/// record can gain members without closing older files.
template <class T>
T decode_fields(const nlohmann::ordered_json& json, T value = T()) {
    detail::read_field(json, detail::field_of(value));
    return value;
}

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/formats/json_fields-inl.hpp"
#endif
