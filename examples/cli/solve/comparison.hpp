// Several methods on several programs: their measures, and the report of them.
#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "cli/solve/box_plot.hpp"
#include "cli/solve/common.hpp"
#include "hgnn/opt/mip_result.hpp"
#include "hgnn/report/page.hpp"

namespace solve {

/// One method on one program.
struct Trial {
    std::string status;
    std::optional<double> objective;
    std::optional<double> bound;
    double nodes = 0;
    double seconds = 0;
    std::vector<hgnn::Incumbent> incumbents;

    double primal_integral = 0;
    double gap = 0;       // percent, to the best objective known
    double dual_gap = 0;  // percent, to its own bound
    double wins = 0;

    [[nodiscard]] bool solved() const { return status != "feasible" && status != "limit"; }
};

/// Fills in the measures of the trials on one program. The winner is the first to finish, or, if
/// none did, the one with the lowest primal integral.
inline void measure(std::vector<Trial>& trials, double direction, std::optional<double> best,
                    double seconds) {
    if (std::ranges::count(trials, "optimal", &Trial::status) > 0) {
        best.reset();  // only its tolerance lets a solution from elsewhere beat a proved optimum
    }
    for (const Trial& trial : trials) {
        if (trial.objective && (!best || direction * (*trial.objective - *best) < 0)) {
            best = trial.objective;
        }
    }
    for (Trial& trial : trials) {
        const auto gap_to = [&](const std::optional<double>& other) {
            if (trial.objective && other) {
                return 100 * hgnn::relative_gap(*trial.objective, *other);
            }
            return trial.solved() ? 0.0 : 100.0;
        };
        trial.gap = gap_to(best);
        trial.dual_gap = gap_to(trial.bound);
        trial.primal_integral = primal_integral(trial.incumbents, best.value_or(0),
                                                trial.solved() ? trial.seconds : seconds);
    }
    Trial& winner = *std::ranges::min_element(trials, {}, [](const Trial& trial) {
        return std::tuple(!trial.solved(), trial.solved() ? trial.seconds : trial.primal_integral);
    });
    winner.wins = winner.solved() || winner.objective ? 1 : 0;
}

struct Comparison {
    std::vector<std::string> programs;
    std::vector<std::string> methods;
    std::vector<std::vector<Trial>> trials;  // by program, then by method

    /// By method, then by program.
    [[nodiscard]] std::vector<std::vector<double>> values(const auto& member) const {
        std::vector<std::vector<double>> lists(methods.size());
        for (const auto& row : trials) {
            for (std::size_t m = 0; m < methods.size(); ++m) {
                lists[m].push_back(std::invoke(member, row[m]));
            }
        }
        return lists;
    }

    [[nodiscard]] Json summary() const {
        Json list = Json::array();
        for (std::size_t m = 0; m < methods.size(); ++m) {
            const auto sum = [&](const auto& member) {
                const std::vector<double> own = values(member)[m];
                return std::accumulate(own.begin(), own.end(), 0.0);
            };
            const auto rounded = [](double value) { return std::round(1e3 * value) / 1e3; };
            const auto count = static_cast<double>(programs.size());
            list.push_back(
                {{"method", methods[m]},
                 {"primal_integral", rounded(sum(&Trial::primal_integral) / count)},
                 {"gap", rounded(sum(&Trial::gap) / count)},
                 {"dual_gap", rounded(sum(&Trial::dual_gap) / count)},
                 {"nodes", std::llround(hgnn::shifted_geometric_mean(values(&Trial::nodes)[m]))},
                 {"seconds", rounded(hgnn::shifted_geometric_mean(values(&Trial::seconds)[m]))},
                 {"solved", std::llround(sum(&Trial::solved))},
                 {"wins", std::llround(sum(&Trial::wins))}});
        }
        return list;
    }

    [[nodiscard]] std::string csv() const {
        using namespace hgnn::tools;
        const auto cell = [](std::optional<double> value) { return value ? shortest(*value) : ""; };
        std::string text =
            "program,method,status,objective,bound,primal_integral,gap,dual_gap,nodes,seconds,"
            "win\n";
        for (std::size_t p = 0; p < programs.size(); ++p) {
            for (std::size_t m = 0; const Trial& t : trials[p]) {
                text += join(std::vector{csv_cell(programs[p]), csv_cell(methods[m++]), t.status,
                                         cell(t.objective), cell(t.bound), cell(t.primal_integral),
                                         cell(t.gap), cell(t.dual_gap), cell(t.nodes),
                                         cell(t.seconds), cell(t.wins)},
                             ",");
                text += '\n';
            }
        }
        return text;
    }

    [[nodiscard]] std::string html(double seconds) const {
        using namespace hgnn::html;
        Markup headings;
        std::vector<Markup> rows;
        for (const Json& method : summary()) {
            Markup cells;
            for (const auto& [key, value] : method.items()) {
                cells += value.is_string() ? text_cell(value.get<std::string>())
                                           : number_cell(value.dump());
                if (rows.empty()) {
                    headings += value.is_string() ? text_heading(key) : number_heading(key);
                }
            }
            rows.push_back(table_row(cells));
        }
        return html_page(
            concat(programs.size(), " programs, ", seconds, " s each"),
            element("section", {}, folding_table(table_row(headings), rows),
                    caption("The primal integral and the gaps, in percent, are means. Nodes and "
                            "seconds are geometric means, shifted by 1. Lower is better.")),
            box_plot("Primal integral", methods, values(&Trial::primal_integral)),
            box_plot("Gap to the best objective known, percent", methods, values(&Trial::gap)),
            box_plot("Nodes", methods, values(&Trial::nodes)),
            box_plot("Seconds", methods, values(&Trial::seconds)));
    }
};

}  // namespace solve
