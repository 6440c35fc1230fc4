// The results of the trials: one small file each, and the tables made from them.
#pragma once

#include <array>
#include <cmath>
#include <filesystem>
#include <iomanip>
#include <numeric>
#include <sstream>
#include <string>
#include <vector>

#include "studies/reproduce/paper.hpp"
#include "studies/reproduce/protocols.hpp"

namespace reproduce {

using hgnn::tools::concat;
using Json = nlohmann::ordered_json;

struct Cell {
    std::string dataset;
    int percent = 0;
    std::string method;
    std::string scope;  ///< "-" for a method without one
    std::vector<Json> trials{};

    [[nodiscard]] std::string name() const {
        return concat(dataset, "-", percent, "-", method, scope == "-" ? "" : "-" + scope);
    }
    [[nodiscard]] std::filesystem::path next_file(const std::filesystem::path& folder) const {
        return folder / "trials" / concat(name(), "-", trials.size(), ".json");
    }

    /// Takes in the trials that are finished, up to `most`.
    void read_trials(const std::filesystem::path& folder, Index most) {
        while (std::ssize(trials) < most && std::filesystem::exists(next_file(folder))) {
            trials.push_back(hgnn::tools::read_json(next_file(folder)));
        }
    }

    /// The mean and the sample's standard deviation of the figure at this JSON pointer.
    [[nodiscard]] std::array<double, 2> statistics(const std::string& pointer) const {
        Eigen::ArrayXd values(trials.size());
        std::ranges::transform(trials, values.begin(), [&](const Json& trial) {
            return trial.at(Json::json_pointer(pointer)).get<double>();
        });
        const auto freedom = static_cast<double>(std::max<Index>(values.size() - 1, 1));
        return {values.mean(), std::sqrt((values - values.mean()).square().sum() / freedom)};
    }
};

inline Json summary(const std::vector<Cell>& cells, const Json& settings) {
    Json list = Json::array();
    for (const Cell& cell : cells) {
        if (cell.trials.empty()) {
            continue;
        }
        Json entry = {{"dataset", cell.dataset},
                      {"train_percent", cell.percent},
                      {"method", cell.method},
                      {"scope", cell.scope},
                      {"trials", cell.trials.size()}};
        for (const Protocol& protocol : protocols) {
            for (const char* metric : {"macro_f1", "micro_f1"}) {
                const auto [mean, deviation] =
                    cell.statistics(concat("/", protocol.name, "/", metric));
                entry[std::string(protocol.name)][metric] = {{"mean", mean},
                                                             {"deviation", deviation}};
            }
        }
        if (const auto paper = paper_figures(cell.dataset, cell.percent, cell.method)) {
            entry["paper"] = {{"macro_f1", (*paper)[0]}, {"micro_f1", (*paper)[1]}};
        }
        list.push_back(entry);
    }
    return {{"settings", settings}, {"cells", list}};
}

/// The held-out scores beside the paper's, and then macro-F1 under the other protocols.
inline std::string markdown(const Json& summary) {
    std::ostringstream main;
    std::ostringstream others;
    main << "| Data | Training | Method | Scope | Trials | Macro-F1 | Paper | Micro-F1 | Paper "
            "|\n|---|---|---|---|---|---|---|---|---|\n";
    others << "\nMean macro-F1 by protocol:\n\n";
    std::string header = "\n| Data | Training | Method | Scope |";
    for (const Protocol& protocol : protocols) {
        others << "- `" << protocol.name << "`: " << protocol.meaning << '\n';
        header += concat(" ", protocol.name, " |");
    }
    others << header << " Paper |\n|---|---|---|---|---|---|---|---|---|---|\n";
    for (const Json& cell : summary["cells"]) {
        const auto figure = [&](const std::string& pointer) {
            const Json::json_pointer where(pointer);
            return cell.contains(where)
                       ? concat(std::fixed, std::setprecision(1), cell[where].get<double>())
                       : "";
        };
        const std::string start = concat(
            "| ", cell["dataset"].get<std::string>(), " | ", cell["train_percent"], "% | ",
            cell["method"].get<std::string>(), " | ", cell["scope"].get<std::string>(), " | ");
        main << start << cell["trials"] << " |";
        for (const std::string metric : {"macro_f1", "micro_f1"}) {
            main << ' ' << figure("/held_out/" + metric + "/mean")
                 << (cell["trials"] > 1 ? " ± " + figure("/held_out/" + metric + "/deviation") : "")
                 << " | " << figure("/paper/" + metric) << " |";
        }
        main << '\n';
        others << start;
        for (const Protocol& protocol : protocols) {
            others << figure(concat("/", protocol.name, "/macro_f1/mean")) << " | ";
        }
        others << figure("/paper/macro_f1") << " |\n";
    }
    return main.str() + others.str();
}

}  // namespace reproduce
