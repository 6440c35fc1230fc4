// The table that predict and recommend write: CSV on standard output or in a file, or Parquet.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <span>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "cli/serving.hpp"
#include "hgnn/formats/file.hpp"
#include "hgnn/formats/parquet.hpp"

namespace cli {

/// Fails before the work. A file that is there may be one of the user's tables.
inline void require_new_answers(const Arguments& arguments) {
    if (!arguments.out.empty()) {
        hgnn::tools::require<hgnn::FileError>(!std::filesystem::exists(arguments.out),
                                              "will not replace ", arguments.out,
                                              "; remove it first");
        hgnn::tools::require_writable(arguments.out);
    }
}

/// The file for this process's answers, in a new folder that a team writes to. All members call it.
inline std::string part_of_answers(const Arguments& arguments) {
    const std::filesystem::path folder = arguments.out;
    hgnn::tools::require<hgnn::FileError>(
        !std::filesystem::exists(folder) || (is_directory(folder) && is_empty(folder)),
        "will not replace ", arguments.out, "; remove it first");
    double all_have_looked = 0;
    arguments.team->sum(std::span(&all_have_looked, 1));
    hgnn::tools::create_folder(folder);
    return folder / hgnn::tools::concat("part-", std::setw(5), std::setfill('0'),
                                        arguments.team->rank(),
                                        hgnn::names_parquet(folder) ? ".parquet" : ".csv");
}

/// Its cells come row by row.
class AnswerTable {
public:
    /// Without a file, it prints each cell at once.
    explicit AnswerTable(std::string file)
        : file_(std::move(file)), parquet_(hgnn::names_parquet(file_)) {}

    template <class Value>
        requires std::same_as<Value, std::string> || std::same_as<Value, std::int64_t> ||
                 std::same_as<Value, double>
    void add_columns(const std::vector<std::string>& names) {
        for (const std::string& name : names) {
            header_.push_back(name);
            columns_.push_back({std::same_as<Value, std::string>, std::same_as<Value, double>});
        }
    }

    AnswerTable& operator<<(const std::string& text) {
        Column& own = next();
        own.integers.push_back(std::ssize(own.bytes.append(parquet_ ? text : "")));
        return written(file_.empty() ? output_cell(text) : hgnn::tools::csv_cell(text));
    }

    template <class Number>
        requires std::integral<Number> || std::floating_point<Number>
    AnswerTable& operator<<(Number number) {
        if constexpr (Column& own = next(); std::integral<Number>) {
            own.integers.push_back(number);
        } else {
            own.doubles.push_back(number);
        }
        return written(hgnn::tools::shortest(number));
    }

    void finish() {
        start();
        if (parquet_) {
            hgnn::write_parquet(file_, {header_, cells_ / columns_.size(),
                                        [&](std::size_t n) { return typed(columns_[n]); }});
        } else if (!file_.empty()) {
            hgnn::tools::write_file(file_, [&](std::ostream& out) { out << csv_.str(); });
        }
    }

private:
    struct Column {
        bool text;
        bool real;
        std::string bytes{};
        std::vector<std::int64_t> integers =
            std::vector<std::int64_t>(text ? 1 : 0);  // or where the texts end
        std::vector<double> doubles{};
    };

    static hgnn::TypedColumn typed(const Column& own) {
        if (own.text) {
            return {hgnn::TypedColumn::Texts{own.bytes, own.integers}};
        }
        return own.real ? hgnn::TypedColumn{own.doubles} : hgnn::TypedColumn{own.integers};
    }

    std::ostream& csv() { return file_.empty() ? std::cout : csv_; }

    void start() {
        for (std::size_t n = 0; cells_ == 0 && n < header_.size(); ++n) {
            csv() << output_cell(header_[n]) << (n + 1 < header_.size() ? ',' : '\n');
        }
    }

    Column& next() {
        start();
        Column& own = columns_[cells_++ % columns_.size()];
        if (!parquet_) {
            own.integers.clear();
            own.doubles.clear();
        }
        return own;
    }

    AnswerTable& written(const std::string& cell) {
        if (!parquet_) {
            csv() << cell << (cells_ % columns_.size() == 0 ? '\n' : ',');
        }
        return *this;
    }

    std::string file_;
    bool parquet_;
    std::vector<std::string> header_;
    std::vector<Column> columns_;
    std::size_t cells_ = 0;
    std::ostringstream csv_;
};

inline void add_list_columns(AnswerTable& table) {
    table.add_columns<std::string>({"id"});
    table.add_columns<std::int64_t>({"rank"});
    table.add_columns<std::string>({"target"});
    table.add_columns<double>({"score"});
}

inline void add_lists(AnswerTable& table, std::span<const hgnn::Recommendation> lists) {
    for (const hgnn::Recommendation& one : lists) {
        for (const hgnn::ScoredTarget& target : one.targets) {
            table << one.id << std::int64_t{target.rank} << target.id
                  << static_cast<float>(target.score);
        }
    }
}

}  // namespace cli
