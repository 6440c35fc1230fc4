// A model of your own: define it, check its gradient, train it, and serve the saved run.
// Usage: hgnn_own_model RUN
#include <hgnn/nn/mlp.hpp>
#include <hgnn/run/train_run.hpp>
#include <hgnn/serve.hpp>
#include <hgnn/train/gradient_check.hpp>
#include <iostream>

namespace own_model {

using hgnn::Index;
using hgnn::Matrix;

/// With m_r the mean of a vertex's neighbours in relation r, and g_r a learned gate:
///
///     logits = MLP([g_1 m_1, ..., g_R m_R])
template <hgnn::Real Number>
class GatedMeans {
public:
    using Scalar = Number;
    static constexpr std::string_view name = "gated-means";

    struct Options {  // saved with the run
        Index hidden = 16;
        static void visit_fields(auto& self, const auto& visit) { visit("hidden", self.hidden); }
    };
    using Batch = Matrix<Scalar>;  // vertices x the means, side by side
    struct State {                 // what backward needs of forward
        Matrix<Scalar> gated;
        typename hgnn::Mlp<Scalar>::State head;
    };

    GatedMeans(hgnn::VertexShape shape, const Options& options,
               hgnn::Random random = hgnn::Random(0))
        : shape_(std::move(shape)),
          options_(options),
          gates_("gates", 1, paths().size()),
          head_("head", {first(paths().size()), options.hidden, classes()},
                hgnn::Activation::identity, random) {
        gates_.value.setOnes();
    }

    /// Asks for the usual relations: all that start at the labelled type, up to the user's order.
    static auto relation_set(const Options& /*options*/, hgnn::RelationSetOptions usual) {
        return usual;
    }
    [[nodiscard]] const auto& paths() const { return shape_.paths; }
    [[nodiscard]] const auto& options() const { return options_; }
    [[nodiscard]] const auto& schema() const { return shape_.schema(); }
    [[nodiscard]] const auto& feature_widths() const { return shape_.feature_widths; }
    [[nodiscard]] Index classes() const { return shape_.outputs; }

    [[nodiscard]] Batch batch(const hgnn::HeteroGraph& graph,
                              const hgnn::Features<Scalar>& features,
                              const hgnn::BatchRequest& request) const {
        Batch means(std::ssize(request.vertices), first(paths().size()));
        const auto rows = hgnn::expand_rows(graph, paths(), request.vertices);
        for (Index r = 0; r < paths().size(); ++r) {
            hgnn::aggregate(hgnn::normalize<Scalar>(rows[r]),
                            hgnn::ScaledRows<Scalar>{features[paths().to(r)]},
                            hgnn::RowSum<Scalar>(part(means, r)));
        }
        return means;
    }

    auto forward(const Batch& means, const hgnn::Pass& /*pass*/, State& state) const {
        state.gated = means;
        for (Index r = 0; r < paths().size(); ++r) {
            part(state.gated, r) *= gates_.value(0, r);
        }
        return head_.forward(state.gated, state.head);
    }

    /// dL/dg_r is the sum of m_r times the gradient of g_r m_r.
    void backward(const Batch& means, State& state, const hgnn::ConstMatrixRef<Scalar>& gradient) {
        const auto gated_gradient = head_.backward(state.gated, state.head, gradient);
        for (Index r = 0; r < paths().size(); ++r) {
            gates_.gradient(0, r) += part(means, r).cwiseProduct(part(gated_gradient, r)).sum();
        }
    }

    static void visit_parameters(auto& self, const auto& visit) {
        visit(self.gates_);
        hgnn::Mlp<Scalar>::visit_parameters(self.head_, visit);
    }

private:
    /// The first column of m_r.
    [[nodiscard]] Index first(Index r) const {
        return r == 0 ? 0 : first(r - 1) + feature_widths()[paths().to(r - 1)];
    }
    [[nodiscard]] auto part(auto& matrix, Index r) const {
        return matrix.middleCols(first(r), first(r + 1) - first(r));
    }

    hgnn::VertexShape shape_;
    Options options_;
    hgnn::Parameter<Scalar> gates_;
    hgnn::Mlp<Scalar> head_;
};

}  // namespace own_model

int main(int argc, char** argv) try {
    using Model = own_model::GatedMeans<double>;  // float is quicker; the check needs double
    hgnn::tools::require(argc == 2, "usage: hgnn_own_model RUN");
    const auto data = hgnn::load_dataset<double>("demo");

    const auto paths = hgnn::relation_paths(data.graph, {.order = 2, .from = "author"});
    const Model small({paths, data.features.widths(), "author", 3}, {.hidden = 2});
    const auto check = hgnn::check_gradient(
        small, small.batch(data.graph, data.features, {"author", std::vector{0, 1, 2}}));
    std::cout << "gradient error " << check.error << '\n';
    hgnn::tools::require(check.error < 1e-6, "the gradient of ", check.parameter, " is wrong");

    const auto run = hgnn::train_run<Model>(data, {.hidden = 32}, {.folder = argv[1]});
    std::cout << "test macro-F1 " << run.result.test.macro_f1 << '\n';

    const hgnn::Predictor predictor(hgnn::load_run<Model>(argv[1]), data);
    std::cout << "author a7: " << predictor.predict("a7").labels[0] << '\n';
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
