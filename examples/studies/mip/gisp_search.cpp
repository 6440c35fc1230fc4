// Finds good solutions of GISP programs far faster than a general solver, and saves them where
// `hgnn mip label` and `hgnn mip evaluate` look.
// Usage: hgnn_gisp_search FOLDER
#include <iostream>
#include <set>

#include "cli/solve/folder.hpp"
#include "hgnn/core/random.hpp"
#include "hgnn/tables/solution_files.hpp"

namespace gisp_search {
namespace {

using namespace hgnn;

/// A Metropolis walk over the feasible sets of vertices.
class Search {
public:
    explicit Search(const Program& program)
        : program_(program), edges_(program.variables()), gains_(program.terms().objective) {
        const ProgramTerms& terms = program.terms();
        vertices_ = (terms.objective.array() > 0).count();
        for (Index j = 0; j < program.rows(); ++j) {
            const auto row = program.matrix().row(j);
            tools::require<DataError>(
                terms.sense == Sense::maximize && (row.size() == 2 || row.size() == 3) &&
                    row[1] < vertices_ && (row.size() == 2 || row[2] >= vertices_),
                "the program is not one that hgnn mip generate gisp writes");
            const Vertex removal = row.size() == 3 ? row[2] : permanent;
            edges_[row[0]].push_back({row[1], removal});
            edges_[row[1]].push_back({row[0], removal});
        }
        tools::require<DataError>(vertices_ > 0, "no variable of the program has a revenue");
        chosen_.resize(vertices_);
        conflicts_.resize(vertices_);
        conflict_sum_.resize(vertices_);
    }

    /// The best distinct solutions that the walk meets.
    std::vector<Vector> run(Index steps, std::size_t count) {
        std::set<std::pair<double, std::vector<bool>>> best;
        const double revenue = gains_.maxCoeff();
        Random random(0);
        for (Index step = 0; step < steps; ++step) {
            // Cools again and again, so that the pool is not one neighbourhood.
            constexpr Index period = 100'000;
            const double temperature =
                revenue * (0.25 - 0.17 * static_cast<double>(step % period) / period);
            const Index v = random.below(vertices_);
            const bool swaps = !chosen_[v] && conflicts_[v] == 1;
            if (!chosen_[v] && conflicts_[v] > 1) {
                continue;
            }
            const double change =
                chosen_[v] ? -gains_[v] : gains_[v] - (swaps ? gains_[conflict_sum_[v]] : 0);
            if (change < 0 && random.uniform() >= std::exp(change / temperature)) {
                continue;
            }
            if (swaps) {
                flip(conflict_sum_[v]);
            }
            flip(v);
            if (best.size() < count || value_ > best.begin()->first) {
                best.emplace(value_, chosen_);
            }
            if (best.size() > count) {
                best.erase(best.begin());
            }
        }
        std::vector<Vector> solutions;
        solutions.reserve(best.size());
        for (const auto& found : best) {
            solutions.push_back(solution(found.second));
        }
        std::ranges::reverse(solutions);
        return solutions;
    }

private:
    static constexpr Vertex permanent = -1;

    struct Edge {
        Vertex other;
        Vertex removal;  // its variable y
    };

    void flip(Index v) {
        const int sign = chosen_[v] ? -1 : 1;
        chosen_[v] = !chosen_[v];
        value_ += sign * gains_[v];
        for (const auto& [other, removal] : edges_[v]) {
            if (removal == permanent) {
                conflicts_[other] += sign;
                conflict_sum_[other] += sign * v;
            } else {
                gains_[other] += sign * program_.terms().objective[removal];
            }
        }
    }

    [[nodiscard]] Vector solution(const std::vector<bool>& chosen) const {
        Vector x = Vector::Zero(program_.variables());
        for (Index v = 0; v < vertices_; ++v) {
            x[v] = chosen[v] ? 1 : 0;
            for (const auto& [other, removal] : edges_[v]) {
                if (chosen[v] && chosen[other] && removal != permanent) {
                    x[removal] = 1;
                }
            }
        }
        return x;
    }

    const Program& program_;
    Index vertices_ = 0;
    std::vector<std::vector<Edge>> edges_;
    Vector gains_;  // a vertex's revenue, less the cost of its edges to the chosen ones
    std::vector<bool> chosen_;
    std::vector<int> conflicts_;       // its chosen neighbours along permanent edges
    std::vector<Index> conflict_sum_;  // the sum of their numbers, so a single one is known
    double value_ = 0;
};

}  // namespace
}  // namespace gisp_search

int main(int argc, char** argv) try {
    hgnn::tools::require(argc == 2 && argv[1][0] != '-', "Usage: hgnn_gisp_search FOLDER");
    const auto files = solve::programs_in(argv[1]);
    solve::on_all_threads("searching", std::ssize(files), [&](hgnn::Index n) {
        if (!exists(solve::solutions_of(files[n]))) {
            const hgnn::Program program = hgnn::read_program_file(files[n]).program;
            write_solutions(solve::solutions_of(files[n]), program,
                            gisp_search::Search(program).run(5'000'000, 1000));
        }
    });
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
