// What the names of tables and columns suggest.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/formats/text.hpp"

namespace hgnn::detail {

using Words = std::vector<std::string>;

inline std::string singular(std::string word) {
    if (word.ends_with("ies") && word.size() > 4) {
        word.replace(word.size() - 3, 3, "y");
    } else if (word.ends_with("sses") || word.ends_with("xes") || word.ends_with("ches") ||
               word.ends_with("shes") || word.ends_with("tuses")) {
        word.resize(word.size() - 2);
    } else if (word.ends_with("ie")) {  // so that movie meets movies
        word.replace(word.size() - 2, 2, "y");
    } else if (word.size() > 2 && word.ends_with('s') && !word.ends_with("ss") &&
               !word.ends_with("us")) {
        word.pop_back();
    }
    return word == "people" ? "person" : word;
}

/// In lower case and in the singular: home_teams, HomeTeam and "Home team" all give home, team.
inline Words words_of(std::string_view name) {
    Words words(1);
    for (std::size_t at = 0; at < name.size(); ++at) {
        const char c = lower_case(name[at]);
        const bool gap = std::string_view(" _-.:#()").find(c) != std::string_view::npos;
        const bool hump = at > 0 && c != name[at] && name[at - 1] >= 'a' && name[at - 1] <= 'z';
        if (gap || hump) {
            words.emplace_back();
        }
        words.back().append(gap ? 0 : 1, c);
    }
    std::erase(words, "");
    std::ranges::transform(words, words.begin(), singular);
    return words;
}

inline bool has_word(std::string_view name, std::initializer_list<std::string_view> wanted) {
    return std::ranges::any_of(words_of(name), [&](auto& word) { return is_any_of(word, wanted); });
}

inline bool names_birth(std::string_view column) {
    return has_word(column, {"birth", "birthday", "birthdate", "dateofbirth", "dob", "born"});
}

inline bool is_id_word(std::string_view word) {
    return is_any_of(word,
                     {"id", "key", "pk", "fk", "uuid", "guid", "ref", "code", "no", "nr", "sku"});
}

/// Such as customer_id.
inline bool is_id_name(std::string_view name) {
    const Words words = words_of(name);
    return !words.empty() && (is_id_word(words.back()) || std::ranges::count(words, "id") > 0);
}

/// What a name is about, in one word: "hometeam" for home_team_id. It is empty for id.
inline std::string subject_of(std::string_view name) {
    Words words = words_of(name);
    std::erase_if(words, is_id_word);
    return join(words, "");
}

/// Whether a column is named after a subject, also where the name has no gap, as in customerid.
inline bool named_after(std::string_view column, const std::string& subject) {
    const std::string own = subject_of(column);
    return !subject.empty() && (own == subject || own == subject + "id");
}

/// Whether it names a role of the subject, as home_team_id and team_1 do.
inline bool names_role_of(std::string_view column, const std::string& subject) {
    Words words = words_of(column);
    std::erase_if(words, is_id_word);
    std::string tail;
    for (auto word = words.rbegin(); word != words.rend() && !subject.empty(); ++word) {
        tail.insert(0, *word);
        if (tail.substr(0, tail.find_last_not_of("0123456789") + 1) == subject) {
            return true;
        }
    }
    return false;
}

inline bool names_superior(std::string_view column) {
    return is_any_of(subject_of(column), {"parent", "manager", "reportto", "supervisor", "boss",
                                          "referredby", "replyto", "inreplyto"});
}

/// A part that someone plays, and which says nothing of the table that lists them.
inline bool names_person(std::string_view column) {
    return is_any_of(subject_of(column),
                     {"follower", "followee", "followed", "following", "friend", "sender",
                      "receiver", "recipient", "owner", "creator", "buyer", "seller"});
}

/// Such as source, or node_1.
inline bool names_edge_end(std::string_view column) {
    const std::string subject = subject_of(column);
    const bool numbered = subject.ends_with('1') || subject.ends_with('2');
    if (numbered && (is_id_name(column) ||
                     is_any_of(subject.substr(0, subject.size() - 1), {"id", "node", "vertex"}))) {
        return true;
    }
    return is_any_of(subject, {"source", "target", "src", "dst", "from", "to", "head", "tail",
                               "start", "end", "startid", "endid", "fromnode", "tonode"});
}

}  // namespace hgnn::detail
