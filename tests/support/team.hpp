// A team whose members are threads.
#pragma once

#include <algorithm>
#include <barrier>
#include <functional>
#include <span>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "hgnn/core/packing.hpp"
#include "hgnn/core/parallel.hpp"

namespace testing {

class Partner : public hgnn::Team {
public:
    struct Table {
        explicit Table(int members = 2) : barrier(members), messages(members) {}

        std::barrier<> barrier;
        std::vector<std::vector<std::string>> messages;  // by sender and receiver
    };

    Partner(Table& table, int number) : table_(table), number_(number) {}

    [[nodiscard]] int rank() const override { return number_; }
    [[nodiscard]] int size() const override { return static_cast<int>(table_.messages.size()); }
    void sum(std::span<float> values) const override { add_up(values); }
    void sum(std::span<double> values) const override { add_up(values); }

    [[nodiscard]] std::vector<std::string> exchange(
        std::vector<std::string> messages) const override {
        table_.messages[number_] = messages;
        table_.barrier.arrive_and_wait();
        std::ranges::transform(table_.messages, messages.begin(),
                               [&](const auto& sent) { return sent[number_]; });
        table_.barrier.arrive_and_wait();
        return messages;
    }

private:
    template <hgnn::Real Scalar>
    void add_up(std::span<Scalar> values) const {
        const auto all =
            hgnn::detail::from_all(*this, std::vector<Scalar>(values.begin(), values.end()));
        std::ranges::fill(values, Scalar{0});
        for (const std::vector<Scalar>& part : all) {
            std::ranges::transform(values, part, values.begin(), std::plus());
        }
    }

    Table& table_;
    int number_;
};

/// Calls work(member) for each of so many at once. It must not throw, nor use Catch2's checks.
inline void in_team(int members, const std::function<void(const hgnn::Team&)>& work) {
    Partner::Table table(members);
    std::vector<std::thread> threads;
    threads.reserve(members);
    for (int number = 0; number < members; ++number) {
        threads.emplace_back([&, number] {
            const hgnn::ScopedThreads one(1);
            work(Partner(table, number));
        });
    }
    std::ranges::for_each(threads, &std::thread::join);
}

}  // namespace testing
