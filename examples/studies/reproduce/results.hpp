// The results of the trials: one small file each, and the tables made from them.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <iomanip>
#include <set>
#include <sstream>
#include <string>
#include <utility>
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

/// Of the cells of one data set and size, each trial's with the best validation macro-F1. A trial
/// chooses for itself, since its test vertices are another trial's validation vertices.
inline Cell best_of(const std::vector<Cell>& cells, const Cell& row) {
    Cell best{row.dataset, row.percent, "best", "-"};
    const auto merit = [](const Json& trial) {
        return trial["validation"]["macro_f1"].get<double>();
    };
    for (;;) {
        Json chosen;
        for (const Cell& cell : cells) {
            if (cell.dataset != row.dataset || cell.percent != row.percent) {
                continue;
            }
            if (cell.trials.size() == best.trials.size()) {
                return best;
            }
            const Json& trial = cell.trials[best.trials.size()];
            if (chosen.is_null() || merit(trial) > merit(chosen)) {
                chosen = trial;
                chosen["method"] = cell.method;
            }
        }
        best.trials.push_back(chosen);
    }
}

inline Json summary(const std::vector<Cell>& cells, const Json& settings) {
    std::vector<Cell> all;
    for (std::size_t n = 0; n < cells.size(); ++n) {
        all.push_back(cells[n]);
        if (n + 1 == cells.size() || cells[n + 1].percent != cells[n].percent ||
            cells[n + 1].dataset != cells[n].dataset) {
            all.push_back(best_of(cells, cells[n]));
        }
    }
    std::erase_if(all, [](const Cell& cell) { return cell.trials.empty(); });
    Json list = Json::array();
    for (const Cell& cell : all) {
        Json entry = {{"dataset", cell.dataset},
                      {"train_percent", cell.percent},
                      {"method", cell.method},
                      {"scope", cell.scope},
                      {"trials", cell.trials.size()}};
        for (const char* protocol : protocols) {
            for (const char* metric : {"macro_f1", "micro_f1"}) {
                const auto [mean, deviation] = cell.statistics(concat("/", protocol, "/", metric));
                entry[protocol][metric] = {{"mean", mean}, {"deviation", deviation}};
            }
        }
        if (const auto paper = paper_figures(cell.dataset, cell.percent, cell.method)) {
            entry["paper"] = {{"macro_f1", (*paper)[0]}, {"micro_f1", (*paper)[1]}};
        }
        for (std::size_t n = 0; cell.method == "best" && n < cell.trials.size(); ++n) {
            entry["chosen"].push_back(cell.trials[n]["method"]);
        }
        list.push_back(entry);
    }
    return {{"settings", settings}, {"cells", list}};
}

inline std::string markdown(const Json& summary) {
    std::ostringstream text;
    text
        << "The result is on held-out vertices. \"Leaking\" also counts the training vertices, and "
           "is "
           "only there to be\ncompared with the paper. \"best\" is each trial's best method on its "
           "validation vertices.\n\n"
           "| Data | Training | Method | Scope | Trials | Macro-F1 | Leaking | Paper | Micro-F1 | "
           "Leaking | Paper |\n|---|---|---|---|---|---|---|---|---|---|---|\n";
    for (const Json& cell : summary["cells"]) {
        const auto figure = [&](const std::string& pointer) {
            const Json::json_pointer where(pointer);
            return cell.contains(where)
                       ? concat(std::fixed, std::setprecision(1), cell[where].get<double>())
                       : "";
        };
        text << "| " << cell["dataset"].get<std::string>() << " | " << cell["train_percent"]
             << "% | " << cell["method"].get<std::string>();
        for (const char* before = ": ";
             const auto& name : cell.value("chosen", std::set<std::string>())) {
            text << std::exchange(before, ", ") << name;
        }
        text << " | " << cell["scope"].get<std::string>() << " | " << cell["trials"] << " |";
        for (const std::string metric : {"macro_f1", "micro_f1"}) {
            text << ' ' << figure("/held_out/" + metric + "/mean")
                 << (cell["trials"] > 1 ? " ± " + figure("/held_out/" + metric + "/deviation") : "")
                 << " | " << figure("/with_training/" + metric + "/mean") << " | "
                 << figure("/paper/" + metric) << " |";
        }
        text << '\n';
    }
    return text.str();
}

}  // namespace reproduce
