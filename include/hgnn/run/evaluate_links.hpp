// The scores of a saved link model on the test edges of some data.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "hgnn/run/any_run.hpp"

namespace hgnn {

struct LinkEvaluation {
    LinkScores scores{};
    std::vector<std::string> notes{};  ///< for people: what was left out, and how the data differs
};

/// Scores the data's test table. Without one it holds edges out as training did, so that on the
/// data of training, even with more rows, it takes none that the run has learned from.
template <Real Scalar, class Models>
LinkEvaluation evaluate_run(const LinkRun<Scalar, Models>& run, const LinkDataset<Scalar>& data,
                            const PredictorOptions& options = {}) {
    detail::Notes notes(options.strict);
    LinkSplit<Scalar> split(data, run.split);
    if (split.test_by() == HeldOutBy::time && run.test_by == HeldOutBy::time) {
        split.delay_test(run.test_from);
    } else if (split.test_by() != run.test_by) {
        notes.remark(
            "the test is held out by ", names_of(run.test_by)[static_cast<int>(split.test_by())],
            ", and in training it was by ", names_of(run.test_by)[static_cast<int>(run.test_by)],
            "; if the run has learned from these edges, the scores are too good");
    }
    detail::require(
        split.has_test(), "the data has no test edge",
        split.test_by() == HeldOutBy::time ? " from the time of the run's test on" : "");
    const LinkPart<Scalar> part = split.test();
    const LinkShape& shape = detail::visit_model(
        run.model, [](const auto& model) -> const LinkShape& { return model.shape(); });
    std::vector<Link> links = detail::in_terms_of(shape, data.graph.schema(), part.links);
    if (links.size() < part.links.size()) {
        notes.add("test edges of a type that the run does not predict, left out: ",
                  part.links.size() - links.size());
    }
    const LinkExam<Scalar> exam(
        {detail::in_terms_of(shape, part.graph, data.types_from_columns, notes), std::move(links),
         detail::in_terms_of(shape, data.graph.schema(), part.also_true)},
        shape.steps);
    detail::require(exam.queries().size() > 0,
                    "the data has no test edge that the run has not learned from");
    const LinkRanker<Scalar> ranker = detail::visit_model(run.model, [&](const auto& model) {
        return make_ranker(model, exam.graph(), nullptr, options.memory_budget);
    });
    return {exam.scores(ranker), notes.all()};
}

/// Loads data with its held-out edges, as the run's training data was loaded.
template <Real Scalar, class Models>
LinkDataset<Scalar> load_labelled_for(const LinkRun<Scalar, Models>& run, const std::string& source,
                                      LoadOptions options = {}) {
    options.encoding = run.encoding;
    return LinkDataset(load_dataset<Scalar>(source, options));
}

#ifdef HGNN_COMPILED
extern template LinkEvaluation evaluate_run(const LinkRun<float>&, const LinkDataset<float>&,
                                            const PredictorOptions&);
#endif

}  // namespace hgnn
