// Walks a JSON document that a person wrote, with errors that say where.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/formats/json.hpp"

namespace hgnn::detail {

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
