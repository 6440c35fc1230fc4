// A shop's tables as plain rows, which change at random as a service's would.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "hgnn/core/random.hpp"
#include "hgnn/data/load_options.hpp"
#include "hgnn/data/new_rows.hpp"
#include "hgnn/formats/time.hpp"

namespace testing {

/// The first column is the id, but for `lines` and `marks`.
class Ledger {
public:
    using Batch = std::vector<hgnn::NewRows>;

    /// With `clock`, times have hours.
    Ledger(std::uint64_t seed, bool clock) : random_(seed), clock_(clock) {
        for (int n = 0; n < 12; ++n) {
            add_product();
        }
        for (int n = 0; n < 30; ++n) {
            add_customer();
        }
        for (; today_ < 200; ++today_) {
            add_invoice(today_, false);
            add_invoice(today_, false);
            add_label(today_);
        }
    }

    /// Refers to this.
    hgnn::LoadOptions options(const std::string& manifest) {
        files_["m.json"] = manifest;
        return {.files = &files_};
    }

    /// Rows that a shop adds all the time. `late` ones are of any earlier day.
    Batch usual_change() {
        batch_.clear();
        const auto kind = random_.below(8);
        today_ += static_cast<int>(random_.below(2));
        if (kind < 4) {
            add_invoice(kind == 0 ? today_ - static_cast<int>(random_.below(60)) : today_, false);
        } else if (kind == 4) {
            add_customer();
        } else if (kind == 5) {
            add_line(rows("invoices").back()[0]);
        } else if (kind == 6) {
            add_label(today_);
        } else {
            correct("customers", "age", number(20, 70));
        }
        return batch_;
    }

    /// Those too, and rows that are corrected, removed, or come before the rows that they refer to.
    Batch any_change() {
        batch_.clear();
        for (auto more = random_.below(2); more >= 0; --more) {
            switch (random_.below(16)) {
                case 0:
                    correct("invoices", "total", number(1, 90));
                    break;
                case 1:
                    correct("invoices", "date", time(today_ - static_cast<int>(random_.below(50))));
                    break;
                case 2:
                    correct("invoices", "customer", any("customers"));
                    break;
                case 3:
                    correct("invoices", "paid", time(today_ + 1));
                    break;
                case 4:
                    correct("products", "price", number(1, 30));
                    break;
                case 5:
                    correct("customers", "town", "t" + number(0, 5));
                    break;
                case 6:
                    add_invoice(today_, true);
                    break;
                case 7:
                    add_line(concat("i", rows("invoices").size()));
                    break;
                case 8:
                    add_product();
                    break;
                case 9:
                    batch_.empty() ? remove("lines") : add_customer();
                    break;
                default: {
                    const Batch before = batch_;
                    usual_change();
                    batch_.insert(batch_.begin(), before.begin(), before.end());
                }
            }
        }
        return batch_;
    }

    [[nodiscard]] std::string day(int back) const { return time(today_ - back).substr(0, 10); }

private:
    using Row = std::vector<std::string>;

    static std::string concat(const char* start, auto rest) {
        return hgnn::tools::concat(start, rest);
    }

    hgnn::TextTable& table(const std::string& name) {
        return std::get<hgnn::TextTable>(files_.at(name));
    }
    std::vector<Row>& rows(const std::string& name) { return table(name).rows; }
    Row& any_row(const std::string& name) {
        return rows(name)[random_.below(std::ssize(rows(name)))];
    }
    std::string any(const std::string& name) { return any_row(name)[0]; }
    std::string number(int least, int end) {
        return concat("", least + random_.below(end - least));
    }

    [[nodiscard]] std::string time(int day) const {
        const int hour = clock_ ? 1 + day * 7 % 3 : 0;
        return hgnn::tools::format_time(86'400.0 * (19'358 + day) + 3600 * hour, true)
            .substr(0, 16);
    }

    hgnn::NewRow named(const std::string& name, const Row& row) {
        hgnn::NewRow own;
        for (std::size_t n = 0; n < row.size(); ++n) {
            own[table(name).header[n]] = row[n];
        }
        return own;
    }

    void add(const std::string& name, const Row& row) {
        rows(name).push_back(row);
        batch_.push_back({name, {named(name, row)}});
    }

    void correct(const std::string& name, const std::string& column, const std::string& cell) {
        Row& row = any_row(name);
        const Row& header = table(name).header;
        row[std::ranges::find(header, column) - header.begin()] = cell;
        batch_.push_back({name, {{{header[0], row[0]}, {column, cell}}}});
    }

    void remove(const std::string& name) {
        const Row row = any_row(name);
        rows(name).erase(std::ranges::find(rows(name), row));
        batch_.push_back({name, {}, {named(name, row)}});
    }

    void add_product() { add("products", {concat("p", rows("products").size()), number(1, 30)}); }

    void add_customer() {
        const std::size_t own = rows("customers").size();
        add("customers",
            {concat("c", own), number(20, 70), "t" + number(0, 4), own % 2 == 0 ? "even" : "odd"});
    }

    void add_line(const std::string& invoice) {
        add("lines", {invoice, any("products"), number(1, 6)});
    }

    /// A `stranger` is the customer that will be added next. The latest customer buys often.
    void add_invoice(int day, bool stranger) {
        const std::string id = concat("i", rows("invoices").size());
        const std::string customer =
            random_.below(6) == 0 ? rows("customers").back()[0] : any("customers");
        add("invoices",
            {id, stranger ? concat("c", rows("customers").size()) : customer, time(day),
             number(1, 90),
             random_.below(3) == 0 ? "" : time(day + static_cast<int>(random_.below(9)))});
        for (auto lines = random_.below(3); lines > 0; --lines) {
            add_line(id);
        }
    }

    void add_label(int day) { add("marks", {any("customers"), time(day), number(0, 2)}); }

    hgnn::Random random_;
    bool clock_;
    int today_ = 0;
    Batch batch_;
    hgnn::MemoryFiles files_{
        {"customers", hgnn::TextTable{{"id", "age", "town", "kind"}}},
        {"products", hgnn::TextTable{{"id", "price"}}},
        {"invoices", hgnn::TextTable{{"id", "customer", "date", "total", "paid"}}},
        {"lines", hgnn::TextTable{{"invoice", "product", "count"}}},
        {"marks", hgnn::TextTable{{"customer", "date", "good"}}}};
};

}  // namespace testing
