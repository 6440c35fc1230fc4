// hgnn embed: saves a JUST embedding of every vertex.
#include "cli/common.hpp"
#include "hgnn/data/embedding_cache.hpp"
#include "hgnn/formats/vectors.hpp"
#include "hgnn/run/plan_embedding.hpp"
#include "support/progress_display.hpp"

namespace cli {

void embed(const Arguments& arguments) {
    require_writable(arguments.out);
    const auto data = load(arguments);
    examples::ProgressDisplay display;
    hgnn::JustOptions options = hgnn::plan_embedding(arguments.settings);
    options.progress = display.callback();
    const auto features =
        hgnn::cached_just_embedding(data.graph, options, embedding_cache(arguments));
    display.end_line();

    std::vector<hgnn::TypedVertex> vertices;
    hgnn::Matrix<float> vectors(data.graph.vertex_count(), options.dimension);
    for (hgnn::Vertex global = 0; global < vectors.rows(); ++global) {
        const auto [type, vertex] = vertices.emplace_back(data.graph.locate(global));
        vectors.row(global) = features[type].row(vertex);
    }
    hgnn::write_vectors(arguments.out, data.graph, vertices, vectors);
    if (arguments.json) {
        print(
            {{"vertices", vectors.rows()}, {"dimension", vectors.cols()}, {"file", arguments.out}});
    } else {
        std::cout << "wrote " << vectors.rows() << " vectors of width " << vectors.cols() << " to "
                  << arguments.out << '\n';
    }
}

}  // namespace cli
