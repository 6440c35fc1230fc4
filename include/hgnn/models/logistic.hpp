// Logistic regression on a vertex's own features. On JUST embeddings it is the baseline "JUST".
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/models/model.hpp"
#include "hgnn/nn/linear.hpp"

namespace hgnn {

struct LogisticOptions {
    Index classes = 0;
    std::string type{};      ///< the vertex type to classify
    std::uint64_t seed = 0;  ///< of the initial weights

    static void visit_fields(auto& self, const auto& visit) {
        visit("classes", self.classes);
        visit("type", self.type);
        visit("seed", self.seed);
    }
};

template <Real Number>
class Logistic {
public:
    using Scalar = Number;
    using Options = LogisticOptions;

    static constexpr std::string_view name = "logistic";

    /// The features of the vertices asked for.
    using Batch = Matrix<Scalar>;

    /// The activations of one pass. Its members are internal.
    struct State {
        Buffer<Scalar> embeddings;
        Buffer<Scalar> logits;
    };

    Logistic(Schema schema, std::vector<Index> feature_widths, Options options)
        : options_(std::move(options)),
          schema_(std::move(schema)),
          widths_(std::move(feature_widths)),
          classifier_(make_classifier()) {}
    Logistic(const VertexShape& shape, const Options& options)
        : Logistic(shape.schema(), shape.feature_widths,
                   {shape.outputs, shape.type, options.seed}) {}

    [[nodiscard]] static Index reach() { return 0; }
    [[nodiscard]] const Options& options() const { return options_; }
    [[nodiscard]] const Schema& schema() const { return schema_; }
    [[nodiscard]] const std::vector<Index>& feature_widths() const { return widths_; }
    [[nodiscard]] Index classes() const { return options_.classes; }

    [[nodiscard]] Batch batch(const HeteroGraph& graph, const Features<Scalar>& features,
                              const BatchRequest& request) const {
        features.check(graph);
        detail::require(request.type == options_.type, "the model classifies '", options_.type,
                        "', not '", request.type, "'");
        const Matrix<Scalar>& all = features[request.type];
        detail::require_shape(all, all.rows(), classifier_.in(), "the matrix of features");
        Buffer<Scalar> rows;
        detail::gather_rows<Scalar>(all, request.vertices, rows);
        return rows.view();
    }

    /// The logits, vertices asked for x classes. They live in `state`.
    Eigen::Map<const Matrix<Scalar>> forward(const Batch& batch, const Pass& /*pass*/,
                                             State& state) const {
        state.embeddings.resize(batch.rows(), batch.cols()) = batch;
        classifier_.forward(batch, state.logits.resize(batch.rows(), classes()));
        return std::as_const(state.logits).view();
    }

    void backward(const Batch& batch, State& /*state*/,
                  const ConstMatrixRef<Scalar>& logit_gradient) {
        classifier_.backward(batch, logit_gradient);
    }

    /// What the classifier reads, which is the features themselves.
    [[nodiscard]] static Eigen::Map<const Matrix<Scalar>> embeddings(const State& state) {
        return state.embeddings.view();
    }

    static void visit_parameters(auto& self, const auto& visit) {
        Linear<Scalar>::visit_parameters(self.classifier_, visit);
    }

private:
    [[nodiscard]] Linear<Scalar> make_classifier() const {
        detail::require(std::ssize(widths_) == schema_.vertex_type_count(),
                        "shape mismatch: ", widths_.size(), " feature widths for ",
                        schema_.vertex_type_count(), " vertex types");
        Random random(options_.seed);
        return {"classifier",
                detail::require_width(widths_[schema_.vertex_type(options_.type)],
                                      "the width of the features"),
                detail::require_width(options_.classes, "the number of classes"), random};
    }

    Options options_;
    Schema schema_;
    std::vector<Index> widths_;
    Linear<Scalar> classifier_;
};

}  // namespace hgnn
