// Times a training step of NBFNet and saves what a peer needs to repeat it, or times
// recommendations: single ones, or those for everyone in a shop and in one ten times its size.
// Usage: hgnn_bench_links step TRIPLES FOLDER
//        hgnn_bench_links recommend RUN DATASET
//        hgnn_bench_links everyone CUSTOMERS PRODUCTS
#include <iostream>
#include <map>

#include "hgnn/graph/graph_builder.hpp"
#include "hgnn/models/nbfnet.hpp"
#include "hgnn/tasks/any_data.hpp"
#include "hgnn/tasks/links/link_task.hpp"
#include "hgnn/tasks/links/recommender.hpp"
#include "hgnn/tasks/links/train_links.hpp"
#include "measure.hpp"
#include "support/json_output.hpp"

namespace {

using namespace hgnn;

void save_for_peer(const std::filesystem::path& file, const LinkGraph<float>& graph,
                   std::span<const LinkQuery> queries, const Matrix<float>& scores) {
    std::map<std::string, std::vector<Vertex>> lists;
    for (Vertex from = 0; from < graph.edges().rows(); ++from) {
        for (const auto [to, type] : graph.edges().row(from)) {
            lists["from"].push_back(from);
            lists["to"].push_back(to);
            lists["type"].push_back(type);
        }
    }
    for (const LinkQuery& query : queries) {
        lists["sources"].push_back(query.vertex);
        lists["steps"].push_back(step_number(query.step));
        lists["answers"].push_back(query.answers[0]);
    }
    detail::TensorWriter writer;
    for (const auto& [name, list] : lists) {
        writer.add_integers(name, list);
    }
    writer.add<float>("scores", scores);
    detail::write_bytes(file, writer.bytes());
}

void time_link_step(const std::string& triples, const std::filesystem::path& folder) {
    using Network = NbfNet<float>;
    const Dataset<float> data = load_dataset(triples);
    const LinkTask task(data);
    const LinkGraph<float>& graph = task.validation().graph();
    detail::LinkLessons lessons(task.parts(), task.validation(), Network::lesson);
    lessons.queries.sample(Network::usual_batch_size, 0);
    std::vector<LinkQuery> queries;
    std::vector<RankingTarget> targets;
    for (Index n = 0; n < lessons.queries.size(); ++n) {
        queries.push_back(lessons.queries[n]);
        targets.push_back({0, graph.candidates().count, {queries.back().answers[0]}});
    }
    examples::Json result;
    for (const auto& [name, options] :
         {std::pair("whole", NbfNetOptions{.keep = 0}), std::pair("pruned", NbfNetOptions())}) {
        Network model(task.shape_for<Network>(options), options);
        const Network::View view = model.view(graph);
        Network::State state;
        AdamState<float> adam;
        Matrix<float> gradient(std::ssize(queries), graph.candidates().count);
        const auto forward = [&](const Network::Batch& batch) {
            return model.forward(batch, {.training = true}, state);
        };
        result[name] = benchmarks::median_seconds(15, [&] {
            const Network::Batch batch = model.batch(view, {queries, Purpose::training});
            RankingLoss<float>()(forward(batch), targets, gradient);
            model.backward(batch, state, gradient);
            adam_step(parameters(model), {}, adam);
        });
        if (options.keep == 0) {
            save_parameters(folder / "model.safetensors", model);
            save_for_peer(folder / "batch.safetensors", graph, queries,
                          forward(model.batch(view, {queries})));
        }
    }
    examples::print(result);
}

void time_recommendations(const std::string& folder, const std::string& source) {
    constexpr Index count = 300;
    auto run = load_link_run(folder);
    auto data = load_data_for(run, source);
    const Recommender recommender(std::move(run), std::move(data));
    const std::vector<std::string> ids = recommender.sources();
    const ScopedThreads one(1);
    std::vector<double> milliseconds;
    for (Index n = 0; n < count; ++n) {
        const examples::Stopwatch stopwatch;
        static_cast<void>(recommender.recommend(ids[n * std::ssize(ids) / count]));
        milliseconds.push_back(1000 * stopwatch.seconds());
    }
    examples::print({{"median_ms", benchmarks::quantile(milliseconds, 0.5)},
                     {"p99_ms", benchmarks::quantile(milliseconds, 0.99)}});
}

/// Each customer buys 20 times: half among all products, and half in a taste of 200 products. In
/// both, the n-th product is chosen about 1 / sqrt(n) as often as the first.
LinkDataset<> generated_shop(Index customers, Index products) {
    constexpr Index taste = 200;
    GraphBuilder builder;
    builder.add_edge_type("buys", "customer", "product");
    Random random(1);
    const auto skewed = [&](Index count) {
        return static_cast<Index>(std::pow(random.uniform(), 2) * static_cast<double>(count));
    };
    for (Index customer = 0; customer < customers; ++customer) {
        const Index first = random.below(products);
        for (int n = 0; n < 20; ++n) {
            const Index product =
                n % 2 == 0 ? skewed(products) : (first / taste * taste + skewed(taste)) % products;
            builder.add_edge("buys", std::to_string(customer), std::to_string(product));
        }
    }
    HeteroGraph graph = std::move(builder).build();
    Features<float> features(graph);
    return LinkDataset<>({.graph = std::move(graph),
                          .features = std::move(features),
                          .labels = {},
                          .links = LinkTargets{{0}}});
}

void time_everyone(Index customers, Index products) {
    const LinkDataset<> first = generated_shop(customers, products);
    const auto run = train_planned(first, plan_run(first, {.settings = {{"epochs", 1}}}));
    std::vector<double> seconds;
    for (const Index times : {1, 10}) {
        const auto shop = make_predictor(run, generated_shop(times * customers, times * products));
        const examples::Stopwatch stopwatch;
        static_cast<void>(shop.recommend_all(shop.sources()));
        seconds.push_back(stopwatch.seconds());
    }
    examples::print({{"seconds", seconds}, {"ratio", seconds[1] / seconds[0]}});
}

}  // namespace

int main(int argc, char** argv) try {
    const std::string what = argc == 4 ? argv[1] : "";
    detail::require(what == "step" || what == "recommend" || what == "everyone",
                    "usage: hgnn_bench_links step TRIPLES FOLDER, recommend RUN DATASET, or "
                    "everyone CUSTOMERS PRODUCTS");
    if (what == "step") {
        time_link_step(argv[2], argv[3]);
    } else if (what == "everyone") {
        time_everyone(std::stol(argv[2]), std::stol(argv[3]));
    } else {
        time_recommendations(argv[2], argv[3]);
    }
} catch (const std::exception& error) {
    std::cerr << "hgnn_bench_links: " << error.what() << '\n';
    return 2;
}
