#include "support/team.hpp"

#include <thread>

#include "hgnn/graph/generators.hpp"
#include "hgnn/models.hpp"
#include "hgnn/relations/relation_set.hpp"
#include "hgnn/train/vertex_task.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEST_CASE("a team trains as one process does, with each relation on one member") {
    auto data = academic_graph<float>({.authors = 24, .width = 4});
    data.features.set("paper", data.features["paper"].leftCols(3));  // so that it is projected
    const auto paths = relation_paths(data.graph, {.order = 2, .from = "author"});
    const Index batch_size = GENERATE(0, 5);
    struct Trained {
        FitResult result;
        std::vector<bool> built;
    };
    const auto train = [&](const Team* team) {
        const ScopedThreads one(1);
        Regather<float> model(
            paths, data.features.widths(),
            {.classes = 4, .hidden = 4, .semantic_width = 3, .projection = 4, .neighbors = {3}});
        const VertexTask task(data.graph, data.features, data.labels,
                              {.train = 0.5, .batch_size = batch_size, .team = team});
        Trained trained{fit(model, task, {.epochs = 3, .learning_rate = 0.05}), {}};
        BatchRequest request = task.request(task.split().train);
        request.team = team;
        for (const Block& block : model.batch(data.graph, data.features, request).blocks) {
            trained.built.push_back(block.relation.entries() > 0);
        }
        return trained;
    };
    Partner::Table table;
    const Partner first(table, 0);
    const Partner second(table, 1);
    Trained other;
    std::thread thread([&] { other = train(&second); });
    const Trained own = train(&first);
    thread.join();

    const Trained alone = train(nullptr);
    CHECK(own.result.history == other.result.history);
    for (Index epoch = 0; epoch < 3; ++epoch) {
        const EpochRecord& expected = alone.result.history.at(epoch);
        CHECK_THAT(own.result.history.at(epoch).train_loss, near(expected.train_loss, 1e-5));
        CHECK_THAT(*own.result.history.at(epoch).validation_loss,
                   near(*expected.validation_loss, 1e-5));
    }
    other.built.flip();
    CHECK(own.built == other.built);
    CHECK_THAT(static_cast<double>(std::ranges::count(own.built, true)), near(2.5, 0.5));
}

/// Trains a model with two members and alone, and returns the largest difference of their losses.
template <VertexModel M>
double loss_lost_by_dividing(const Dataset<float>& data, const typename M::Options& options) {
    const VertexShape shape{
        relation_paths(data.graph, {.order = 2, .from = "author", .round_trips = true}),
        data.features.widths(), "author", data.labels.classes()};
    const auto train = [&](const Team* team) {
        const ScopedThreads one(1);
        M model(shape, options);
        // So small a batch leaves a member without any example now and then.
        return fit(
            model,
            VertexTask(
                data.graph, data.features, data.labels,
                {.train = 0.5, .class_weights = {1, 2, 3, 4}, .batch_size = 3, .team = team}),
            {.epochs = 2, .learning_rate = 0.002});
    };
    Partner::Table table;
    const Partner first(table, 0);
    const Partner second(table, 1);
    FitResult other;
    std::thread thread([&] { other = train(&second); });
    const FitResult own = train(&first);
    thread.join();
    const FitResult alone = train(nullptr);
    CHECK(own.history == other.history);
    CHECK(own.test.micro_f1 == alone.test.micro_f1);
    double worst = 0;
    for (Index epoch = 0; epoch < 2; ++epoch) {
        const EpochRecord& expected = alone.history.at(epoch);
        worst = std::max(
            {worst, std::abs(own.history.at(epoch).train_loss - expected.train_loss),
             std::abs(*own.history.at(epoch).validation_loss - *expected.validation_loss)});
    }
    return worst;
}

TEST_CASE("a team that divides the examples has one process's losses") {
    const auto data = academic_graph<float>({.authors = 40, .width = 4});
    CHECK(loss_lost_by_dividing<PathModel<float>>(data, {.hidden = 8}) < 1e-5);
    CHECK(loss_lost_by_dividing<Logistic<float>>(data, {}) < 1e-5);
    CHECK(loss_lost_by_dividing<Gat<float>>(data, {.dropout = 0, .attention_dropout = 0}) < 1e-5);
    CHECK(loss_lost_by_dividing<Rgcn<float>>(data, {.hidden = 8, .dropout = 0, .neighbors = 2}) <
          1e-5);
    CHECK(loss_lost_by_dividing<Hgt<float>>(data, {.hidden = 2, .dropout = 0}) < 1e-5);
    CHECK(loss_lost_by_dividing<SimpleHgn<float>>(
              data, {.hidden = 2, .dropout = 0, .attention_dropout = 0}) < 1e-5);
    CHECK(loss_lost_by_dividing<Gtn<float>>(data, {.hidden = 8, .dropout = 0}) < 1e-5);
    CHECK(loss_lost_by_dividing<HetGnn<float>>(data, {.hidden = 8, .dropout = 0}) < 1e-5);
}

TEST_CASE("a member of a team holds only its share of the channels") {
    const auto data = academic_graph<float>({.authors = 40, .width = 4});
    const PathModel<float> model(relation_paths(data.graph, {.order = 1, .from = "author"}),
                                 data.features.widths(), {.classes = 4});
    Partner::Table table;
    const Partner member(table, 1);
    const auto prepare = [&](const Team* team) {
        constexpr std::size_t row_bytes = sizeof(float) * (4 + 4 + 1);
        return VertexTask(data.graph, data.features, data.labels,
                          {.memory_budget = 20 * row_bytes, .team = team})
            .prepared_for(model);
    };
    CHECK_NOTHROW(prepare(&member));
    CHECK_FAILS(LimitError, "channels need", prepare(nullptr));
}

TEST_CASE("mini-batches with sampled neighbours learn the demo, and visit each vertex once") {
    const auto data = academic_graph<float>({.authors = 200});
    Regather<float> model(relation_paths(data.graph, {.order = 2, .from = "author"}),
                          data.features.widths(),
                          {.classes = 4,
                           .hidden = 8,
                           .semantic_width = 4,
                           .dropout = 0,
                           .attention_dropout = 0,
                           .neighbors = {.entries = 4}});
    const VertexTask task(data.graph, data.features, data.labels, {.train = 0.5, .batch_size = 30});
    std::vector<Index> sizes;
    Matrix<double> seen = Matrix<double>::Zero(1, 4);
    const auto module = erase_type<VertexModule<float>>(model);
    task.batches(*module, 0).training(0, [&](const detail::Opaque& any, const auto& targets) {
        const auto& batch = any.as<Regather<float>::Batch>();
        sizes.push_back(batch.blocks[0].relation.rows());
        seen += dense(targets.classes).colwise().sum();
        for (const Block& block : batch.blocks) {
            CHECK(block.relation.entries() <= 25 * (4 + 1));
        }
    });
    CHECK(sizes == std::vector<Index>(4, 25));
    CHECK(distance(seen, Matrix<double>::Constant(1, 4, 25)) == 0);
    CHECK(fit(model, task, {.epochs = 8, .learning_rate = 0.03}).test.micro_f1 > 85);
}

}  // namespace
}  // namespace testing
