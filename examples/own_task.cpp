// A task of your own: a number for each graph. The built-in GIN learns it, and the library does the
// training, the checkpoints, the report, the run folder and the serving.
// Usage: hgnn_own_task RUN
#include <hgnn/graph/make_graph_set.hpp>
#include <hgnn/models/gin.hpp>
#include <hgnn/run/task_predictor.hpp>
#include <hgnn/run/train_task.hpp>
#include <hgnn/train/graph_task.hpp>
#include <iostream>

namespace own_task {

using hgnn::Index;
using hgnn::Matrix;
using hgnn::Vertex;
using Chosen = std::span<const Vertex>;

struct GraphNumbers {
    static constexpr std::string_view name = "graph-numbers";
    using Shape = hgnn::GraphShape;
    using Options = hgnn::TaskRunOptions;
    using Answer = double;

    struct Data {
        hgnn::GraphSet graphs;
        Matrix<float> features;  // a row per vertex
        Matrix<float> numbers;   // a row per graph; prediction needs none
    };

    struct Scores {
        double mae = 0;
        static void visit_fields(auto& self, const auto& visit) { visit("mae", self.mae); }
        [[nodiscard]] std::vector<hgnn::Figure> figures() const { return {{"mae", "MAE", mae}}; }
    };

    // What a run remembers. The model learns a number's distance from the mean.
    Index width = 0;
    float mean = 0;

    [[nodiscard]] Shape shape() const { return {.feature_width = width, .outputs = 1}; }

    void save(const auto& /*model*/, hgnn::RunContent& content) const {
        content.document["width"] = width;
        content.document["mean"] = mean;
    }
    static std::pair<GraphNumbers, Shape> load(const hgnn::RunContent& content) {
        const GraphNumbers task{content.document.at("width"), content.document.at("mean")};
        return {task, task.shape()};
    }

    [[nodiscard]] Matrix<float> predict(const auto& model, const Data& data, Chosen graphs) const {
        return hgnn::infer(model, data.graphs, data.features, graphs).logits.array() + mean;
    }

    class Training;

    class Serving {
    public:
        Serving(const GraphNumbers& /*task*/, const auto& /*model*/, Data data,
                const hgnn::PredictorOptions& /*options*/)
            : data_(std::move(data)) {}

        [[nodiscard]] Index size() const { return data_.graphs.size(); }
        [[nodiscard]] static Vertex example(std::string_view id) {
            return std::stoi(std::string(id));
        }
        [[nodiscard]] std::vector<Answer> answers(const GraphNumbers& task, const auto& model,
                                                  Chosen graphs) const {
            const Matrix<float> numbers = task.predict(model, data_, graphs);
            return {numbers.data(), numbers.data() + numbers.size()};
        }

    private:
        Data data_;
    };
};

class GraphNumbers::Training {
public:
    Training(const Data& data, const Options& options)
        : data_(data),
          split_(hgnn::stratified_split(std::vector<Vertex>(data.graphs.size()),
                                        {.train = 0.8, .seed = options.fit.seed})),
          task_{data.features.cols(), numbers_of(split_.train).mean()} {}

    GraphNumbers& task() { return task_; }
    template <class M>
    [[nodiscard]] M make(const typename M::Options& options) const {
        return M(task_.shape(), options);
    }
    [[nodiscard]] nlohmann::ordered_json settings() const {
        return {{"graphs", data_.graphs.size()}};
    }

    void fingerprint(hgnn::tools::Digest& digest) const {
        const auto& edges = data_.graphs.relations()[0];
        digest.add(data_.graphs.offsets()).add(edges.offsets()).add(edges.columns());
        digest.add(std::span(data_.features.data(), data_.features.size()));
        digest.add(std::span(data_.numbers.data(), data_.numbers.size()));
    }

    [[nodiscard]] const hgnn::Split& split() const { return split_; }

    [[nodiscard]] auto batches(const auto& model, std::uint64_t seed) const {
        return hgnn::MiniBatches(
            split_, {.size = 32, .seed = seed},
            [this, &model](Chosen graphs, hgnn::Purpose purpose, std::uint64_t) {
                return std::pair(
                    hgnn::batch_of_graphs(model, data_.graphs, data_.features, graphs, purpose),
                    Matrix<float>(numbers_of(graphs).array() - task_.mean));
            });
    }

    /// The mean of (output - target)^2 / 2.
    [[nodiscard]] static auto loss() {
        return [](const hgnn::ConstMatrixRef<float>& outputs, const Matrix<float>& targets,
                  hgnn::MatrixRef<float> gradient) {
            gradient = (outputs - targets) / static_cast<float>(targets.rows());
            return static_cast<double>(gradient.cwiseProduct(outputs - targets).sum() / 2);
        };
    }

    [[nodiscard]] Scores scores(const auto& model, Chosen graphs) const {
        return {(task_.predict(model, data_, graphs) - numbers_of(graphs)).cwiseAbs().mean()};
    }

private:
    [[nodiscard]] Matrix<float> numbers_of(Chosen graphs) const {
        return data_.numbers(graphs, Eigen::indexing::all);
    }

    const Data& data_;
    hgnn::Split split_;
    GraphNumbers task_;
};

/// Random trees of 12 vertices, and how many leaves each has.
GraphNumbers::Data random_trees(Index count, std::uint64_t seed) {
    hgnn::Random random(seed);
    std::vector<hgnn::EdgeList> trees(count, {.vertices = 12});
    Matrix<float> leaves(count, 1);
    for (Index n = 0; n < count; ++n) {
        for (Vertex vertex = 1; vertex < 12; ++vertex) {
            trees[n].edges.emplace_back(vertex, static_cast<Vertex>(random.uniform() * vertex));
        }
        leaves(n, 0) = static_cast<float>(
            std::ranges::count(hgnn::degrees(hgnn::make_graph_set({trees[n]})), 1));
    }
    return {hgnn::make_graph_set(trees), Matrix<float>::Ones(12 * count, 1), leaves};
}

}  // namespace own_task

int main(int argc, char** argv) try {
    using own_task::GraphNumbers;
    using Model = hgnn::Gin<float>;
    hgnn::tools::require(argc == 2, "usage: hgnn_own_task RUN");
    const auto run = hgnn::train_run<GraphNumbers, Model>(
        own_task::random_trees(400, 0), {.layers = 2, .dropout = 0},
        {.fit = {.epochs = 40}, .folder = argv[1]});
    std::cout << "test MAE " << run.result.test.mae << '\n';

    const auto unseen = own_task::random_trees(1, 1);
    const hgnn::TaskPredictor predictor(hgnn::load_run<GraphNumbers, Model>(argv[1]), unseen);
    std::cout << "a new tree with " << unseen.numbers(0, 0) << " leaves: " << predictor.predict("0")
              << '\n';
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
