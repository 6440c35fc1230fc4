// Records that list their members by name, so that they can be saved and set from text.
#pragma once

#include <concepts>
#include <string>
#include <type_traits>
#include <vector>

namespace hgnn {
namespace detail {

struct IgnoreField {
    void operator()(const char* /*name*/, const auto& /*member*/, bool /*saved*/ = true) const {}
};

}  // namespace detail

/// A record with a static visit_fields(self, visit), which calls visit(name, self.member) for each
/// member. One list serves writing and reading, so the two cannot drift apart. A member is a
/// number, a bool, a string, a NamedEnum, another such record, or a vector or optional of those.
/// With false as a third argument, the member is not written.
template <class T>
concept HasFields = requires(T& record) { T::visit_fields(record, detail::IgnoreField()); };

/// An enumeration beside which names_of(value) lists the names of its values, in their order.
template <class T>
concept NamedEnum = std::is_enum_v<T> && requires(T value) {
    { names_of(value) } -> std::same_as<std::vector<std::string>>;
};

}  // namespace hgnn
