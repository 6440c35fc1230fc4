// Times one training step of a layered model, doing the work of layers_step.py: forward, loss,
// backward and Adam, without dropout, with all the training vertices in the loss. A vertex type
// without features gets one-hot ones, as in HGB.
// Usage: hgnn_bench_layers HGB_FOLDER rgcn|rgcn-tape|hgt|gtn
#include <iostream>

#include "hgnn/data/load_dataset.hpp"
#include "hgnn/models/composed.hpp"
#include "hgnn/models/gtn.hpp"
#include "hgnn/models/hgt.hpp"
#include "hgnn/models/rgcn.hpp"
#include "hgnn/nn/adam.hpp"
#include "hgnn/nn/loss.hpp"
#include "measure.hpp"
#include "support/json_output.hpp"

namespace {

using namespace hgnn;

/// R-GCN on the tape. Like the hand-written one, it takes the mean after the matrix where that has
/// fewer rows.
nn::Tensor composed_rgcn(nn::Net& net) {
    nn::Tensor h = net.input(net.options().hidden);
    for (const nn::Layer& layer : net.layers()) {
        const bool last = &layer == &net.layers().back();
        const Index width = last ? net.outputs() : net.options().hidden;
        h = linear("root", layer.own(h), width) +
            layer.sum_over_edge_types([&](const nn::Edges& edges) {
                return net.training() && edges.neighbor_count() < edges.vertex_count()
                           ? edges.mean(linear("relation", edges.neighbors(h), width, false))
                           : linear("relation", edges.mean(h), width, false);
            });
        h = last ? h : relu(h);
    }
    return h;
}

template <VertexModel M>
void time_layered_step(const Dataset<float>& data,
                       const typename M::Options& options = {.dropout = 0}) {
    M model({{data.graph.schema(), {}},
             data.features.widths(),
             data.labels.type(),
             data.labels.classes()},
            options);
    std::vector<Vertex> known = data.split.value().train;
    std::ranges::copy(data.split.value().validation, std::back_inserter(known));
    const auto batch =
        model.batch(data.graph, data.features, {data.labels.type(), known, Purpose::training});
    const Relation<> targets = data.labels.targets(known);
    typename M::State state;
    AdamState<float> adam;
    Matrix<float> gradient(targets.rows(), targets.cols());
    const double seconds = benchmarks::median_seconds(30, [&] {
        SoftmaxLoss<float>()(model.forward(batch, {.training = true}, state), targets, gradient);
        model.backward(batch, state, gradient);
        adam_step(parameters(model), {}, adam);
    });
    examples::print({{"layers", model.options().layers},
                     {"step_seconds", seconds},
                     {"peak_mib", benchmarks::peak_mib()}});
}

}  // namespace

int main(int argc, char** argv) try {
    const std::string model = argc == 3 ? argv[2] : "";
    detail::require(model == "rgcn" || model == "rgcn-tape" || model == "hgt" || model == "gtn",
                    "usage: hgnn_bench_layers HGB_FOLDER rgcn|rgcn-tape|hgt|gtn");
    Dataset<float> data = load_dataset(argv[1]);
    for (Index type = 0; type < data.features.types(); ++type) {
        if (const Index count = data.graph.vertex_count(type); data.features.width(type) == 0) {
            data.features.set(type, Matrix<float>::Identity(count, count));
        }
    }
    if (model == "rgcn") {
        time_layered_step<Rgcn<float>>(data);
    } else if (model == "rgcn-tape") {
        time_layered_step<detail::ComposedVertices<float>>(
            data, {{.layers = RgcnOptions().layers},
                   std::make_shared<const detail::NamedForward>(
                       detail::NamedForward{model, composed_rgcn})});
    } else if (model == "hgt") {
        time_layered_step<Hgt<float>>(data);
    } else {
        time_layered_step<Gtn<float>>(data);
    }
} catch (const std::exception& error) {
    std::cerr << "hgnn_bench_layers: " << error.what() << '\n';
    return 2;
}
