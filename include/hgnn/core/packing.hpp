// Values as bytes, for another process of the same job or for a scratch file. It is no format to
// keep anything in.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstring>
#include <iterator>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "hgnn/core/team.hpp"

namespace hgnn::detail {

/// It is packed as it lies in memory, so it must hold no pointer.
template <class T>
concept PlainValue = std::is_trivially_copyable_v<T> && !std::ranges::borrowed_range<T>;

/// members(self) ties what is to be packed of it.
template <class T>
concept ListsMembers = requires(T& value) { T::members(value); };

inline void put_bytes(std::string& out, const void* data, std::size_t size) {
    out.append(static_cast<const char*>(data), size);
}

inline void take_bytes(std::string_view& in, void* data, std::size_t size) {
    require<Error>(size <= in.size(), "a message between processes is cut short");
    in.copy(static_cast<char*>(data), size);
    in.remove_prefix(size);
}

/// Appends plain values, matrices, pairs, ranges and whatever lists its members.
template <class... Values>
void pack(std::string& out, const Values&... values) {
    const auto one = [&]<class T>(const T& value) {
        if constexpr (ListsMembers<T>) {
            std::apply([&](const auto&... members) { pack(out, members...); }, T::members(value));
        } else if constexpr (PlainValue<T>) {
            put_bytes(out, &value, sizeof value);
        } else if constexpr (requires { value.cols(); }) {
            pack(out, value.rows(), value.cols());
            put_bytes(out, value.data(), value.size() * sizeof *value.data());
        } else if constexpr (requires { value.second; }) {
            pack(out, value.first, value.second);
        } else if constexpr (PlainValue<typename T::value_type>) {
            pack(out, value.size());
            put_bytes(out, value.data(), value.size() * sizeof *value.data());
        } else {
            pack(out, value.size());
            for (const auto& item : value) {
                pack(out, item);
            }
        }
    };
    (one(values), ...);
}

/// Takes them from the front of `in`.
template <class... Values>
void unpack(std::string_view& in, Values&... values) {
    const auto one = [&]<class T>(T& value) {
        if constexpr (ListsMembers<T>) {
            std::apply([&](auto&... members) { unpack(in, members...); }, T::members(value));
        } else if constexpr (PlainValue<T>) {
            take_bytes(in, &value, sizeof value);
        } else if constexpr (requires { value.cols(); }) {
            Index rows = 0;
            Index cols = 0;
            unpack(in, rows, cols);
            value.resize(rows, cols);
            take_bytes(in, value.data(), value.size() * sizeof *value.data());
        } else if constexpr (requires { value.second; }) {
            unpack(in, value.first, value.second);
        } else {
            std::size_t size = 0;
            unpack(in, size);
            value.resize(size);
            if constexpr (PlainValue<typename T::value_type>) {
                take_bytes(in, value.data(), size * sizeof *value.data());
            } else {
                for (auto& item : value) {
                    unpack(in, item);
                }
            }
        }
    };
    (one(values), ...);
}

template <class... Values>
std::string packed(const Values&... values) {
    std::string bytes;
    pack(bytes, values...);
    return bytes;
}

template <std::default_initializable Value>
Value unpacked(std::string_view bytes) {
    Value value{};
    unpack(bytes, value);
    return value;
}

/// Every member's value, by rank.
template <std::default_initializable Value>
std::vector<Value> from_all(const Team& team, const Value& own) {
    std::vector<Value> all;
    for (std::string& bytes : team.exchange(std::vector(team.size(), packed(own)))) {
        all.push_back(unpacked<Value>(std::exchange(bytes, {})));
    }
    return all;
}

/// Every member's items, one list after another.
template <class Item>
std::vector<Item> joined(const Team& team, const std::vector<Item>& own) {
    std::vector<Item> all;
    for (std::vector<Item>& some : from_all(team, own)) {
        all.insert(all.end(), std::move_iterator(some.begin()), std::move_iterator(some.end()));
    }
    return all;
}

/// The value that one member has. It sends to one other at a time, which bounds the memory.
template <std::default_initializable Value>
Value from_member(const Team& team, int member, Value own) {
    for (int other = 0; other < team.size(); ++other) {
        std::vector<std::string> messages(team.size());
        if (other != member && team.rank() == member) {
            messages[other] = packed(own);
        }
        messages = team.exchange(std::move(messages));
        if (other != member && team.rank() == other) {
            own = unpacked<Value>(messages[member]);
        }
    }
    return own;
}

/// Exact up to 2^53.
inline Index total_of(const Team& team, Index own) {
    auto sum = static_cast<double>(own);
    team.sum(std::span(&sum, 1));
    return static_cast<Index>(sum);
}

}  // namespace hgnn::detail
