// hgnn predict and hgnn explain: a saved run applied to a data set.
#include <cmath>
#include <iomanip>
#include <sstream>

#include "cli/serving.hpp"
#include "hgnn/formats/vectors.hpp"

namespace cli {
namespace {

using hgnn::tools::join;

std::vector<std::pair<const char*, double>> quantiles_of(
    const hgnn::Prediction<float>& prediction) {
    if (!prediction.p10 || !prediction.p50 || !prediction.p90) {
        return {};
    }
    return {{"p10", *prediction.p10}, {"p50", *prediction.p50}, {"p90", *prediction.p90}};
}

Json to_json(const hgnn::Prediction<float>& prediction) {
    Json object = {{"id", prediction.id}};
    if (!prediction.time.empty()) {
        object["time"] = prediction.time;
    }
    if (prediction.value) {
        object["value"] = *prediction.value;
        for (const auto& [name, quantile] : quantiles_of(prediction)) {
            object[name] = quantile;
        }
    } else {
        object["labels"] = prediction.labels;
        object["probabilities"] = prediction.probabilities;
    }
    object["evidence"] = prediction.evidence;
    return object;
}

void save_embeddings(const std::string& file, const std::string& type,
                     const std::vector<hgnn::Prediction<float>>& predictions) {
    hgnn::GraphBuilder names;
    names.add_vertex_type(type);
    std::vector<hgnn::TypedVertex> rows;
    hgnn::Matrix<float> vectors(std::ssize(predictions),
                                predictions.empty() ? 0 : std::ssize(predictions[0].embedding));
    for (const auto& prediction : predictions) {
        std::ranges::copy(prediction.embedding, vectors.row(std::ssize(rows)).begin());
        rows.push_back({0, names.add_vertex(type, prediction.id)});
    }
    hgnn::write_vectors(file, std::move(names).build(), rows, vectors);
}

void print_predictions(const Arguments& arguments, const std::vector<std::string>& classes,
                       const std::vector<hgnn::Prediction<float>>& predictions) {
    if (arguments.json) {
        Json list = Json::array();
        std::ranges::transform(predictions, std::back_inserter(list), to_json);
        print({{"classes", classes}, {"predictions", list}});
        return;
    }
    std::cout << (classes.empty() ? "id,value" : "id,label");
    std::cout << (!predictions.empty() && predictions[0].p50 ? ",p10,p50,p90" : "");
    for (const std::string& name : classes) {
        std::cout << ',' << output_cell(name);
    }
    std::cout << '\n';
    for (const auto& prediction : predictions) {
        std::cout << output_cell(prediction.id) << ','
                  << (prediction.value ? hgnn::tools::shortest(*prediction.value)
                                       : output_cell(join(prediction.labels, "|")));
        for (const auto& quantile : quantiles_of(prediction)) {
            std::cout << ',' << hgnn::tools::shortest(quantile.second);
        }
        for (const float probability : prediction.probabilities) {
            std::cout << ',' << hgnn::tools::shortest(probability);
        }
        std::cout << '\n';
    }
}

void add_reasons(const Arguments& arguments, const hgnn::Prediction<float>& prediction,
                 const std::vector<hgnn::Reason>& reasons, Json& whole, std::ostream& text) {
    whole["reasons"] = Json::array();
    if (!reasons.empty()) {
        text << "\nhow far each reason moved "
             << (prediction.value ? "the value"
                                  : "the probability of " + printable(prediction.labels.at(0)))
             << ":\n";
    }
    for (int n = 0; n < arguments.top && n < std::ssize(reasons); ++n) {
        const hgnn::Reason& reason = reasons[n];
        whole["reasons"].push_back({{"path", reason.path},
                                    {"column", reason.column},
                                    {"category", reason.category},
                                    {"statistic", reason.statistic},
                                    {"value", examples::or_null(reason.value)},
                                    {"usual", examples::or_null(reason.usual)},
                                    {"effect", reason.effect},
                                    {"text", reason.text}});
        text << "  " << std::left << std::setw(10)
             << hgnn::tools::concat(std::showpos,
                                    std::setprecision(std::abs(reason.effect) < 1000 ? 3 : 9),
                                    reason.effect)
             << ' ' << printable(reason.text) << '\n';
    }
}

void add_attention(const Arguments& arguments,
                   const std::vector<hgnn::ExplainedRelation>& explained, Json& whole,
                   std::ostream& text) {
    Json relations = Json::array();
    Json neighbors = Json::array();
    text << std::fixed << std::setprecision(3);
    for (const hgnn::ExplainedRelation& relation : explained) {
        relations.push_back({{"name", relation.name},
                             {"beta", relation.weight},
                             {"neighbors", relation.neighbors.size()}});
        text << "\nbeta " << relation.weight << "  " << printable(relation.name) << "  (attends to "
             << relation.neighbors.size() << ")\n";
        for (int n = 0; n < arguments.top && n < std::ssize(relation.neighbors); ++n) {
            const auto& [type, id, alpha] = relation.neighbors[n];
            neighbors.push_back(
                {{"relation", relation.name}, {"type", type}, {"id", id}, {"alpha", alpha}});
            text << "  alpha " << alpha << "  " << printable(type) << ' ' << printable(id) << '\n';
        }
    }
    whole.update(Json{{"relations", relations}, {"neighbors", neighbors}});
}

void explain_prediction(const Arguments& arguments, const hgnn::Service& service,
                        const hgnn::Explanation& explanation) {
    const hgnn::Prediction<float>& prediction = explanation.prediction.value();
    Json whole = to_json(prediction);
    whole["classes"] = service.run().classes;
    std::ostringstream text;
    text << printable(service.type() + ' ' + prediction.id +
                      (prediction.time.empty() ? "" : " as of " + prediction.time) + ": " +
                      (prediction.value ? hgnn::tools::concat(*prediction.value)
                                        : join(prediction.labels)))
         << (prediction.evidence ? "" : " (no evidence: it has no edge and no feature)");
    if (explanation.link) {
        const hgnn::ScoredTarget& target = explanation.link->link.targets.at(0);
        whole.update(Json{{"target", target.id}, {"rank", target.rank}, {"score", target.score}});
        text << " has rank " << target.rank << " and the probability " << std::setprecision(3)
             << target.score;
    }
    text << '\n';
    add_reasons(arguments, prediction, explanation.reasons, whole, text);
    if (explanation.relations) {
        add_attention(arguments, *explanation.relations, whole, text);
    }
    if (arguments.json) {
        print(whole);
    } else {
        std::cout << text.str();
    }
}

void explain_all(const Arguments& arguments, const hgnn::Service& service) {
    hgnn::tools::require(service.run().task != "links",
                         "give --vertex, whose link is to be explained");
    const std::vector<hgnn::Explanation> all = service.explain_all(arguments.top);
    Json list = Json::array();
    std::cout << (arguments.json ? "" : "id,answer,rank,effect,reason\n");
    for (const hgnn::Explanation& one : all) {
        const hgnn::Prediction<float>& prediction = one.prediction.value();
        if (std::ostringstream unused; arguments.json) {
            add_reasons(arguments, prediction, one.reasons, list.emplace_back(to_json(prediction)),
                        unused);
            continue;
        }
        const std::string start = output_cell(prediction.id) + ',' +
                                  (prediction.value ? hgnn::tools::shortest(*prediction.value)
                                                    : output_cell(prediction.labels.at(0)));
        for (int rank = 0; const hgnn::Reason& reason : one.reasons) {
            std::cout << start << ',' << ++rank << ',' << reason.effect << ','
                      << output_cell(reason.text) << '\n';
        }
    }
    if (arguments.json) {
        print({{"classes", service.run().classes}, {"predictions", list}});
    }
}

}  // namespace

void predict(const Arguments& arguments) {
    if (!arguments.embeddings.empty()) {
        require_writable(arguments.embeddings);
    }
    const hgnn::Service service = load_service(arguments);
    if (service.run().top > 0) {
        hgnn::tools::require(arguments.embeddings.empty(), "a run of lists has no --embeddings");
        print_recommendations(arguments, service);
        return;
    }
    const auto predictions =
        arguments.vertices.empty() ? service.predict_all() : service.predict(arguments.vertices);
    if (!arguments.embeddings.empty()) {
        save_embeddings(arguments.embeddings, service.type(), predictions);
    }
    print_predictions(arguments, service.run().classes, predictions);
}

void explain(const Arguments& arguments) {
    const hgnn::Service service = load_service(arguments);
    if (arguments.vertices.empty()) {
        explain_all(arguments, service);
        return;
    }
    const hgnn::Explanation explanation = service.explain(
        arguments.vertices.at(0), {arguments.edge, arguments.top, arguments.targets});
    if (explanation.link && !explanation.prediction) {
        explain_link(arguments, *explanation.link);
    } else {
        explain_prediction(arguments, service, explanation);
    }
}

}  // namespace cli
