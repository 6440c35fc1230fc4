// Records that list their members by name, so that they can be saved and set from text.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <variant>
#include <vector>

#include "hgnn/core/error.hpp"

namespace hgnn {

namespace detail {

class FieldCodec;

/// Refers to a value of any type that a record may hold. Whatever reads or writes records goes by
/// these, and so is compiled once.
struct Field {
    const char* name;
    bool saved;
    void* value;
    const std::type_info* type;
    void (*transfer)(FieldCodec&, void* value);
};

/// Takes values out of records, or if it `reads`, puts them in.
class FieldCodec {
public:
    using Plain = std::variant<bool, std::int64_t, std::uint64_t, double, std::string>;

    virtual ~FieldCodec() = default;

    [[nodiscard]] virtual bool reads() const = 0;
    /// `most` bounds a whole number.
    virtual void plain(Plain& value, std::uint64_t most) = 0;
    /// Returns whether an optional is to have a value.
    virtual bool optional(bool has_value) = 0;
    /// Returns the size that a list is to have. Each element follows.
    virtual std::size_t list(std::size_t size) = 0;
    virtual void element(std::size_t place, const Field& value) = 0;
    virtual void record(const std::vector<Field>& members) = 0;
};

template <class T>
void transfer(FieldCodec& codec, void* place);

/// Only a codec that reads changes the value.
template <class T>
Field field_of(const T& value, const char* name = "", bool saved = true) {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast)
    return {name, saved, const_cast<T*>(&value), &typeid(T), transfer<T>};
}

/// What visit_fields is called with.
struct FieldList {
    std::vector<Field>* all;

    void operator()(const char* name, const auto& member, bool saved = true) const {
        all->push_back(field_of(member, name, saved));
    }
};

}  // namespace detail

/// A record with a static visit_fields(self, visit), which calls visit(name, self.member) for each
/// member. One list serves writing and reading, so the two cannot drift apart. A member is a
/// number, a bool, a string, a NamedEnum, another such record, or a vector or optional of those.
/// With false as a third argument, the member is not written.
template <class T>
concept HasFields = requires(T& record) { T::visit_fields(record, detail::FieldList()); };

/// An enumeration beside which names_of(value) lists the names of its values, in their order.
template <class T>
concept NamedEnum = std::is_enum_v<T> && requires(T value) {
    { names_of(value) } -> std::same_as<std::vector<std::string>>;
};

namespace detail {

template <HasFields Record>
std::vector<Field> members_of(Record& record) {
    std::vector<Field> all;
    Record::visit_fields(record, FieldList{&all});
    return all;
}

/// The member with this name and type, or null.
template <class T>
T* find_member(const std::vector<Field>& members, std::string_view name) {
    for (const Field& member : members) {
        if (member.name == name && *member.type == typeid(T)) {
            return static_cast<T*>(member.value);
        }
    }
    return nullptr;
}

/// Does nothing if there is no such member.
template <class T>
void set_member(const std::vector<Field>& members, std::string_view name, T value) {
    if (T* member = find_member<T>(members, name)) {
        *member = value;
    }
}

template <class Wide, class T>
void transfer_as(FieldCodec& codec, T& value, std::uint64_t most = 0) {
    FieldCodec::Plain plain = static_cast<Wide>(value);
    codec.plain(plain, most);
    if (codec.reads()) {
        value = static_cast<T>(std::get<Wide>(plain));
    }
}

template <class T>
void transfer(FieldCodec& codec, void* place) {
    T& value = *static_cast<T*>(place);
    if constexpr (HasFields<T>) {
        codec.record(members_of(value));
    } else if constexpr (NamedEnum<T>) {
        const std::vector<std::string> names = names_of(value);
        std::string name = names.at(static_cast<std::size_t>(value));
        transfer_as<std::string>(codec, name);
        if (codec.reads()) {
            const auto number = std::ranges::find(names, name) - names.begin();
            require(number < std::ssize(names), "must be one of ", join(names), ", got '", name,
                    "'");
            value = static_cast<T>(number);
        }
    } else if constexpr (std::same_as<T, bool> || std::same_as<T, std::string>) {
        transfer_as<T>(codec, value);
    } else if constexpr (std::floating_point<T>) {
        transfer_as<double>(codec, value);
    } else if constexpr (std::integral<T>) {
        transfer_as<std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>(
            codec, value, std::numeric_limits<T>::max());
    } else if constexpr (std::same_as<T, std::optional<typename T::value_type>>) {
        const bool present = codec.optional(value.has_value());
        if (codec.reads()) {
            value = present ? T(std::in_place) : T();
        }
        if (value) {
            transfer<typename T::value_type>(codec, &*value);
        }
    } else {
        if (const std::size_t size = codec.list(value.size()); codec.reads()) {
            value = T(size);
        }
        for (std::size_t n = 0; n < value.size(); ++n) {
            typename T::value_type element = value[n];  // a vector of bools has no references
            codec.element(n, field_of(element));
            if (codec.reads()) {
                value[n] = std::move(element);
            }
        }
    }
}

}  // namespace detail

}  // namespace hgnn
