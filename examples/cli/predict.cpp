// hgnn predict and hgnn explain: a saved run applied to a data set.
#include <iomanip>
#include <numeric>

#include "cli/common.hpp"
#include "hgnn/io/vectors.hpp"

namespace cli {
namespace {

using hgnn::detail::csv_cell;
using hgnn::detail::join;

hgnn::Predictor<float> open_predictor(const Arguments& arguments) {
    auto run = hgnn::load_run<float>(arguments.run);
    auto data = [&] {
        // A label table may name vertices that no other table has, so it is read where it can be.
        try {
            return load(arguments, {.encoding = run.encoding});
        } catch (const hgnn::Error& error) {
            auto unlabelled = load(arguments, {.encoding = run.encoding, .labels = false});
            std::cerr << "note: predicting without the labels: " << error.what() << '\n';
            return unlabelled;
        }
    }();
    for (std::size_t type = 0; type < run.embedding.used.size(); ++type) {
        const std::string& name = run.schema().vertex_types()[type];
        if (run.embedding.used[type] && data.graph.schema().has_vertex_type(name)) {
            const hgnn::IdTable& ids = data.graph.ids(data.graph.schema().vertex_type(name));
            hgnn::Index unseen = 0;
            for (hgnn::Index vertex = 0; vertex < ids.size(); ++vertex) {
                unseen += run.embedding.ids[type].find(ids[vertex]) ? 0 : 1;
            }
            if (unseen > 0) {
                std::cerr << "note: " << name
                          << " ids that training never saw, given their neighbours' features: "
                          << unseen << '\n';
            }
        }
    }
    return {std::move(run), std::move(data), {.memory_budget = arguments.relations.memory_budget}};
}

Json describe(const hgnn::Prediction<float>& prediction) {
    return {{"id", prediction.id},
            {"labels", prediction.labels},
            {"probabilities", prediction.probabilities}};
}

void save_embeddings(const std::string& file, const hgnn::Predictor<float>& predictor,
                     const std::vector<hgnn::Prediction<float>>& predictions) {
    const std::string& type = predictor.run().target_type;
    std::vector<hgnn::TypedVertex> vertices;
    hgnn::Matrix<float> vectors(std::ssize(predictions),
                                predictions.empty() ? 0 : std::ssize(predictions[0].embedding));
    for (const auto& prediction : predictions) {
        std::ranges::copy(prediction.embedding, vectors.row(std::ssize(vertices)).begin());
        vertices.push_back({predictor.graph().schema().vertex_type(type),
                            predictor.graph().vertex(type, prediction.id)});
    }
    hgnn::write_vectors(file, predictor.graph(), vertices, vectors);
}

}  // namespace

void predict(const Arguments& arguments) {
    if (!arguments.embeddings.empty()) {
        require_writable(arguments.embeddings);
    }
    const auto predictor = open_predictor(arguments);
    const auto& run = predictor.run();
    std::vector<hgnn::Vertex> vertices(
        arguments.vertices.empty() ? predictor.graph().vertex_count(run.target_type) : 0);
    std::iota(vertices.begin(), vertices.end(), 0);
    for (const std::string& id : arguments.vertices) {
        vertices.push_back(predictor.graph().vertex(run.target_type, id));
    }
    const auto predictions = predictor.predict(vertices);
    if (!arguments.embeddings.empty()) {
        save_embeddings(arguments.embeddings, predictor, predictions);
    }
    if (arguments.json) {
        Json list = Json::array();
        std::ranges::transform(predictions, std::back_inserter(list), describe);
        print({{"classes", run.class_names}, {"predictions", list}});
        return;
    }
    std::cout << "id,label";
    for (const std::string& name : run.class_names) {
        std::cout << ',' << csv_cell(name);
    }
    std::cout << '\n';
    for (const auto& prediction : predictions) {
        std::cout << csv_cell(prediction.id) << ',' << csv_cell(join(prediction.labels, "|"));
        for (const float probability : prediction.probabilities) {
            std::cout << ',' << hgnn::detail::shortest(probability);
        }
        std::cout << '\n';
    }
}

void explain(const Arguments& arguments) {
    const auto predictor = open_predictor(arguments);
    const auto prediction = predictor.predict(arguments.vertices.at(0));
    Json relations = Json::array();
    Json neighbors = Json::array();
    std::ostringstream text;
    text << std::fixed << std::setprecision(3) << predictor.run().target_type << ' '
         << prediction.id << ": " << join(prediction.labels) << '\n';
    for (const hgnn::ExplainedRelation& relation : predictor.explain(prediction.id)) {
        relations.push_back({{"name", relation.name},
                             {"beta", relation.weight},
                             {"neighbors", relation.neighbors.size()}});
        text << "\nbeta " << relation.weight << "  " << relation.name << "  (attends to "
             << relation.neighbors.size() << ")\n";
        for (int n = 0; n < arguments.top && n < std::ssize(relation.neighbors); ++n) {
            const auto& [type, id, alpha] = relation.neighbors[n];
            neighbors.push_back(
                {{"relation", relation.name}, {"type", type}, {"id", id}, {"alpha", alpha}});
            text << "  alpha " << alpha << "  " << type << ' ' << id << '\n';
        }
    }
    if (arguments.json) {
        Json whole = describe(prediction);
        whole.update(Json{{"classes", predictor.run().class_names},
                          {"relations", relations},
                          {"neighbors", neighbors}});
        print(whole);
    } else {
        std::cout << text.str();
    }
}

}  // namespace cli
