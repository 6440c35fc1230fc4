// Sets options from settings that go by name, and notices those that nothing took.
#pragma once

#include <concepts>
#include <set>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "hgnn/core/row_limit.hpp"
#include "hgnn/formats/json.hpp"
#include "hgnn/formats/json_fields.hpp"

namespace hgnn::detail {

class NamedSettings {
public:
    explicit NamedSettings(Json given) : given_(std::move(given)) {
        require(given_.is_object(), "the settings must be a JSON object");
    }

    /// Sets `member` if the setting was given, and says whether it was.
    template <class Member>
    bool take(const char* name, Member& member) {
        return take(field_of(member, name));
    }

    /// A limit is given as its number of entries, which are a sample without `most_paths`.
    bool take(const char* name, RowLimit& limit) {
        const bool given = take(name, limit.entries);
        if (bool most_paths = false; take("most_paths", most_paths) || given) {
            limit.choice = most_paths ? RowChoice::most_paths : RowChoice::sample;
        }
        take("seed", limit.seed);
        return given;
    }

    void take_all(const std::vector<Field>& members) {
        for (const Field& member : members) {
            if (*member.type == typeid(RowLimit)) {
                take(member.name, *static_cast<RowLimit*>(member.value));
            } else {
                take(member);
            }
        }
    }

    /// The settings that nothing has taken.
    [[nodiscard]] std::vector<std::string> left() const {
        std::vector<std::string> names;
        for (const auto& item : given_.items()) {
            if (!known_.contains(item.key())) {
                names.push_back(item.key());
            }
        }
        return names;
    }

    /// For a message: the setting that differs from this name by a last s, if there is one.
    [[nodiscard]] std::string hint_for(const std::string& name) const {
        const std::string other =
            name.ends_with('s') ? name.substr(0, name.size() - 1) : name + 's';
        return known_.contains(other) ? concat("; there is `", other, "`") : "";
    }

private:
    bool take(const Field& member) {
        known_.insert(member.name);
        if (!given_.contains(member.name)) {
            return false;
        }
        try {
            read_field(given_.at(member.name), member);
        } catch (const Json::exception& error) {
            fail("`", member.name, "`: ", cause_of(error));
        } catch (const ArgumentError& error) {
            fail("`", member.name, "` ", error.what());
        }
        return true;
    }

    Json given_;
    std::set<std::string> known_;  // all that were looked for
};

}  // namespace hgnn::detail
