// Generated tables with links to predict.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "hgnn/core/random.hpp"
#include "support/memory_data.hpp"

namespace testing {

/// 60 readers buy 7 of 60 books each, on the days 0 to 99. Reader rN and book bN have the genre
/// N mod 6, and readers keep to theirs, unless they buy `at_random`.
inline Visits bookshop(std::uint64_t seed = 0, bool at_random = false) {
    using hgnn::tools::concat;
    constexpr int count = 60;
    constexpr int genres = 6;
    hgnn::Random random(seed);
    std::string bought = "reader,book,day\n";
    std::string books = "book,genre,pages\n";
    for (int n = 0; n < count; ++n) {
        books += concat('b', n, ",g", n % genres, ',', 100 + 7 * n, '\n');
        for (int purchase = 0; purchase < 7; ++purchase) {
            const int book = at_random ? random.below(count)
                                       : random.below(count / genres) * genres + n % genres;
            bought += concat('r', n, ",b", book, ',', random.below(100), '\n');
        }
    }
    return {hgnn::detail::Json::parse(R"({
        "vertices": {"book": {"file": "books.csv", "id": "book", "features": ["pages"]}},
        "edges": {"bought": {"file": "bought.csv", "from": {"type": "reader", "column": "reader"},
                             "to": {"type": "book", "column": "book"}},
                  "genre": {"file": "books.csv", "from": {"type": "book", "column": "book"},
                            "to": {"type": "genre", "column": "genre"}}},
        "links": {"edge": "bought"}})"),
            {{"bought.csv", bought}, {"books.csv", books}}};
}

/// The triples of families with three generations. Every fifth grandparent is held out, for
/// validation and the test in turn. All ids start with `prefix`.
inline hgnn::MemoryFiles family_triples(int families, const std::string& prefix = "p") {
    using hgnn::tools::concat;
    std::array<std::string, 3> parts;
    for (int family = 0, grandchild = 0; family < families; ++family) {
        const auto line = [&](int from, const char* relation, int to) {
            return concat(prefix, 7 * family + from, '\t', relation, '\t', prefix, 7 * family + to,
                          '\n');
        };
        for (int child = 1; child < 7; ++child) {
            parts[0] += line(child, "has/parent", (child - 1) / 2);
            if (child > 2) {
                ++grandchild;
                parts[grandchild % 5 != 0 ? 0 : 1 + grandchild / 5 % 2] +=
                    line(child, "grandparent", 0);
            }
        }
    }
    return {{"kg/train.txt", parts[0]}, {"kg/valid.txt", parts[1]}, {"kg/test.txt", parts[2]}};
}

}  // namespace testing
