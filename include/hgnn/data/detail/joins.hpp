// Checks that tables which should name the same vertices do.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/formats/text.hpp"
#include "hgnn/graph/id_table.hpp"

namespace hgnn::detail {

/// No other reading of the data mends it.

/// Two sets of ids that should overlap.
struct Join {
    struct Side {
        std::string name{};
        Index ids = 0;
        std::string example{};  ///< an id that the other side lacks

        void add(std::string_view id, bool on_both_sides) {
            ++ids;
            if (!on_both_sides && example.empty()) {
                example = id;
            }
        }
    };

    std::string type{};
    Side left{};
    Side right{};
    Index matched = 0;
    /// Neither side claims to list the vertices, so they may rightly have few in common.
    bool loose = false;

    /// The smaller side counts, so that a sample of a table still joins the whole of another.
    [[nodiscard]] bool broken() const {
        const Index fewer = std::min(left.ids, right.ids);
        return loose ? fewer >= 10 && matched * 100 < fewer : fewer >= 3 && matched * 20 < fewer;
    }

    void check() const {
        if (broken()) {
            fail<DataError>(
                left.name, ": ", matched > 0 ? concat("only ", matched) : "none", " of its ",
                left.ids, " ", type, " ids are among the ", right.ids, " of ", right.name,
                ". It has ", excerpt(left.example), ", and the other side has ",
                excerpt(right.example),
                R"(. Spell the ids alike, or if this is meant, set "allow_unmatched": true in the manifest)");
        }
    }

    /// Counts each vertex for the sides that name it.
    void count(const IdTable& ids, const auto& on_left, const auto& on_right) {
        for (Vertex vertex = 0; vertex < ids.size(); ++vertex) {
            const bool in_left = on_left(vertex);
            const bool in_right = on_right(vertex);
            if (in_left) {
                left.add(ids[vertex], in_right);
            }
            if (in_right) {
                right.add(ids[vertex], in_left);
            }
            matched += in_left && in_right ? 1 : 0;
        }
    }
};

}  // namespace hgnn::detail
