// Lists from tables in blocks. A block has the rows of its own vertices, and all targets. What a
// list reads of other vertices is a Crowd, which each block adds to.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/detail/shares/gathered_examples.hpp"
#include "hgnn/service/summarise_run.hpp"
#include "hgnn/shares/share_answers.hpp"
#include "hgnn/tasks/lists/list_serving.hpp"

namespace hgnn::detail {

/// It refers to the tables. All members make the same calls, but for add().
class BlockCrowds {
public:
    BlockCrowds(TeamTables& tables, ListShape shape, std::vector<Time> times)
        : tables_(tables),
          shape_(std::move(shape)),
          times_(std::move(times)),
          plan_(tables.manifest(), tables.keys()),
          parts_(tables.team(), std::ssize(times_)) {
        const Schema& schema = tables.sample().graph.schema();
        const bool of_values =
            tables.sample().timeline.value().asked->list.value().values.has_value();
        const auto steps = [&](const std::vector<std::string>& names) {
            RelationPath path;
            for (const std::string& name : names) {
                const auto step = step_named(schema, name);
                require<NotShared>(step.has_value(), "it lacks the edges '", name, "' of training");
                path.push_back(step.value_or(Step()));
            }
            return path;
        };
        plan_.vertices(RowPlan::owned, shape_.from.type);
        plan_.examples(RowPlan::owned);
        for (const Step step : steps(shape_.from.steps)) {
            require<NotShared>(schema.to(step) != schema.from(step),
                               "its lists read the tastes of neighbours");
            plan_.path(RowPlan::owned, schema, {&step, 1});
            list_vertices(schema.vertex_types()[schema.to(step)]);
        }
        for (const std::vector<std::string>& path : shape_.paths) {
            plan_.path(RowPlan::owned, schema, steps(path));
        }
        for (std::size_t hop = 0, hops = plan_.hops().size(); hop < hops; ++hop) {
            plan_.parents(hop);
        }
        if (of_values) {
            list_values();
            return;
        }
        require<NotShared>(shape_.to.type != shape_.from.type,
                           "its targets are the vertices that choose");
        list_vertices(shape_.to.type);
        RowPlan of_targets(tables.manifest(), tables.keys());
        of_targets.vertices(RowPlan::owned, shape_.to.type);
        for (const Step step : steps(shape_.to.steps)) {
            of_targets.path(RowPlan::owned, schema, {&step, 1});
        }
        for (const RowPlan::Hop& hop : of_targets.hops()) {
            plan_.copied.insert(hop.table);
        }
    }

    [[nodiscard]] const RowPlan& plan() const { return plan_; }

    void add(Index block, const Dataset<float>& data) {
        const ChoiceHistory history(data, shape_);
        for (Index n = 0; n < std::ssize(times_); ++n) {
            parts_.send(n, block, ChoiceView::crowd_of(history, times_[n], [&](Vertex from) {
                            return tables_.block_of(history.from.order.id(from)) == block;
                        }));
        }
    }

    /// After the last block. The times are added up by different members, and then wait on the
    /// disk.
    std::shared_ptr<CrowdsElsewhere> gather() {
        const Team& team = tables_.team();
        parts_.deliver();
        ScratchFile file;
        std::map<Time, ScratchFile::Place> places;
        for (const Index n : own_boxes(team, std::ssize(times_))) {
            places[times_[n]] = file.add(packed(sum_of(n)));
        }
        for (int n = 0; n < std::ssize(times_); ++n) {
            const bool here = is_own_box(team, n);
            const std::string bytes =
                from_member(team, n % team.size(), here ? file[places[times_[n]]] : "");
            places[times_[n]] = here ? places[times_[n]] : file.add(bytes);
        }
        const auto crowds = std::make_shared<CrowdsElsewhere>();
        crowds->shape = shape_;
        crowds->at = [file, places](Time time) { return unpacked<Crowd>(file[places.at(time)]); };
        tables_.count_into(*crowds);
        return crowds;
    }

private:
    /// In the order of the blocks, so that the bits do not depend on which came first.
    [[nodiscard]] Crowd sum_of(Index time) const {
        ScratchFile file;
        std::map<Index, ScratchFile::Place> by_block;
        parts_.read(time, [&](std::string_view& rest) {
            Index block = 0;
            Crowd part;
            unpack(rest, block, part);
            by_block[block] = file.add(packed(part));
        });
        Crowd all;
        for (const auto& part : by_block) {
            all.add(unpacked<Crowd>(file[part.second]));
        }
        return all;
    }

    /// Each block gets all these ids, so that all number them alike.
    void share_ids(const std::string& name, const IdTable& own) {
        std::vector<std::string> ids(own.size());
        std::ranges::generate(ids, [&, n = Index{0}]() mutable { return own[n++]; });
        ids = joined(tables_.team(), ids);
        std::ranges::sort(ids);
        ids.erase(std::ranges::unique(ids).begin(), ids.end());
        tables_.whole.ids[name] = std::move(ids);
    }

    void list_vertices(const std::string& type) {
        IdTable own;
        for (const std::size_t key : tables_.keys().naming(type)) {
            tables_.keys().for_each_id(
                key, [&](const Table& /*row*/, std::string_view id) { own.add(id); });
        }
        share_ids(type, own);
    }

    void list_values() {
        const Question& question = tables_.manifest().question.value();
        const ColumnName& name = question.columns.at(0);
        const QuestionTables named(tables_.manifest());
        const TableSource& source =
            named[named.named(name.table.text.empty() ? question.windows[0].table : name.table)]
                .source;
        IdTable own;
        tables_.tables().scan(tables_.tables().find(source).value(), [&](const PackedTables& some) {
            Table rows = open_packed(some, source, {name.column.text});
            for (const std::size_t column = rows.column(name.column.text); rows.next();) {
                if (!rows[column].empty()) {
                    own.add(without_zero_fraction(rows[column]));
                }
            }
        });
        share_ids(name.column.text, own);
    }

    TeamTables& tables_;
    ListShape shape_;
    std::vector<Time> times_;
    RowPlan plan_;
    Mailboxes parts_;  // by time
};

/// The first member's has the rows of the examples' vertices. The others get none.
inline std::optional<ListDataset<>> lists_in_blocks(TeamTables& tables, RunRequest request,
                                                    const Registry& models) {
    request.settings.erase("memory_budget");
    const ListShape shape = [&] {
        const ListDataset<> sample(tables.sample());
        return ChoiceHistory(sample, std::nullopt,
                             plan_run(sample, request, models).options.new_only)
            .shape;
    }();
    GatheredExamples examples(tables);
    BlockCrowds crowds(tables, shape, examples.times());
    const std::string& type = shape.from.type;
    tables.for_each_block(crowds.plan(), {.complete = true}, type,
                          [&](Index block, const Dataset<float>& data) {
                              examples.add(block, data);
                              crowds.add(block, data);
                          });
    std::set<std::uint64_t> asked;
    for (const GatheredExamples::Item& item : examples.gather()) {
        asked.insert(id_hash(item.id));
    }
    const auto elsewhere = crowds.gather();
    const RoutedRows rows =
        tables.route(tables.manifest(), crowds.plan(), 1,
                     [&](std::uint64_t hash) { return asked.contains(hash) ? 0 : -1; });
    std::optional<Dataset<float>> data;
    if (tables.team().rank() == 0) {
        examples.fill(data.emplace(tables.load(tables.manifest(), rows.block(0), {})));
        data->elsewhere = elsewhere;
        data->recipe = tables.recipe();
    }
    const std::vector<std::string> notes = tables.all_notes();
    if (!data) {
        return std::nullopt;
    }
    data->notes = notes;
    return ListDataset<>(*std::move(data));
}

inline void list_in_blocks(TeamTables& tables, const std::shared_ptr<const ListRun<>>& run,
                           PredictorOptions options, const ShareAnswers& answers) {
    const Time time =
        options.at.value_or(tables.last_row.next(tables.sample(), run->answers_until));
    const ListServing on_sample(run, ListDataset<>(tables.sample()),
                                {.strict = options.strict, .at = time});
    std::ranges::for_each(on_sample.notes(),
                          [&](const std::string& note) { tables.notes().remark(note); });
    if (!std::exchange(options.at, time)) {
        tables.notes().remark("the lists are as of ", format_time(time, run->shape.dates));
    }
    options.strict = false;  // a block may lack what the whole has
    BlockCrowds crowds(tables, run->shape, {time});
    const RoutedRows rows = tables.route(tables.manifest(), crowds.plan());
    tables.for_each_block(
        rows, {.complete = true}, run->shape.from.type,
        [&](Index block, const Dataset<float>& data) { crowds.add(block, data); });
    const auto elsewhere = crowds.gather();
    answers.loaded(summary_of(*run), {elsewhere->described(), tables.all_notes()});
    tables.for_each_block(rows, {}, run->shape.from.type, [&](Index block, Dataset<float> data) {
        data.elsewhere = elsewhere;
        const ListServing serving(run, ListDataset<>(std::move(data)), options);
        std::vector<std::string> ids = serving.sources("");
        std::erase_if(ids, [&](const std::string& id) { return tables.block_of(id) != block; });
        in_batches(ids, [&](std::span<const std::string> some) {
            answers.lists(serving.recommend(some, {.top = run->shape.top}));
        });
    });
}

}  // namespace hgnn::detail
