// The definitions of shares.hpp.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <filesystem>
#include <iterator>
#include <memory>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <system_error>
#include <type_traits>
#include <utility>
#include <vector>

#include "hgnn/data/detail/draft/find_tables.hpp"
#include "hgnn/data/detail/parse_manifest.hpp"
#include "hgnn/run/detail/named_settings.hpp"
#include "hgnn/run/run_folder.hpp"
#include "hgnn/shares/forecast_shares.hpp"
#include "hgnn/shares/list_shares.hpp"
#include "hgnn/shares/shares.hpp"
#include "hgnn/shares/vertex_shares.hpp"
#include "hgnn/tasks/forecasts/forecaster.hpp"
#include "hgnn/tasks/vertices/run_memory.hpp"

namespace hgnn {
namespace detail {

inline const Team& team_or_alone(const Team* team) {
    static const Alone alone;
    return team != nullptr ? *team : alone;
}

/// The processes of one machine share the budget, or half of its memory if that is less.
inline ShareLimits share_limits(const Team& team, std::size_t budget) {
    constexpr std::size_t samples_in_budget = 128;
    constexpr std::size_t largest_sample = default_memory_budget / samples_in_budget;
    require(budget >= samples_in_budget, "`memory_budget` is too small for any rows");
    std::array<char, 256> host{};
    gethostname(host.data(), host.size() - 1);
    const auto here = static_cast<double>(std::ranges::count(from_all(team, host), host));
    return {static_cast<Index>(std::min(budget / samples_in_budget, largest_sample)),
            std::ranges::min(
                from_all(team, std::min(static_cast<double>(budget), machine_memory() / 2) / here)),
            static_cast<double>(budget), std::ranges::min(from_all(team, machine_memory()))};
}

/// The files of the tables, without any that cannot be found.
inline std::set<std::filesystem::path> table_files_of(const std::string& source) {
    std::set<std::filesystem::path> files;
    if (std::error_code error; std::filesystem::is_directory(source, error)) {
        Notes passed_over;
        std::ranges::copy(table_files(source, passed_over), std::inserter(files, files.end()));
    } else if (source.ends_with(".json")) {
        const std::string text = utf8_text(read_file(source, largest_json), source);
        Json document = parse_json(text, source);
        for (const char* key : {"labels", "links", "split"}) {
            document.is_object() ? document.erase(key) : 0;
        }
        parse_manifest(document, source).for_each_table([&](const TableSource& table) {
            for (const std::filesystem::path& pattern : table.files) {
                std::ranges::copy(Storage().matches(pattern), std::inserter(files, files.end()));
            }
        });
    } else {
        files.insert(source);
    }
    return files;
}

/// The first member reads the files.
inline RunContent shared_run(const Team& team, const std::filesystem::path& folder) {
    std::vector<std::pair<std::string, std::string>> files;
    if (team.rank() == 0) {
        RunContent content = read_run_content(folder);
        files.assign(content.files.begin(), content.files.end());
        files.emplace_back("", content.document.dump());
    }
    files = from_member(team, 0, std::move(files));
    return {Json::parse(files.back().second), {files.begin(), files.end() - 1}, folder};
}

inline std::optional<AnyData<>> timed_in_blocks(TeamTables& tables, const RunRequest& request,
                                                const Registry& models) {
    tables.sample_entities();
    if (const auto& asked = tables.sample().timeline.value().asked; asked && asked->list) {
        auto data = lists_in_blocks(tables, request, models);
        return data ? std::optional<AnyData<>>(*std::move(data)) : std::nullopt;
    }
    TimedDataset<> data = forecasts_in_blocks(tables, request, models);
    return tables.team().rank() == 0 ? std::optional<AnyData<>>(std::move(data)) : std::nullopt;
}

inline PredictorOptions timed_options(const TeamTables& tables, const ServiceOptions& options) {
    PredictorOptions own{options.memory_budget, options.load.strict};
    if (options.at) {
        own.at = time_named(*options.at, tables.sample().timeline.value().dates, "`at`");
    }
    return own;
}

}  // namespace detail

HGNN_INLINE bool needs_blocks(const std::string& source, std::size_t memory_budget) {
    constexpr double loaded_per_byte = 10;  // of text
    constexpr double text_per_packed_byte = 4;
    double bytes = 0;
    try {
        for (const std::filesystem::path& file : detail::table_files_of(source)) {
            std::error_code error;
            const auto size = static_cast<double>(std::filesystem::file_size(file, error));
            bytes +=
                error ? 0
                      : size * loaded_per_byte *
                            (detail::names_gzip(file) || names_parquet(file) ? text_per_packed_byte
                                                                             : 1);
        }
    } catch (const std::runtime_error&) {
        return false;  // loading says why
    }
    return bytes >
           std::min(detail::machine_memory(),
                    4 * static_cast<double>(std::max(memory_budget, default_memory_budget)));
}

HGNN_INLINE std::optional<AnyData<>> load_share(const std::string& source,
                                                const LoadOptions& options,
                                                const RunRequest& request, const Registry& models) {
    using namespace detail;
    const Team& team = team_or_alone(request.team);
    RunRequest one = request;
    for (const char* name : {"trials", "folds", "search"}) {
        one.settings.erase(name);
    }
    std::size_t budget = default_memory_budget;
    NamedSettings(one.settings).take("memory_budget", budget);
    if (team.rank() == 0 && !request.folder.empty()) {
        const RunFolder refused_before_the_work(request.folder);
    }
    std::string model;
    NamedSettings(one.settings).take("model", model);
    require<NotShared>(model.empty() || model == "windows" || model == "ranker" ||
                           (model == "paths" && request.team != nullptr),
                       "`model` ", model, " needs the whole graph");
    ShareLimits limits = share_limits(team, budget);
    limits.only_timed = request.team == nullptr;
    report(request.progress, {"reading", 0, 1});
    TeamTables tables(tools::without_password(source), options, team, limits, request.progress);
    if (!has_timed_examples(tables.manifest(), options)) {
        require<NotShared>(tables.tables().bytes() > limits.sample, "it is small");
        Dataset<float> data = vertices_in_shares(tables, one, models);
        return_free_memory();
        return data;
    }
    try {
        return timed_in_blocks(tables, one, models);
    } catch (const SampleRevised&) {
        return timed_in_blocks(tables, one, models);
    }
}

HGNN_INLINE void predict_share(const std::filesystem::path& folder, const std::string& source,
                               const ServiceOptions& options, const ShareAnswers& answers,
                               const Team* members, const Registry& models) {
    using namespace detail;
    const Team& team = team_or_alone(members);
    RunContent content = shared_run(team, folder);
    const Json task = content.document.at("task");
    LoadOptions load = options.load;
    load.labels_optional = true;
    load.timed = task != VertexLabeling::name;
    const auto open = [&](const auto& run) {
        load.encoding = run.encoding;
        load.recipe = recipe_in(run.settings);
        return TeamTables(tools::without_password(source), load, team,
                          share_limits(team, options.memory_budget), {});
    };
    if (task == ForecastTask::name) {
        const ForecastRun<> run = decode_as(std::type_identity<ForecastTask>(), content, models);
        require<NotShared>(run.model->options().get_if<WindowOptions>() != nullptr,
                           "its model reads more than summaries");
        load = as_trained(run, load);
        TeamTables tables = open(run);
        tables.sample_entities();
        forecast_in_blocks(tables, run, timed_options(tables, options), answers);
    } else if (task == ListTask::name) {
        const auto run = std::make_shared<const ListRun<>>(
            decode_as(std::type_identity<ListTask>(), content, models));
        require<NotShared>(run->shape.edge.empty(), R"(it asks for "links")");
        TeamTables tables = open(*run);
        tables.sample_entities();
        list_in_blocks(tables, run, timed_options(tables, options), answers);
    } else {
        require<NotShared>(task == VertexLabeling::name && members != nullptr,
                           "the run's task needs the whole graph");
        const Run<> run = decode_as(std::type_identity<VertexLabeling>(), content, models);
        require<NotShared>(run.model->name == PathModel<float>::name &&
                               run.landmarks.paths.empty() && (!run.rows || run.rows->empty()),
                           "the run is not of the path model on a large graph, or has landmarks");
        require(!options.at, "`at` is for a run that was trained with times");
        load.labels = false;
        TeamTables tables = open(run);
        classify_in_shares(tables, run, options.memory_budget, answers);
    }
}

}  // namespace hgnn
