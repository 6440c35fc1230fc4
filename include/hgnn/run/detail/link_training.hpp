// The Training of Linking.
#pragma once

#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/report/detail/sections.hpp"
#include "hgnn/report/link_sections.hpp"
#include "hgnn/report/report.hpp"
#include "hgnn/run/link_options.hpp"

namespace hgnn::detail {

template <Real Scalar>
class LinkTraining {
public:
    LinkTraining(const LinkDataset<Scalar>& data, const LinkOptions& options)
        : examples_(data, task_options(options)),
          task_{data.encoding, examples_.parts().test_by(), options.task.split,
                examples_.parts().test_by() == HeldOutBy::time &&
                        examples_.parts().test_from() != never
                    ? examples_.parts().test_from()
                    : std::numeric_limits<Time>::max()} {}

    template <SavedLinkModel M>
    [[nodiscard]] M make(const typename M::Options& options) const {
        return M(examples_.template shape_for<M>(options), options);
    }

    template <LinkModel M>
    [[nodiscard]] PreparedLinks<M> prepared_for(const M& model) const {
        return examples_.prepared_for(model);
    }

    [[nodiscard]] Linking<Scalar>& task() { return task_; }

    [[nodiscard]] Json settings() const {
        Json settings = {{"batch_size", examples_.options().batch_size}};
        const LinkExam<Scalar>& validation = examples_.validation();
        constexpr double nearly_all = 0.9;
        if (share_joined(validation.graph(), validation.queries()) > nearly_all) {
            settings["decisions"].push_back(
                "nearly all validation links join vertices that another edge joins already. If "
                "that edge only repeats the link, the scores mean nothing; leave its table out");
        }
        if (validation.queries().size() == 0) {
            settings["decisions"].push_back(
                "the split leaves no new link between training vertices for validation, so the "
                "last epoch is kept");
        }
        if (!examples_.parts().has_test()) {
            settings["decisions"].push_back("the split leaves no edge for the test");
        }
        return settings;
    }

    void fingerprint(Digest& digest) const {
        const LinkExam<Scalar>& validation = examples_.validation();
        const HeteroGraph& graph = validation.graph().graph();
        for (Index type = 0; type < graph.schema().vertex_type_count(); ++type) {
            const Matrix<Scalar>& features = validation.graph().features()[type];
            digest.add(encode_ids(graph.ids(type)))
                .add(std::span(features.data(), features.size()));
        }
        for (Step step; step.edge_type < graph.schema().edge_type_count(); ++step.edge_type) {
            digest.add(graph.edges(step).offsets()).add(graph.edges(step).columns());
        }
        for (Index n = 0; n < validation.queries().size(); ++n) {
            const LinkQuery& query = validation.queries()[n];
            digest.add(step_number(query.step)).add(query.vertex).add(query.answers);
        }
        examples_.parts().add_times(digest);
    }

    template <LinkModel M>
    static void add_sections(Report& page, const Linking<Scalar>& /*task*/, const M& model,
                             const PreparedLinks<M>& examples) {
        const LinkExam<Scalar>& validation = examples.task().validation();
        const Schema& schema = validation.graph().schema();
        page.data = schema_section(validation.graph().graph(),
                                   schema.vertex_types()[schema.to(model.shape().steps[0])]);
        page.results = link_sections(validation, examples.validation_ranker(model));
    }

private:
    static LinkTaskOptions task_options(const LinkOptions& options) {
        LinkTaskOptions own = options.task;
        own.progress = options.fit.progress;
        own.falling_epochs = options.fit.epochs;
        return own;
    }

    LinkTask<Scalar> examples_;
    Linking<Scalar> task_;
};

}  // namespace hgnn::detail
