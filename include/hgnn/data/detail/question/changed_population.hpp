// Whom a question asks about, after its tables have taken rows.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "hgnn/core/shared_containers.hpp"
#include "hgnn/data/detail/question/answers.hpp"

namespace hgnn::detail {

/// Refers to the answers of the load, and holds what the condition reads of each changed entity.
class ChangedPopulation final : public Population {
public:
    /// A slice's answers, and for each of its entities the number in the whole.
    struct Slice {
        const Answers& answers;
        std::span<const Vertex> numbers;
    };

    explicit ChangedPopulation(const Answers& loaded) : loaded_(&loaded) {}

    [[nodiscard]] bool asks(const Example& example) const override {
        const auto* found = changed_.find(example.vertex);
        if (found == nullptr) {
            return example.vertex < std::ssize(loaded_->known_) && loaded_->asks(example);
        }
        const Entity& own = **found;
        const auto operand = [&](const Condition& part) {
            if (part.window < 0) {
                return own.cells[part.column];
            }
            const WindowRows& window = loaded_->windows_[part.window];
            return window.value(window.within(own.rows[part.window], example.time));
        };
        const auto& condition = loaded_->question_.condition;
        return loaded_->exists(own.known, example.time) &&
               (!condition || holds(*condition, operand).value_or(false));
    }

    /// Takes what differs between the two. False if only the whole tables can tell.
    [[nodiscard]] bool take(const Slice& before, const Slice& after) {
        std::map<Vertex, std::pair<Vertex, Vertex>> places;  // each entity's in the two, or -1
        for (Vertex n = 0; const Vertex entity : before.numbers) {
            places[entity] = {n++, -1};
        }
        for (Vertex n = 0; const Vertex entity : after.numbers) {
            places.try_emplace(entity, -1, -1).first->second.second = n++;
        }
        return std::ranges::all_of(places, [&](const auto& own) {
            return take(own.first, read(before.answers, own.second.first),
                        read(after.answers, own.second.second));
        });
    }

private:
    using Row = WindowRows::Row;

    struct Entity {
        Time known = never;
        bool has_row = false;
        std::vector<Operand> cells{};                      // by the question's columns
        std::vector<std::vector<Row>> rows{};              // by window; the target's stay empty
        std::shared_ptr<std::deque<std::string>> texts{};  // which those refer to, once it is kept
    };

    static Entity read(const Answers& answers, Vertex vertex) {
        const Question& question = answers.question_;
        Entity own;
        own.cells.resize(question.condition ? question.columns.size() : 0);
        own.rows.resize(question.condition ? question.windows.size() : 0);
        if (vertex < 0 || vertex >= std::ssize(answers.known_)) {
            return own;
        }
        own.known = answers.known_[vertex];
        own.has_row = answers.row_of_entity_[vertex] >= 0;
        for (int n = 0; n < std::ssize(own.cells); ++n) {
            own.cells[n] = question.columns[n].window < 0
                               ? answers.cell(n, answers.row_of_entity_[vertex])
                               : Operand();
        }
        for (std::size_t n = question.target_windows; n < own.rows.size(); ++n) {
            const auto rows = answers.windows_[n].of(vertex);
            own.rows[n].assign(rows.begin(), rows.end());
        }
        return own;
    }

    static bool same(const Row& a, const Row& b) {
        const auto key = [](const Row& row) {
            return std::tuple(row.time, std::bit_cast<std::uint64_t>(row.number), row.text);
        };
        return key(a) == key(b);
    }

    static bool erase_one(std::vector<Row>& rows, const Row& row) {
        const auto ties = std::ranges::equal_range(rows, row.time, {}, &Row::time);
        const auto found =
            std::ranges::find_if(ties, [&](const Row& own) { return same(own, row); });
        if (found == ties.end()) {
            return false;
        }
        rows.erase(found);
        return true;
    }

    bool take(Vertex vertex, const Entity& before, Entity after) {
        const auto* found = changed_.find(vertex);
        Entity own = found != nullptr ? **found : read(*loaded_, vertex);
        bool differs = false;
        if (loaded_->entity_key_ == &loaded_->tables_[loaded_->named_by_].own) {
            differs = after.has_row && (after.known != before.known ||
                                        !std::ranges::equal(before.cells, after.cells, {},
                                                            &Operand::text, &Operand::text));
            own.known = differs ? after.known : own.known;
            own.cells = differs ? after.cells : own.cells;
        } else if (after.known != before.known) {  // it exists from the first of several rows
            if ((after.known > before.known && before.known == own.known) ||
                std::ranges::any_of(after.cells,
                                    [](const Operand& cell) { return !cell.null(); })) {
                return false;
            }
            differs = after.known < own.known;
            own.known = std::min(own.known, after.known);
        }
        for (std::size_t n = 0; n < own.rows.size(); ++n) {
            for (const Row& row : before.rows[n]) {
                if (!erase_one(after.rows[n], row)) {
                    // Which of one time's rows is the first or the last depends on their places.
                    if (loaded_->question_.windows[n].function >= Window::Function::first ||
                        !erase_one(own.rows[n], row)) {
                        return false;
                    }
                    differs = true;
                }
            }
            for (const Row& row : after.rows[n]) {
                own.rows[n].insert(std::ranges::upper_bound(own.rows[n], row.time, {}, &Row::time),
                                   row);
                differs = true;
            }
        }
        if (differs) {
            keep(vertex, std::move(own));
        }
        return true;
    }

    void keep(Vertex vertex, Entity own) {
        const auto earlier = std::exchange(own.texts, nullptr);
        const auto copy = [&](std::string_view& text) {
            if (!text.empty()) {
                own.texts = own.texts ? own.texts : std::make_shared<std::deque<std::string>>();
                text = own.texts->emplace_back(text);
            }
        };
        for (Operand& cell : own.cells) {
            copy(cell.text);
        }
        for (std::vector<Row>& rows : own.rows) {
            std::ranges::for_each(rows, copy, &Row::text);
        }
        changed_.set(vertex, std::make_shared<const Entity>(std::move(own)));
    }

    const Answers* loaded_;
    SharedMap<Vertex, std::shared_ptr<const Entity>> changed_;
};

}  // namespace hgnn::detail
