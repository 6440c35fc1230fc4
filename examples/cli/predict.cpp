// hgnn predict and hgnn explain: a saved run applied to a data set.
#include <unistd.h>

#include <cmath>
#include <iomanip>
#include <sstream>

#include "cli/common.hpp"
#include "hgnn/formats/vectors.hpp"

namespace cli {
namespace {

using hgnn::tools::csv_cell;
using hgnn::tools::join;

/// Calls use(predictor) for the run, whatever its task is.
void with_predictor(const Arguments& arguments, const auto& use) {
    std::visit(
        [&](auto run) {
            auto data = hgnn::load_data_for(run, arguments.dataset, load_options(arguments));
            describe(arguments, data);
            hgnn::PredictorOptions options{arguments.relations.memory_budget, arguments.strict};
            if constexpr (std::same_as<decltype(data), hgnn::TimedDataset<float>>) {
                if (arguments.at) {
                    options.at =
                        hgnn::tools::time_named(*arguments.at, data.timeline.value().dates, "--at");
                }
            } else {
                hgnn::tools::require(!arguments.at,
                                     "--at is for a run that was trained with times");
            }
            const auto predictor = hgnn::make_predictor(std::move(run), std::move(data), options);
            print_notes(predictor.serving().notes());
            use(predictor);
        },
        hgnn::load_any_run(arguments.run));
}

Json to_json(const hgnn::Prediction<float>& prediction) {
    Json object = {{"id", prediction.id}};
    if (!prediction.time.empty()) {
        object["time"] = prediction.time;
    }
    if (prediction.value) {
        object["value"] = *prediction.value;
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
    // A file must have the ids as they are, and a terminal must not obey them.
    const auto cell = [terminal = isatty(STDOUT_FILENO) != 0](const std::string& text) {
        return csv_cell(terminal ? printable(text) : text);
    };
    std::cout << (classes.empty() ? "id,value" : "id,label");
    for (const std::string& name : classes) {
        std::cout << ',' << cell(name);
    }
    std::cout << '\n';
    for (const auto& prediction : predictions) {
        std::cout << cell(prediction.id) << ','
                  << (prediction.value ? hgnn::tools::shortest(*prediction.value)
                                       : cell(join(prediction.labels, "|")));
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

void print_explanation(const Arguments& arguments, const auto& predictor) {
    const hgnn::Prediction<float> prediction = predictor.predict(arguments.vertices.at(0));
    Json whole = to_json(prediction);
    whole["classes"] = predictor.run().class_names;
    std::ostringstream text;
    text << printable(predictor.serving().type() + ' ' + prediction.id +
                      (prediction.time.empty() ? "" : " as of " + prediction.time) + ": " +
                      (prediction.value ? hgnn::tools::concat(*prediction.value)
                                        : join(prediction.labels)))
         << (prediction.evidence ? "" : " (no evidence: it has no edge and no feature)") << '\n';
    if constexpr (requires { predictor.reasons(""); }) {
        add_reasons(arguments, prediction, predictor.reasons(prediction.id), whole, text);
    }
    if constexpr (requires { predictor.explain(""); }) {
        add_attention(arguments, predictor.explain(prediction.id), whole, text);
    }
    if (arguments.json) {
        print(whole);
    } else {
        std::cout << text.str();
    }
}

}  // namespace

void predict(const Arguments& arguments) {
    if (!arguments.embeddings.empty()) {
        require_writable(arguments.embeddings);
    }
    with_predictor(arguments, [&](const auto& predictor) {
        std::vector<hgnn::Vertex> chosen(arguments.vertices.size());
        std::ranges::transform(arguments.vertices, chosen.begin(), [&](const std::string& id) {
            return predictor.serving().example(id);
        });
        const auto predictions =
            chosen.empty() ? predictor.predict_all() : predictor.predict(chosen);
        if (!arguments.embeddings.empty()) {
            save_embeddings(arguments.embeddings, predictor.serving().type(), predictions);
        }
        print_predictions(arguments, predictor.run().class_names, predictions);
    });
}

void explain(const Arguments& arguments) {
    with_predictor(arguments, [&](const auto& predictor) {
        if constexpr (requires { predictor.explain(""); } || requires { predictor.reasons(""); }) {
            print_explanation(arguments, predictor);
        } else {
            hgnn::tools::fail("the models for ", predictor.run().name,
                              " have no attention to explain");
        }
    });
}

}  // namespace cli
