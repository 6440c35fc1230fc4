// Decides which tables are vertices and which are edges, and writes that down as a manifest.
#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/data/detail/draft/column_use.hpp"
#include "hgnn/data/detail/draft/find_keys.hpp"
#include "hgnn/data/detail/draft/find_tables.hpp"
#include "hgnn/data/detail/draft/find_times.hpp"
#include "hgnn/data/detail/draft/future_columns.hpp"
#include "hgnn/data/detail/draft/joint_keys.hpp"
#include "hgnn/data/detail/draft/question_keys.hpp"
#include "hgnn/data/detail/draft/target.hpp"
#include "hgnn/data/detail/label_task.hpp"
#include "hgnn/data/detail/parse_times.hpp"
#include "hgnn/data/detail/question/parse_question.hpp"
#include "hgnn/data/draft_options.hpp"
#include "hgnn/formats/json.hpp"
#include "hgnn/graph/schema.hpp"

namespace hgnn::detail {

class Drafter {
public:
    /// It refers to the tables, and writes down in them what it finds.
    Drafter(std::vector<TableProfile>& tables, Notes reasons, const DraftOptions& options)
        : folder_(options.folder.empty()
                      ? ""
                      : std::filesystem::absolute(options.folder).lexically_normal()),
          horizon_(options.horizon),
          ask_(options.ask),
          question_(ask_.empty() ? std::nullopt : std::optional(parse_question(ask_))),
          reasons_(std::move(reasons)),
          tables_(tables) {
        require(!question_ || (options.target.empty() && horizon_.empty()),
                "`ask` takes the place of `target` and `horizon`");
        guess_keys(tables_, reasons_);
        guess_joint_keys(tables_);
        Target target =
            options.target.empty() ? Target() : find_target(options.target, tables_, reasons_);
        if (question_) {
            const QuestionKeys keys = [&] {
                try {
                    return QuestionKeys(*question_, tables_);
                } catch (const ArgumentError& error) {
                    fail(error.what(), files_left_out(reasons_));
                }
            }();
            asked_type_ = keys.type();
            if (question_->asks_for_column()) {
                target = find_target(concat(keys.table(question_->entity.table).name, ".",
                                            question_->columns[0].column.text),
                                     tables_, reasons_);
            }
        }
        target_ = target.table;
        target_column_ = target.column;
        for (TableProfile& table : tables_) {
            if (&table == target_) {
                table.columns[target_column_].shows_target = true;
            }
        }
        DateColumns dates(tables_);
        for (TableProfile& table : tables_) {
            find_own_time(table, dates.of(table), table.in_window || lists_events(table));
            name_unread_time(table);
        }
        find_inherited_times(tables_);
        if (target_ != nullptr) {
            hide_target(tables_, target, holds_timed_labels(), reasons_);
            find_inherited_times(tables_);  // without the references that gave the target away
        }
        timed_labels_ = holds_timed_labels();
        if (is_forecast()) {
            std::vector<std::string> followed;
            for (const Window& window : question_ ? question_->windows : std::vector<Window>()) {
                followed.push_back(window.via.text);
            }
            FutureColumns(tables_, followed).find();
        }
        for (TableProfile& table : tables_) {
            add_types_without_table(table);
        }
        for (TableProfile& table : tables_) {
            join_types_without_table(table);
        }
        timed_labels_ = holds_timed_labels();
        for (TableProfile& table : tables_) {
            if (!is_linked(table) && (&table == target_ || tables_.size() == 1)) {
                link_by_categories(table);
            }
        }
        if (is_forecast()) {
            date_by_first_events();
        }
    }

    /// With `for_keys`, tables without a time stay. Such a draft is not fit for training.
    ManifestDraft write(bool for_keys = false) && {
        for (const TableProfile& table : tables_) {
            for (const Reference& reference : table.references) {
                reasons_.remark(table.name, ".", join(table.names(reference.columns), "+"),
                                " refers to ", reference.type, ": ", reference.reason);
            }
            if (!is_linked(table) && &table != target_) {
                reasons_.remark(table.name, " is left out: nothing links it to another table");
            } else if (timed_labels_ && !is_referred_to(table) &&
                       (&table == target_ || is_shaped_like(table, *target_))) {
                note_outcomes(table);
            } else if (!for_keys && may_hold_the_future(table)) {
                reasons_.remark(
                    table.name,
                    " is left out: its rows have no time, so a forecast could see those of its "
                    "future. ",
                    R"(To use them, add the table with its "time", or with "time": false if they were always known)");
            } else if (is_junction(table)) {
                write_junction(table);
            } else {
                write_vertices(table);
            }
        }
        if (manifest_["edges"].empty()) {
            reasons_.remark(R"(no table refers to another, so add "edges" before you train)");
        }
        write_first_events();
        if (question_) {
            manifest_["ask"] = ask_;
        } else if (target_ != nullptr) {
            write_labels();
        } else {
            reasons_.remark(
                "there are no labels, which training needs; name a column with `target`, or to "
                R"(predict edges add "links": {"edge": NAME})");
        }
        return {std::move(manifest_), reasons_.all()};
    }

private:
    static constexpr Index many_values = 20;  // enough to be things, and not a property of things

    static bool is_free(const TableProfile& table, std::size_t at) {
        return !table.refers_by(at) && table.key != std::vector{at} &&
               !table.columns[at].shows_target && table.columns[at].name != table.time;
    }
    [[nodiscard]] bool is_referred_to(const TableProfile& table) const {
        return detail::is_referred_to(table, tables_);
    }
    [[nodiscard]] bool is_linked(const TableProfile& table) const {
        return !table.references.empty() || is_referred_to(table);
    }

    /// Its rows hang on other things, and nothing hangs on them. One row for nearly each thing only
    /// tells
    /// more about it.
    [[nodiscard]] bool lists_events(const TableProfile& table) const {
        if (&table == target_ || is_referred_to(table)) {
            return false;
        }
        const Reference* subject = one_to_one(table);
        const TableProfile* parent = subject != nullptr ? table_named(subject->type) : nullptr;
        return !table.references.empty() &&
               (parent == nullptr || table.all_rows() * 10 < parent->all_rows() * 9);
    }

    [[nodiscard]] const TableProfile* table_named(const std::string& name) const {
        const auto found = std::ranges::find(tables_, name, &TableProfile::name);
        return found != tables_.end() ? &*found : nullptr;
    }

    /// Labels whose time cannot be read must not pass for timeless. Training then asks for its
    /// format.
    void name_unread_time(TableProfile& table) const {
        if (&table != target_ || is_referred_to(table) || table.references.empty()) {
            return;
        }
        const bool only_labels = table.key.empty() && table.references.size() == 1;
        for (std::size_t at = 0; table.time.empty() && at < table.columns.size(); ++at) {
            const ColumnProfile& column = table.columns[at];
            const bool dates = column.share([](std::string_view value) {
                return looks_like_time(value) && value.find(':') > 2;
            }) > 0.5;
            const bool timed = only_labels ? dates || names_only_time(column.name)
                                           : dates && names_time(column.name);
            if (timed && is_free(table, at) && column.distinct() > 1 && !names_birth(column.name) &&
                !names_later_event(column.name)) {
                table.time = column.name;
            }
        }
    }

    /// The table of the things that the labels are about, if they have one.
    [[nodiscard]] const TableProfile* labelled_table() const {
        const Reference* subject = timed_labels_ ? target_->references.data() : subject_of_target();
        return subject != nullptr ? table_named(subject->type) : target_;
    }

    [[nodiscard]] bool is_forecast() const {
        return target_ == nullptr ? question_.has_value()
                                  : target_->has_time() || (labelled_table() != nullptr &&
                                                            labelled_table()->has_time());
    }

    [[nodiscard]] bool may_hold_the_future(const TableProfile& table) const {
        return is_forecast() && !table.has_time() && !table.in_window &&
               (lists_events(table) || belongs_to_entities(table));
    }

    /// Whether each of the things asked about has any number of its rows, as a customer has
    /// accounts.
    [[nodiscard]] bool belongs_to_entities(const TableProfile& table) const {
        const std::string& type = target_ != nullptr && labelled_table() != nullptr
                                      ? labelled_table()->name
                                      : asked_type_;
        return &table != target_ && table.name != type && one_to_one(table) == nullptr &&
               std::ranges::count(table.references, type, &Reference::type) > 0;
    }

    /// Such a row may have been added at any time. It is known to exist from the first event that
    /// names it.
    void date_by_first_events() {
        for (TableProfile& table : tables_) {
            double most = 0;
            const bool open = !table.has_time() && belongs_to_entities(table);
            for (const TableProfile& other : tables_) {
                if (open && !other.time.empty() && &other != target_ && other.all_rows() > most &&
                    std::ranges::count(other.references, table.name, &Reference::type) > 0) {
                    most = other.all_rows();
                    table.first_named_by = other.name;
                }
            }
        }
    }

    void write_first_events() {
        for (const TableProfile& table : tables_) {
            if (table.first_named_by.empty()) {
                continue;
            }
            for (const auto& entry : manifest_["edges"].items()) {
                if (entry.value()["from"]["type"] == table.first_named_by &&
                    entry.value()["to"]["type"] == table.name) {
                    manifest_["vertices"][table.name]["time"] = {{"via", entry.key()},
                                                                 {"first", true}};
                }
            }
            reasons_.remark("each row of ", table.name, " has the time of the first row of ",
                            table.first_named_by, " that names it");
        }
    }

    /// A column that another table's ids have the name and the values of leads to those too.
    void join_types_without_table(TableProfile& table) {
        for (std::size_t at = 0; at < table.columns.size(); ++at) {
            const ColumnProfile& column = table.columns[at];
            const auto known = types_without_table_.find(column.name);
            if (known != types_without_table_.end() && is_free(table, at) &&
                column.share([&](auto value) {
                    return known->second.second->values.find(value).has_value();
                }) >= 0.5) {
                table.references.push_back(
                    {{at}, known->second.first, "another table has these ids under that name"});
                std::ranges::sort(table.references, {}, &Reference::columns);
            }
        }
    }

    /// How many columns would make features.
    static Index feature_count(const TableProfile& table) {
        return std::ranges::count_if(table.columns, [&, at = std::size_t{0}](auto& column) mutable {
            return is_free(table, at++) && choose_use(table, column).kind.has_value();
        });
    }

    /// Whether the target's table says what became of things of another type, at many times.
    [[nodiscard]] bool holds_timed_labels() const {
        return target_ != nullptr && tables_.size() > 1 && is_about_things_at_times(*target_) &&
               !is_referred_to(*target_) &&
               (feature_count(*target_) == 0 ||
                (is_panel(*target_) && is_shaped_like(*target_, *target_)) ||
                has_word(target_->name, {"label", "task", "target"}));
    }

    void note_outcomes(const TableProfile& table) {
        if (&table != target_) {
            reasons_.remark(table.name, " is left out: it has the id and time columns of ",
                            target_->name, ", so it may hold outcomes from after those times");
            return;
        }
        for (std::size_t at = 0; at < table.columns.size(); ++at) {
            if (is_free(table, at)) {
                reasons_.remark(table.name, ".", table.columns[at].name,
                                " is left out: it stands beside the labels, and may be an outcome");
            }
        }
    }

    /// Its rows are pairs of other things, and not things of their own.
    [[nodiscard]] bool is_junction(const TableProfile& table) const {
        const bool own_key = table.key.size() == 1 && !table.refers_by(table.key[0]);
        // An edge needs both its ends, and a question must count a row that lacks one.
        const bool as_vertices =
            std::ranges::any_of(table.references, [&](const Reference& reference) {
                const TableProfile* parent = table_named(reference.type);
                return (question_ && table.columns[reference.columns[0]].filled < table.rows) ||
                       (parent != nullptr && parent->first_named_by == table.name);
            });
        return table.references.size() == 2 && !as_vertices && &table != target_ &&
               !is_referred_to(table) && (!own_key || feature_count(table) == 0);
    }

    [[nodiscard]] std::string unused_type_name(std::string name) const {
        while (name.empty() || std::ranges::count(tables_, name, &TableProfile::name) > 0) {
            name += '_';
        }
        return name;
    }

    /// Whether another table without a key has this column too, with many values in common.
    [[nodiscard]] bool is_shared(const TableProfile& table, const ColumnProfile& column) const {
        return table.source.format.header && column.distinct() >= many_values &&
               std::ranges::any_of(tables_, [&](const TableProfile& other) {
                   const std::size_t at = other.column(column.name);
                   return &other != &table && other.key.size() != 1 && at < other.columns.size() &&
                          hard_to_hit(column) && column.share([&](auto value) {
                              return other.columns[at].values.find(value).has_value();
                          }) >= 0.5;
               });
    }

    /// Two columns without names that have many values in common, and so hold ids of one type.
    static bool is_edge_list(const TableProfile& table) {
        const auto share_in = [&](std::size_t own) {
            return table.columns[own].share(
                [&](auto id) { return table.columns[1 - own].values.find(id).has_value(); });
        };
        return !table.source.format.header && table.columns.size() == 2 &&
               std::max(share_in(0), share_in(1)) >= 0.3;
    }

    /// For ids that nothing names: the table of that name, if there is one with a key.
    [[nodiscard]] std::string node_type() const {
        const auto table = std::ranges::find_if(tables_, [](auto& own) {
            return subject_of(own.name) == "node" && own.key.size() == 1;
        });
        return table != tables_.end() ? table->name : unused_type_name("node");
    }

    /// The ids in a list of pairs are vertices even if no table lists them.
    void add_types_without_table(TableProfile& table) {
        if (is_referred_to(table)) {
            return;
        }
        const bool pairs = table.columns.size() == 2 || !table.source.format.header;
        for (std::size_t at = 0;
             table.key.size() != 1 && table.references.size() < 2 && at < table.columns.size();
             ++at) {
            const ColumnProfile& column = table.columns[at];
            const bool named =
                is_id_name(column.name) || names_edge_end(column.name) || is_shared(table, column);
            const bool holds_ids = named || (pairs && at < 2);
            if (!is_free(table, at) || !holds_ids || column.distinct() < 2 ||
                has_fractions(column.values) || column.share(looks_like_time) > 0.5 ||
                !column.unfit.empty()) {
                continue;
            }
            const auto in_name = types_in_name(table, tables_);
            std::string type = unused_type_name(
                table.source.format.header ? column.name : concat(table.name, "_", column.name));
            if (at < in_name.size()) {
                type = unused_type_name(in_name[at]);
            } else if (names_edge_end(column.name) || is_edge_list(table)) {
                type = table.references.empty() ? node_type() : table.references[0].type;
            }
            table.references.push_back({{at}, type, "it holds ids that no table lists"});
            if (table.source.format.header && is_id_name(column.name)) {
                types_without_table_.try_emplace(column.name, type, &column);
            }
            std::ranges::sort(table.references, {}, &Reference::columns);
        }
    }

    /// In a table that stands alone, the rows that share a value are linked through it.
    void link_by_categories(TableProfile& table) {
        std::vector<std::size_t> candidates;
        for (std::size_t at = 0; at < table.columns.size(); ++at) {
            if (is_free(table, at) &&
                choose_use(table, table.columns[at]).kind == ColumnKind::categorical) {
                candidates.push_back(at);
            }
        }
        Index most = 0;
        for (const std::size_t at : candidates) {
            most = std::max(most, table.columns[at].distinct());
        }
        for (const std::size_t at : candidates) {
            if (table.columns[at].distinct() >= std::min(most, many_values)) {
                table.references.push_back({{at},
                                            unused_type_name(table.columns[at].name),
                                            "nothing else links the rows, and its values repeat"});
            }
        }
    }

    [[nodiscard]] Json source_of(const TableProfile& table) const {
        Json files = Json::array();
        for (const std::filesystem::path& file : table.source.files) {
            // A manifest's paths are resolved by their text too, whatever links they pass through.
            const bool on_disk = table.source.storage.on_disk(file) && !is_postgres(file.string());
            const auto whole = on_disk ? std::filesystem::absolute(file).lexically_normal() : file;
            files.push_back(!on_disk
                                ? whole.string()
                                : (folder_.empty() ? whole : whole.lexically_proximate(folder_))
                                      .generic_string());
        }
        Json entry = {{"file", files.size() == 1 ? files[0] : files}};
        const TableFormat& format = table.source.format;
        if (!table.source.table.empty()) {
            entry["table"] = table.source.table;
        } else if (!format.separator.empty() &&
                   (!format.header ||
                    format.separator.find_first_of("\t;,") == std::string::npos)) {
            entry["separator"] = format.separator;
        }
        if (!format.header) {
            entry["header"] = false;
        }
        if (!format.quotes || format.escapes) {
            entry[format.quotes ? "escapes" : "quotes"] = format.quotes;
        }
        if (!format.missing.empty()) {
            entry["missing"] = format.missing;
        }
        if (!format.date_format.empty()) {
            entry["date_format"] = format.date_format;
        }
        return entry;
    }

    /// Without columns, it is the number of the row.
    static void set_id(Json& entry, const char* key, const TableProfile& table,
                       const std::vector<std::size_t>& columns) {
        if (columns.size() > 1) {
            entry["key"] = table.names(columns);
        } else {
            entry[key] =
                columns.empty() ? std::string(Table::row_number) : table.columns[columns[0]].name;
        }
    }

    /// Returns the name that the edges got.
    std::string write_edges(const std::string& name, const TableProfile& table,
                            const Reference& from, const Reference& to) {
        Json entry = source_of(table);
        for (const auto& [end, reference] : {std::pair("from", &from), std::pair("to", &to)}) {
            entry[end]["type"] = reference->type;
            set_id(entry[end], "column", table, reference->columns);
        }
        if (to.columns.size() == 1 &&
            std::ranges::count(tables_, to.type, &TableProfile::name) == 0 &&
            holds_lists(table.columns[to.columns[0]])) {
            entry["to"]["delimiter"] = "|";
        }
        std::string unused = edge_type_name(name);
        while (manifest_["edges"].contains(unused)) {
            unused += '_';
        }
        manifest_["edges"][unused] = std::move(entry);
        return unused;
    }

    void write_junction(const TableProfile& table) {
        reasons_.remark(table.name, " is edges: each row joins a ", table.references[0].type,
                        " to a ", table.references[1].type);
        const std::string name =
            write_edges(table.name, table, table.references[0], table.references[1]);
        Json& entry = manifest_["edges"][name];
        if ((!table.key.empty() && table.key_reason == declared_key) ||
            (table.key.size() == 1 && !table.refers_by(table.key[0]))) {
            set_id(entry, "id", table, table.key);
        }
        write_time(table, entry);
        if (Json features = features_of(table); !features.empty()) {
            entry["features"] = std::move(features);
        }
    }

    void write_time(const TableProfile& table, Json& entry) {
        if (!table.time.empty()) {
            entry["time"] = table.time;
            reasons_.remark(table.name, ".", table.time, " is the time of its rows");
        }
    }

    Json features_of(const TableProfile& table) {
        Json features = Json::array();
        for (std::size_t at = 0; at < table.columns.size(); ++at) {
            const std::string& name = table.columns[at].name;
            if (!is_free(table, at) || table.in_key(at)) {
                continue;
            }
            const ColumnUse use = choose_use(table, table.columns[at]);
            if (!use.kind) {
                reasons_.remark(table.name, ".", name, " is left out: ", use.reason);
                continue;
            }
            const std::string kind(column_kind_names[static_cast<int>(*use.kind)]);
            reasons_.remark(table.name, ".", name, " is ", use.kind == ColumnKind::date ? "a " : "",
                            kind, use.log ? ", on a log scale: " : ": ", use.reason);
            Json feature = {{"column", name}, {"type", kind}};
            if (use.log) {
                feature["log"] = true;
            }
            if (use.list) {
                feature["delimiter"] = "|";
            }
            features.push_back(std::move(feature));
        }
        return features;
    }

    /// The reference by which each row of the target's table is about one thing of another table.
    [[nodiscard]] const Reference* subject_of_target() const {
        return is_referred_to(*target_) ? nullptr : one_to_one(*target_);
    }

    void write_vertices(const TableProfile& table) {
        Json features = features_of(table);
        if (&table == target_ && subject_of_target() != nullptr && features.empty() &&
            table.references.size() == 1 && table.time.empty()) {
            return;  // it holds nothing but the labels
        }
        reasons_.remark(table.name, " is vertices, ",
                        table.key.empty() ? "one for each row: no column tells the rows apart"
                                          : concat("named by ", join(table.names(table.key), "+"),
                                                   ": ", table.key_reason));
        Json entry = source_of(table);
        set_id(entry, "id", table, table.key);
        write_time(table, entry);
        if (!features.empty()) {
            entry["features"] = std::move(features);
        }
        manifest_["vertices"][table.name] = std::move(entry);
        for (const Reference& reference : table.references) {
            const std::string name =
                write_edges(concat(table.name, "_", join(table.names(reference.columns), "_")),
                            table, {table.key, table.name}, reference);
            if (reference.columns == table.time_via) {
                manifest_["vertices"][table.name]["time"] = {{"via", name}};
                reasons_.remark("each row of ", table.name, " has the time of its row of ",
                                reference.type);
            }
        }
    }

    /// Sets "task", and returns what that means.
    std::string write_task(const ColumnProfile& column, Json& labels) const {
        TaskGuesser guesser({{{target_->name}}, target_->source.format.separator == ";", 0});
        for (const Vertex cell : column.cells) {
            guesser.add(cell == ColumnProfile::blank ? "" : column.values[cell]);
        }
        const TaskGuess guess = std::move(guesser).guess(column.name);
        if (guess.regression ||
            column.distinct() * 4 <= column.filled * 3) {  // or training would take it as meant
            labels["task"] = guess.regression ? "regression" : "classification";
        }
        if (guess.regression) {
            return "a number to predict, since " + guess.reason;
        }
        return concat(
            "each of its ", column.distinct(), " values is a class",
            column.distinct() * 2 > column.filled ? ", which suits neither amounts nor ids" : "");
    }

    void write_labels() {
        const Reference* subject = timed_labels_ ? target_->references.data() : subject_of_target();
        const ColumnProfile& column = target_->columns[target_column_];
        Json labels = {{"type", subject != nullptr ? subject->type : target_->name}};
        labels.update(source_of(*target_));
        set_id(labels, "id", *target_, subject != nullptr ? subject->columns : target_->key);
        labels["column"] = column.name;
        const std::string about = concat(target_->name, ".", column.name, " is the target");
        if (holds_lists(column)) {
            labels["delimiter"] = "|";
            reasons_.remark(about, ": its cells list classes between |");
        } else {
            reasons_.remark(about, ": ", write_task(column, labels));
        }
        if (subject != nullptr && !target_->time.empty()) {
            labels["time"] = target_->time;
        }
        const auto labelled =
            std::ranges::find(tables_, labels["type"].get<std::string>(), &TableProfile::name);
        if (labels.contains("time")) {
            reasons_.remark("each label is predicted from what came before its ", target_->time);
        } else if (labelled != tables_.end() && labelled->has_time()) {
            reasons_.remark("each label is predicted from what came before its row of ",
                            labelled->name, R"(; to use later rows too, remove that "time")");
        }
        require(horizon_.empty() || is_forecast(),
                "`horizon` is for labels with times, and these have none");
        if (!horizon_.empty()) {
            require(
                read_duration(horizon_) || target_->column(horizon_) < target_->columns.size(),
                R"(`horizon` must be a duration such as "30d", or a column of the labels, got )",
                excerpt(horizon_));
            labels["horizon"] = horizon_;
        } else if (subject != nullptr && labels.contains("time") && subject->columns.size() == 1 &&
                   target_->columns[subject->columns[0]].distinct() < target_->rows) {
            reasons_.remark("a ", subject->type,
                            " has several labels, so training needs to know how long after its "
                            "time each is known; give `horizon`");
        }
        manifest_["labels"] = std::move(labels);
    }

    std::filesystem::path folder_;
    std::string horizon_;
    std::string ask_;
    std::optional<Question> question_;
    std::string asked_type_;
    Notes reasons_;
    std::vector<TableProfile>& tables_;
    const TableProfile* target_ = nullptr;
    std::size_t target_column_ = 0;
    bool timed_labels_ = false;
    /// By the name of the column that made it: the type, and that column.
    std::map<std::string, std::pair<std::string, const ColumnProfile*>> types_without_table_;

    Json manifest_ = {{"vertices", Json::object()}, {"edges", Json::object()}};
};

}  // namespace hgnn::detail
