// hgnn predict and hgnn explain: a saved run applied to a data set.
#include <cmath>
#include <iomanip>
#include <span>
#include <sstream>

#include "cli/answer_table.hpp"
#include "cli/serving.hpp"
#include "hgnn/formats/vectors.hpp"
#include "hgnn/live/answer_json.hpp"

namespace cli {
namespace {

using hgnn::tools::join;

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

void add_prediction_columns(AnswerTable& table, const hgnn::RunSummary& run, bool ranges) {
    std::vector<std::string> texts = {"id"};
    std::vector<std::string> numbers = run.classes;
    if (!run.classes.empty()) {
        texts.emplace_back("label");
    } else {
        numbers = ranges ? std::vector<std::string>{"value", "p10", "p50", "p90"}
                         : std::vector<std::string>{"value"};
    }

    table.add_columns<std::string>(texts);
    table.add_columns<double>(numbers);
}

void add_predictions(AnswerTable& table, std::span<const hgnn::Prediction<float>> predictions) {
    for (const auto& prediction : predictions) {
        table << prediction.id;
        if (!prediction.value) {
            table << join(prediction.labels, "|");
        }
        for (const auto& number :
             {prediction.value, prediction.p10, prediction.p50, prediction.p90}) {
            if (number) {
                table << *number;
            }
        }
        for (const float probability : prediction.probabilities) {
            table << probability;
        }
    }
}

void print_predictions(const Arguments& arguments, const hgnn::RunSummary& run,
                       const std::vector<hgnn::Prediction<float>>& predictions) {
    if (arguments.json) {
        print(hgnn::answer_json(run, predictions));
        return;
    }
    AnswerTable table(arguments.out);
    add_prediction_columns(table, run, !predictions.empty() && predictions[0].p50);
    add_predictions(table, predictions);
    table.finish();
}

void predict_in_shares(const Arguments& arguments) {
    hgnn::tools::require<hgnn::NotShared>(
        arguments.vertices.empty() && arguments.embeddings.empty() && !arguments.json,
        "--vertex, --embeddings and --json are answered by one process");
    hgnn::tools::require(
        !arguments.out.empty() || arguments.team == nullptr || arguments.team->size() == 1,
        "give --out, the folder into which each process writes its part");
    AnswerTable table(arguments.out);
    const auto loaded = [&](const hgnn::RunSummary& run, const hgnn::DataSummary& data) {
        describe(arguments, data);
        run.top > 0 ? add_list_columns(table) : add_prediction_columns(table, run, true);
    };
    hgnn::predict_share(arguments.run, arguments.dataset, service_options(arguments),
                        {loaded, [&](auto some) { add_predictions(table, some); },
                         [&](auto some) { add_lists(table, some); }},
                        arguments.team);
    table.finish();
}

void print_reasons(const hgnn::Prediction<float>& prediction, std::span<const hgnn::Reason> reasons,
                   int top) {
    if (!reasons.empty()) {
        std::cout << "\nhow far each reason moved "
                  << (prediction.value ? "the value"
                                       : "the probability of " + printable(prediction.labels.at(0)))
                  << ":\n";
    }
    for (const hgnn::Reason& reason : reasons.first(std::min<std::size_t>(top, reasons.size()))) {
        std::cout << "  " << std::left << std::setw(10)
                  << hgnn::tools::concat(std::showpos,
                                         std::setprecision(std::abs(reason.effect) < 1000 ? 3 : 9),
                                         reason.effect)
                  << ' ' << printable(reason.text) << '\n';
    }
}

void print_attention(const std::vector<hgnn::ExplainedRelation>& explained, int top) {
    std::cout << std::fixed << std::setprecision(3);
    for (const hgnn::ExplainedRelation& relation : explained) {
        std::cout << "\nbeta " << relation.weight << "  " << printable(relation.name)
                  << "  (attends to " << relation.neighbors.size() << ")\n";
        for (int n = 0; n < top && n < std::ssize(relation.neighbors); ++n) {
            const auto& [type, id, alpha] = relation.neighbors[n];
            std::cout << "  alpha " << alpha << "  " << printable(type) << ' ' << printable(id)
                      << '\n';
        }
    }
}

void explain_prediction(const Arguments& arguments, const hgnn::Service& service,
                        const hgnn::Explanation& explanation) {
    const hgnn::Prediction<float>& prediction = explanation.prediction.value();
    std::cout << printable(service.type() + ' ' + prediction.id +
                           (prediction.time.empty() ? "" : " as of " + prediction.time) + ": " +
                           (prediction.value ? hgnn::tools::concat(*prediction.value)
                                             : join(prediction.labels)))
              << (prediction.evidence ? "" : " (no evidence: it has no edge and no feature)");
    if (explanation.link) {
        const hgnn::ScoredTarget& target = explanation.link->link.targets.at(0);
        std::cout << " has rank " << target.rank << " and the probability " << std::setprecision(3)
                  << target.score;
    }
    std::cout << '\n';
    print_reasons(prediction, explanation.reasons, arguments.top);
    if (explanation.relations) {
        print_attention(*explanation.relations, arguments.top);
    }
}

void explain_all(const Arguments& arguments, const hgnn::Service& service) {
    hgnn::tools::require(service.run().task != "links",
                         "give --vertex, whose link is to be explained");
    const std::vector<hgnn::Explanation> all = service.explain_all(arguments.top);
    if (arguments.json) {
        print(hgnn::answer_json(service.run(), all, arguments.top));
        return;
    }
    std::cout << "id,answer,rank,effect,reason\n";
    for (const hgnn::Explanation& one : all) {
        const hgnn::Prediction<float>& prediction = one.prediction.value();

        const std::string start = output_cell(prediction.id) + ',' +
                                  (prediction.value ? hgnn::tools::shortest(*prediction.value)
                                                    : output_cell(prediction.labels.at(0)));
        for (int rank = 0; const hgnn::Reason& reason : one.reasons) {
            std::cout << start << ',' << ++rank << ',' << reason.effect << ','
                      << output_cell(reason.text) << '\n';
        }
    }
}

}  // namespace

void predict(const Arguments& given) {
    Arguments arguments = given;
    if (given.team != nullptr && !given.out.empty()) {
        arguments.out = part_of_answers(given);
    }
    require_new_answers(arguments);
    if (in_shares(arguments, [&] { predict_in_shares(arguments); }) || !is_first(arguments)) {
        return;
    }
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
    print_predictions(arguments, service.run(), predictions);
}

void explain(const Arguments& arguments) {
    const hgnn::Service service = load_service(arguments);
    if (arguments.vertices.empty()) {
        explain_all(arguments, service);
        return;
    }
    const hgnn::Explanation explanation = service.explain(
        arguments.vertices.at(0), {arguments.edge, arguments.top, arguments.targets});
    if (arguments.json) {
        print(hgnn::answer_json(service.run(), explanation, arguments.top));
    } else if (explanation.link && !explanation.prediction) {
        explain_link(*explanation.link);
    } else {
        explain_prediction(arguments, service, explanation);
    }
}

}  // namespace cli
