// The report's section on a link model's answers.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "hgnn/core/top.hpp"
#include "hgnn/report/html.hpp"
#include "hgnn/tasks/links/link_exam.hpp"

namespace hgnn {

/// A few of the exam's queries, evenly spaced, with the model's first targets and the true ones.
template <Real Scalar>
html::Markup link_sections(const LinkExam<Scalar>& exam, const LinkRanker<Scalar>& ranker) {
    constexpr Index most_queries = 10;
    constexpr Index most_targets = 5;
    const LinkGraph<Scalar>& graph = exam.graph();
    const Index count = std::min(most_queries, exam.queries().size());
    std::vector<LinkQuery> queries(count);
    for (Index n = 0; n < count; ++n) {
        queries[n] = exam.queries()[n * exam.queries().size() / count];
    }
    const auto cell = [](std::string_view text) { return html::element("td", {}, text); };
    std::vector<html::Markup> rows(count);
    detail::for_each_ranking<Scalar>(
        graph, ranker, queries, {}, [&](Index n, std::span<const Scalar> scores, bool /*popular*/) {
            const LinkQuery& query = queries[n];
            const auto list = [&](std::span<const Vertex> vertices) {
                std::vector<std::string> ids;
                for (const Vertex vertex :
                     vertices.first(std::min(most_targets, std::ssize(vertices)))) {
                    ids.emplace_back(graph.graph().ids(graph.schema().to(query.step))[vertex]);
                    ids.back() += vertices.data() != query.answers.data() &&
                                          std::ranges::binary_search(query.answers, vertex)
                                      ? " \u2713"
                                      : "";
                }
                return cell(detail::join(ids) +
                            (std::ssize(vertices) > most_targets ? ", \u2026" : ""));
            };
            const auto best = detail::top_places(
                scores, most_targets, [&](Vertex vertex) { return graph.is_open(query, vertex); });
            rows[n] = html::table_row(
                cell(graph.graph().ids(graph.schema().from(query.step))[query.vertex]),
                cell(graph.schema().name(query.step)), list(best), list(query.answers));
        });
    if (rows.empty()) {
        return {};
    }
    return html::report_section(
        "Some validation queries",
        html::caption(
            "The model's first targets beside those that were held out. A tick marks a hit."),
        html::folding_table(
            html::table_row(html::text_heading("Vertex"), html::text_heading("Edge"),
                            html::text_heading("Recommended"), html::text_heading("Held out")),
            rows));
}

}  // namespace hgnn
