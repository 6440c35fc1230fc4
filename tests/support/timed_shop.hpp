// A small shop with times, whose tables can be cut off or changed from some time on.
#pragma once

#include <string>

#include "hgnn/core/random.hpp"
#include "support/memory_data.hpp"

namespace testing {

/// What becomes of the orders and the reviews from a time on.
enum class Future : std::uint8_t { kept, deleted, changed };

/// Times are days from 0 to 99, and the rows are in no order. A customer with an even number buys
/// for more. Each is asked about every ten days, and is "big" if its number is even.
inline Visits timed_shop(std::uint64_t seed, Future future = Future::kept, int from = 100) {
    using hgnn::tools::concat;
    constexpr int customers = 12;
    hgnn::Random random(seed);
    std::string orders = "customer,product,day,total,way\n";
    std::string reviews = "review,customer,product,day,stars\n";
    std::string labels = "customer,day,size\n";
    std::string people = "customer,age\n";
    for (int n = 0; n < 240; ++n) {
        auto customer = random.below(customers);
        auto product = random.below(9);
        const auto day = random.below(100);
        auto amount = random.below(10) + (customer % 2 == 0 ? 30 : 5);
        std::string way = amount % 2 == 0 ? "card" : "cash";
        if (day >= from && future == Future::deleted) {
            continue;
        }
        if (day >= from && future == Future::changed) {
            customer = (customer + 5) % customers;
            product += 4;
            amount *= 1000;
            way = "gift";
        }
        if (n % 4 == 0) {
            reviews += concat(n, ',', customer, ',', product, ',', day, ',', amount % 7, '\n');
        } else {
            orders += concat(customer, ',', product, ',', day, ',', amount, ',', way, '\n');
        }
    }
    for (int n = 0; n < customers; ++n) {
        people += concat(n, ',', 20 + random.below(40), '\n');
        for (int day = 10; day < 100; day += 10) {
            const bool flipped = day >= from && future == Future::changed;
            labels += concat(n, ',', day, (n % 2 == 0) != flipped ? ",big\n" : ",small\n");
        }
    }
    Visits tables;
    tables.manifest = hgnn::detail::Json::parse(R"({
        "vertices": {"customer": {"file": "people", "id": "customer", "features": ["age"]},
                     "review": {"file": "reviews", "id": "review", "time": "day", "features": ["stars"]}},
        "edges": {"buys": {"file": "orders", "from": {"type": "customer", "column": "customer"},
                           "to": {"type": "product", "column": "product"}, "time": "day", "features": ["total", "way"]},
                  "by": {"file": "reviews", "from": {"type": "review", "column": "review"},
                         "to": {"type": "customer", "column": "customer"}},
                  "of": {"file": "reviews", "from": {"type": "review", "column": "review"},
                         "to": {"type": "product", "column": "product"}}},
        "labels": {"type": "customer", "file": "labels", "id": "customer", "time": "day", "column": "size", "horizon": 10},
        "split": {"validation": 60, "test": 80}})");
    return tables.write("people", people)
        .write("orders", orders)
        .write("reviews", reviews)
        .write("labels", labels);
}

}  // namespace testing
