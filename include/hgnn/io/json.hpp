// Reads JSON documents, with errors that say where.
#pragma once

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/core/digest.hpp"
#include "hgnn/io/file.hpp"

namespace hgnn::detail {

using Json = nlohmann::ordered_json;

inline constexpr std::uintmax_t largest_json = std::uintmax_t{64} << 20U;

/// The message without the library's "[json.exception...]" in front.
inline std::string cause_of(const Json::exception& error) {
    const std::string message = error.what();
    return message.substr(message.find(' ') + 1);
}

/// Comments are allowed. A key that occurs twice is refused, since one of them would be lost.
inline Json parse_json(std::string_view text, std::string_view name) {
    constexpr int deepest = 32;
    constexpr std::size_t most_keys = 50'000;  // an ordered object is searched key by key
    std::vector<std::set<std::string>> keys;
    const auto check = [&](int depth, Json::parse_event_t event, const Json& value) {
        require<LimitError>(depth <= deepest, name, ": nested more than ", deepest, " deep");
        if (event == Json::parse_event_t::object_start) {
            keys.emplace_back();
        } else if (event == Json::parse_event_t::object_end) {
            keys.pop_back();
        } else if (event == Json::parse_event_t::key) {
            require<DataError>(keys.back().insert(value.get<std::string>()).second, name,
                               ": the key ", value, " occurs twice in one object");
            require<LimitError>(keys.back().size() <= most_keys, name, ": an object has more than ",
                                most_keys, " keys");
        }
        return true;
    };
    try {
        return Json::parse(text, check, true, true);
    } catch (const Json::exception& error) {
        fail<DataError>(name, ": not valid JSON: ", cause_of(error));
    }
}

inline Json read_json(const std::filesystem::path& path) {
    return parse_json(utf8_text(read_file(path, largest_json), path.string()), path.string());
}

/// Covers the values alone, so that indenting a file anew or sorting its keys does not change it.
inline void add_json(Digest& digest, const nlohmann::json& value) {
    if (value.is_structured()) {
        digest.add(value.size());
        for (const auto& item : value.items()) {
            add_json(digest.add(item.key()), item.value());
        }
    } else if (value.is_number()) {
        digest.add(value.get<double>() + 0.0);
    } else {
        digest.add(value.is_string() ? value.get<std::string>() : value.dump());
    }
}

inline std::string checksum_of(const Json& document) {
    Digest digest;
    add_json(digest, document);
    return digest.hex();
}

/// A value in a document that a person wrote, and the way to it.
class JsonPlace {
public:
    JsonPlace(const Json& value, std::string file, std::string way = "")
        : value_(&value), file_(std::move(file)), way_(std::move(way)) {}

    template <class... Parts>
    [[noreturn]] void fail(const Parts&... cause) const {
        detail::fail<DataError>(file_, ": ", way_, way_.empty() ? "" : ": ", cause...);
    }

    [[nodiscard]] const Json& value() const { return *value_; }
    [[nodiscard]] bool has(const char* key) const { return value_->contains(key); }

    [[nodiscard]] std::vector<std::string> keys() const {
        if (!value_->is_object()) {
            fail("expected an object, {...}");
        }
        std::vector<std::string> all;
        for (const auto& item : value_->items()) {
            all.push_back(item.key());
        }
        return all;
    }

    /// A misspelt key would otherwise be a setting that silently does nothing.
    void allow_only(const std::vector<std::string>& allowed) const {
        for (const std::string& key : keys()) {
            if (std::ranges::find(allowed, key) == allowed.end()) {
                fail("unknown key \"", key, "\"; the keys here are ", join(allowed));
            }
        }
    }

    [[nodiscard]] JsonPlace operator[](const std::string& key) const {
        if (!value_->contains(key)) {
            fail("the key \"", key, "\" is missing");
        }
        return {value_->at(key), file_, way_.empty() ? key : way_ + "." + key};
    }

    /// The elements of a list; anything else is a list of one.
    [[nodiscard]] std::vector<JsonPlace> elements() const {
        if (!value_->is_array()) {
            return {*this};
        }
        std::vector<JsonPlace> all;
        for (const Json& element : *value_) {
            all.emplace_back(element, file_, concat(way_, "[", all.size(), "]"));
        }
        return all;
    }

    /// Text that is not empty. A whole number counts, as for a numbered column.
    [[nodiscard]] std::string text() const {
        if (value_->is_number_integer()) {
            return value_->dump();
        }
        if (!value_->is_string() || value_->get_ref<const std::string&>().empty()) {
            fail("expected text in quotes");
        }
        return value_->get<std::string>();
    }
    [[nodiscard]] std::string text(const char* key, const std::string& otherwise) const {
        return has(key) ? (*this)[key].text() : otherwise;
    }

    [[nodiscard]] std::vector<std::string> texts() const {
        std::vector<std::string> all;
        for (const JsonPlace& element : elements()) {
            all.push_back(element.text());
        }
        if (all.empty()) {
            fail("the list is empty");
        }
        return all;
    }

    [[nodiscard]] bool flag(const char* key, bool otherwise) const {
        if (has(key) && !value_->at(key).is_boolean()) {
            (*this)[key].fail("expected true or false");
        }
        return has(key) ? value_->at(key).get<bool>() : otherwise;
    }

private:
    const Json* value_;
    std::string file_;
    std::string way_;
};

}  // namespace hgnn::detail
