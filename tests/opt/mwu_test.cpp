#include "hgnn/models/smooth_mwu.hpp"
#include "hgnn/opt/solve_mwu.hpp"
#include "hgnn/train/instances.hpp"
#include "studies/lp/budget_cover.hpp"
#include "support/catch.hpp"
#include "support/gradient_check.hpp"
#include "support/programs.hpp"

namespace testing {
namespace {

using namespace hgnn;

/// MWU as the textbook has it, with nothing of the library's.
struct PlainMwu {
    PlainMwu(Matrix<double> matrix, Vector sides)
        : a(std::move(matrix)), b(std::move(sides)), w(filled(a.rows(), 1)), x(a.cols()) {
        for (Index j = 0; j < a.rows(); ++j) {
            width = std::max(
                {width, a.row(j).cwiseMax(0).sum() - b[j], b[j] - a.row(j).cwiseMin(0).sum()});
        }
    }

    void step(double rate) {
        p = w / w.sum();
        for (Index i = 0; i < a.cols(); ++i) {
            x[i] = a.col(i).dot(p) > 0 ? 1 : 0;
        }
        for (Index j = 0; j < a.rows(); ++j) {
            w[j] *= 1 - rate * (a.row(j).dot(x) - b[j]) / width;
        }
    }

    Matrix<double> a;
    Vector b, w, x, p;
    double width = 0;
};

TEST_CASE("the MWU network and the solver follow a plain loop at every step") {
    Random random(1);
    for (const double rate : {0.01, 0.1, 0.5}) {
        const Program program = random_system(12, 9, 0.01, random);
        const UnitSystem system(program);
        PlainMwu plain(dense(program.matrix()), program.terms().row_lower);
        Mwu mwu(system, rate);
        const Index rounds = 300;
        const auto output =
            MwuNetwork(system.width(), rate).forward(MwuNetwork::Batch(system), rounds);
        double worst = 0;
        for (Index t = 0; t < rounds; ++t) {
            plain.step(rate);
            mwu.step();
            worst = std::max({worst, distance(output.weights.row(t).transpose(), plain.p),
                              distance(output.iterates.row(t).transpose(), plain.x),
                              distance(mwu.weights(), plain.p), distance(mwu.iterate(), plain.x)});
        }
        CHECK(worst < 1e-10);
        CHECK(output.iterates.row(0) != output.iterates.colwise().mean());
    }
}

TEST_CASE("MWU answers random systems within its bound, with a point or a proof") {
    Random random(2);
    for (int n = 0; n < 40; ++n) {
        const bool feasible = n % 2 == 0;
        const Program program =
            random_system(2 + random.below(6), 1 + random.below(6), feasible ? 0 : -0.5, random);
        const LpResult result = mwu_feasibility(program, {.epsilon = 0.4});
        CHECK(result.iterations <= mwu_iteration_bound(UnitSystem(program), 0.4));
        REQUIRE(result.status == (feasible ? Status::feasible : Status::infeasible));
        const Matrix<double> a = dense(program.matrix());
        const Vector& b = program.terms().row_lower;
        if (feasible) {
            CHECK((b - a * result.x).maxCoeff() <= 0.4 + 1e-12);
            CHECK((result.x.array() >= 0 && result.x.array() <= 1).all());
        } else {
            CHECK(result.certificate.minCoeff() >= 0);
            CHECK((a.transpose() * result.certificate).cwiseMax(0).sum() <
                  result.certificate.dot(b));
            CHECK(proves_infeasible(program, result.certificate));
        }
    }
}

TEST_CASE("100 x = 30 needs the square of the width, and the mean of the iterates") {
    const Program program(Matrix<double>{{100}, {-100}},
                          {.row_lower = vector_of({30, -30}), .upper = filled(1, 1)});
    const UnitSystem system(program);
    CHECK(system.width() == 70);
    CHECK(mwu_iteration_bound(system, 10) == 136);
    Mwu mwu(system, mwu_rate(system, 10));
    while (mwu.steps() < 136) {
        mwu.step();
        CHECK((mwu.steps() > 2 || mwu.violation() >= 20));
    }
    CHECK(program.violation(mwu.mean()) <= 10);
    const LpResult result = mwu_feasibility(program, {.epsilon = 10});
    CHECK(result.status == Status::feasible);
    CHECK(result.iterations < 136);
}

TEST_CASE("rows that fall short by little need fewer steps") {
    const UnitSystem cover(
        {Matrix<double>::Ones(3, 21), {.row_lower = filled(3, 1), .upper = filled(21, 1)}});
    CHECK(mwu_iteration_bound(cover, 0.1) == 17578);  // 8 * 1 * 20 * ln 3 / 0.01
}

TEST_CASE("rounding proves nothing where b = A 1") {
    Random random(3);
    int rounded_below = 0;
    for (int n = 0; n < 200; ++n) {
        const Matrix<double> a = random_matrix(6, 8, random).cwiseAbs() * std::pow(10, n % 13 - 6);
        const Vector b = a.rowwise().reverse().rowwise().sum();
        const Program program(a, {.row_lower = b, .upper = filled(8, 1)});
        const Vector p = filled(6, 1.0 / 6);
        rounded_below += (a.transpose() * p).sum() < p.dot(b) ? 1 : 0;
        CHECK_FALSE(proves_infeasible(program, p));
        CHECK(mwu_feasibility(program).status == Status::feasible);
    }
    CHECK(rounded_below > 10);
}

TEST_CASE("weights survive a run in which their products would underflow") {
    const UnitSystem system({Matrix<double>{{1, 0}, {0, 1}, {0, -1}},
                             {.row_lower = vector_of({0.1, 0.2, -0.8}), .upper = filled(2, 1)}});
    Mwu mwu(system, 0.9);
    PlainMwu plain(dense(system.matrix()), system.b());
    while (mwu.steps() < 5000) {
        mwu.step();
        plain.step(0.9);
    }
    CHECK(plain.w.maxCoeff() < 1e-300);
    CHECK_THAT(mwu.weights().sum(), near(1));
    CHECK_THAT(mwu.mean()[1], near(0.5, 0.01));
}

TEST_CASE("bisection maximises over ranges and a shifted box") {
    const LpResult result = solve_mwu(small_lp(), {.epsilon = 0.02});
    REQUIRE(result.status == Status::optimal);
    CHECK(result.violation <= 0.02);
    CHECK(*result.bound >= 21);
    CHECK(*result.bound - *result.objective <= 0.02 * *result.objective);
    CHECK(*result.objective <= 21 + 3 * 0.02);  // the duals add up to 3

    const Program impossible = small_lp().with_row(vector_of({1, 0}), 4, infinity);
    CHECK(proves_infeasible(impossible, solve_mwu(impossible).certificate));
    const Program no_rows(Matrix<double>(0, 1),
                          {.objective = filled(1, -1), .upper = filled(1, 2)});
    CHECK_THAT(*solve_mwu(no_rows).objective, near(-2, 0.02));
}

TEST_CASE("MWU names an unbounded variable, and stops at its limits") {
    const Program open(Matrix<double>{{1, -1}}, {.row_lower = filled(1, 1),
                                                 .upper = vector_of({1, infinity}),
                                                 .variable_names = {"oil", "gas"}});
    CHECK_FAILS(ArgumentError, "'gas' has no upper bound", solve_mwu(open));
    CHECK_FAILS(ArgumentError, "epsilon", solve_mwu(small_lp(), {.epsilon = 0}));
    CHECK(solve_mwu(small_lp(), {.limits = {.iterations = 2}}).status == Status::feasible);
    const LpResult stopped =
        solve_mwu(small_lp().with_row(vector_of({1, 0}), 2, 2), {.limits = {.iterations = 1}});
    CHECK(stopped.status == Status::limit);
    CHECK(stopped.iterations == 1);
    CHECK_FALSE(stopped.objective);
    const LpLimits cancel{.progress = [](const Progress&) { return false; }};
    CHECK_FAILS(Cancelled, "solving", solve_mwu(small_lp(), {.limits = cancel}));
}

TEST_CASE("the smooth network's gradients, and those of its loss, match central differences") {
    Random random(4);
    const UnitSystem system(random_system(6, 5, 0.1, random));
    SmoothMwu<double> model({.rounds = 3});
    CHECK(check_gradient(model, {system, Purpose::training}).error < gradient_tolerance);

    Matrix<double> z = random_matrix(5, 1, random);
    Matrix<double> gradient(5, 1);
    Matrix<double> unused(5, 1);
    const ViolationLoss<double> loss(2);
    loss(z, system, gradient);
    CHECK(central_difference_error(z, gradient, [&] { return loss(z, system, unused); }) <
          gradient_tolerance);
}

TEST_CASE("both networks answer a system without rows") {
    const UnitSystem system(Program(Matrix<double>(0, 1), {.upper = filled(1, 2)}));
    CHECK(MwuNetwork(1, 0.1).forward(MwuNetwork::Batch(system), 2).iterates.isZero());
    SmoothMwu<double>::State state;
    const SmoothMwu<double> model({.rounds = 2});
    const double start = 1 / (1 + std::exp(4.0));  // no message moves it
    CHECK_THAT(model.forward({system, Purpose::training}, {}, state)(0, 0), near(start));
}

TEST_CASE("the trained network beats MWU at equal depth, on any number of threads", "[slow]") {
    const auto instance = [](std::uint64_t seed) {
        return examples::budget_cover({.rows = 40, .columns = 80, .density = 0.1, .seed = seed});
    };
    std::vector<UnitSystem> systems;
    std::vector<SmoothMwu<double>::Batch> inputs;
    while (systems.size() < 24) {
        inputs.emplace_back(systems.emplace_back(instance(systems.size())), Purpose::training);
    }
    const auto train = [&](int threads) {
        const ScopedThreads scope(threads);
        SmoothMwu<double> model({.rounds = 12});
        fit_instances(
            model, inputs, systems, ViolationLoss<double>(),
            {.batch_size = 5, .validation = 3, .fit = {.epochs = 25, .learning_rate = 0.02}});
        return model;
    };
    const SmoothMwu<double> model = train(1);
    const SmoothMwu<double> threaded = train(3);
    CHECK(parameters(model)[0]->value == parameters(threaded)[0]->value);
    double trained = 0;
    double untrained = 0;
    for (std::uint64_t seed = 100; seed < 110; ++seed) {
        const Program program = instance(seed);
        const UnitSystem system(program);
        SmoothMwu<double>::State state;
        const auto violation = [&](const SmoothMwu<double>& of) {
            return program.violation(of.forward({system, Purpose::inference}, {}, state));
        };
        trained += violation(model);
        untrained += violation(SmoothMwu<double>({.rounds = 12}));
        for (const double rate : {0.01, 0.1, 0.5, 0.99}) {
            Mwu mwu(system, rate);
            while (mwu.steps() < 12) {
                mwu.step();
            }
            CHECK(violation(model) < mwu.violation());
        }
    }
    CHECK(trained < untrained / 2);
}

}  // namespace
}  // namespace testing
