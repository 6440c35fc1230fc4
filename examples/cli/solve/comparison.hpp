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

/// What a model is judged by: biases are to give good solutions early, and branching a quick proof.
struct Measure {
    const char* key;
    const char* words;
    double Trial::* member;

    static Measure of(bool branching) {
        return branching ? Measure{"seconds", "mean time", &Trial::seconds}
                         : Measure{"primal_integral", "primal integral", &Trial::primal_integral};
    }
};

inline std::string in_words(const hgnn::PairedChange& change) {
    const auto percent = [](double share) {
        return hgnn::tools::concat(std::showpos, std::llround(100 * std::min(share, 1e6)), '%');
    };
    return hgnn::tools::concat(
        percent(change.change),
        std::isfinite(change.high)
            ? " (95% interval: " + percent(change.low) + " to " + percent(change.high) + ")"
            : " (too few programs for an interval)");
}

inline void print_table(const Json& summary) {
    const auto print_row = [](const Json& method, bool keys) {
        for (const auto& [key, value] : method.items()) {
            if (value.is_string()) {
                std::cout << std::left << std::setw(30) << (keys ? key : value.get<std::string>());
            } else {
                std::cout << std::right << std::setw(static_cast<int>(key.size()) + 4)
                          << (keys ? key : value.dump());
            }
        }
        std::cout << '\n';
    };
    print_row(summary[0], true);
    for (const Json& method : summary) {
        print_row(method, false);
    }
}

struct Comparison {
    std::vector<std::string> programs{};
    std::vector<std::string> methods{};
    std::vector<std::vector<Trial>> trials{};  // by program, then by method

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

    /// Of the first method's mean, beside each other's.
    [[nodiscard]] std::vector<hgnn::PairedChange> changes(const Measure& measure) const {
        const auto lists = values(measure.member);
        std::vector<hgnn::PairedChange> all(lists.size() - 1);
        std::transform(lists.begin() + 1, lists.end(), all.begin(),
                       [&](const auto& other) { return hgnn::paired_change(lists[0], other); });
        return all;
    }

    [[nodiscard]] Json changes_json(const Measure& measure) const {
        Json list = Json::array();
        for (const auto& [change, low, high] : changes(measure)) {
            list.push_back({{"beside", methods[list.size() + 1]},
                            {"measure", measure.key},
                            {"change", change},
                            {"low", low},
                            {"high", high}});
        }
        return list;
    }

    /// A sentence for each method after the first.
    [[nodiscard]] std::vector<std::string> changes_in_words(const Measure& measure) const {
        std::vector<std::string> lines(methods.size() - 1);
        for (std::size_t m = 0; const auto& change : changes(measure)) {
            lines[m] = hgnn::tools::concat("The ", measure.words, " of ", methods[0], " is ",
                                           in_words(change), " beside ", methods[m + 1], '.');
            ++m;
        }
        return lines;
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

    [[nodiscard]] std::string html(double seconds, const Measure& measure) const {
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
                            "seconds are geometric means, shifted by 1. Lower is better."),
                    caption(hgnn::tools::join(changes_in_words(measure), " "))),
            box_plot("Primal integral", methods, values(&Trial::primal_integral)),
            box_plot("Gap to the best objective known, percent", methods, values(&Trial::gap)),
            box_plot("Nodes", methods, values(&Trial::nodes)),
            box_plot("Seconds", methods, values(&Trial::seconds)));
    }
};

}  // namespace solve
