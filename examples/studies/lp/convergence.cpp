// Plots violation against iteration for MWU, its network, the trained network and PDHG, as the mean
// over 20 set cover LPs that the training never saw.
// Usage: hgnn_lp_convergence [FILE.html]
#include <iostream>

#include "hgnn/formats/file.hpp"
#include "hgnn/models/smooth_mwu.hpp"
#include "hgnn/report/page.hpp"
#include "hgnn/train/instances.hpp"
#include "studies/lp/budget_cover.hpp"
#include "studies/lp/log_chart.hpp"

namespace convergence {
namespace {

using namespace hgnn;
using examples::Curve;

constexpr Index most_steps = 8192;
constexpr double tests = 20;

Program instance(std::uint64_t seed) {
    return examples::budget_cover({.rows = 200, .columns = 400, .seed = seed});
}

/// Adds one program's share of the mean, for the points after 1, 2, 4, ... iterations.
void add(Curve& curve, const Program& program, const auto& point_after) {
    for (Index steps = 1; steps <= most_steps; steps *= 2) {
        curve.violations[steps] += program.violation(point_after(steps)) / tests;
    }
}

Curve plain_mwu(const std::vector<Program>& programs, double rate) {
    Curve curve{tools::concat("MWU, rate ", rate), "curve c0"};
    for (const Program& program : programs) {
        const UnitSystem system(program);
        Mwu mwu(system, rate);
        add(curve, program, [&](Index steps) {
            while (mwu.steps() < steps) {
                mwu.step();
            }
            return system.point(mwu.mean());
        });
    }
    return curve;
}

Curve exact_network(const std::vector<Program>& programs, double rate) {
    Curve curve{"its network", "curve c1 dashed"};
    for (const Program& program : programs) {
        const UnitSystem system(program);
        const auto output =
            MwuNetwork(system.width(), rate).forward(MwuNetwork::Batch(system), most_steps);
        add(curve, program, [&](Index steps) {
            return system.point(output.iterates.topRows(steps).colwise().mean());
        });
    }
    return curve;
}

Curve pdhg(const std::vector<Program>& programs) {
    Curve curve{"PDHG", "curve c3"};
    for (const Program& program : programs) {
        Pdhg method(program);
        add(curve, program, [&](Index steps) {
            while (method.steps() < steps) {
                method.step();
            }
            return method.x();
        });
    }
    return curve;
}

/// A network of its own for each depth.
Curve trained_networks(const std::vector<Program>& programs) {
    std::vector<UnitSystem> systems;
    std::vector<SmoothMwu<float>::Batch> inputs;
    for (std::uint64_t seed = 1000; seed < 1110; ++seed) {
        inputs.emplace_back(systems.emplace_back(instance(seed)), Purpose::training);
    }
    Curve curve{"trained network", "curve c2"};
    for (const Index rounds : {4, 8, 16, 32}) {
        SmoothMwu<float> model({.rounds = rounds});
        fit_instances(model, inputs, systems, ViolationLoss<float>(),
                      {.batch_size = 4,
                       .validation = 10,
                       .fit = {.epochs = 40, .learning_rate = 0.01, .weight_decay = 0}});
        SmoothMwu<float>::State state;
        for (const Program& program : programs) {
            const UnitSystem system(program);
            const Vector z = model.forward({system, Purpose::inference}, {}, state).cast<double>();
            curve.violations[rounds] += program.violation(system.point(z)) / tests;
        }
    }
    return curve;
}

void run(const std::filesystem::path& file) {
    std::vector<Program> programs;
    while (std::ssize(programs) < static_cast<Index>(tests)) {
        programs.push_back(instance(programs.size()));
    }
    // Far above the proved rate, which would hardly move in so few steps.
    constexpr double rate = 0.5;
    Curve best{"MWU, best rate for each depth", "curve c4", plain_mwu(programs, 0.99).violations};
    for (const double other : {0.9, 0.5, 0.1, 0.01}) {
        for (const auto& [steps, violation] : plain_mwu(programs, other).violations) {
            best.violations[steps] = std::min(best.violations[steps], violation);
        }
    }
    const std::vector curves{plain_mwu(programs, rate), exact_network(programs, rate), best,
                             trained_networks(programs), pdhg(programs)};
    for (const Curve& curve : curves) {
        std::cout << curve.name << ':';
        for (const auto& [steps, violation] : curve.violations) {
            std::cout << "  " << steps << ": " << tools::with_decimals(violation, 3);
        }
        std::cout << '\n';
    }
    tools::write_bytes(file, html::html_page("Set cover within a budget", log_chart(curves)));
    std::cout << "wrote " << file.string() << '\n';
}

}  // namespace
}  // namespace convergence

int main(int argc, char** argv) try {
    if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
        std::cerr << "Usage: hgnn_lp_convergence [FILE.html]\n";
        return 2;
    }
    convergence::run(argc == 2 ? argv[1] : "convergence.html");
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
