#include "hgnn/formats/pyg_layers.hpp"
#include "hgnn/models/gtn.hpp"
#include "hgnn/models/hetgnn.hpp"
#include "hgnn/models/regather.hpp"
#include "hgnn/models/simple_hgn.hpp"
#include "hgnn/relations/relation_set.hpp"
#include "hgnn/train/vertex_task.hpp"
#include "support/catch.hpp"
#include "support/pyg.hpp"

namespace testing {
namespace {

using namespace hgnn;

template <VertexModel M>
void check_pyg_training(const std::string& name, M model, const PygData<typename M::Scalar>& data) {
    using Scalar = typename M::Scalar;
    INFO(name);
    const auto file = pyg_file("train_" + name);
    enum Stage : std::uint8_t { first_value, first_gradient, last_value };
    const auto expected = [&](const Parameter<Scalar>* parameter, Stage stage) -> Matrix<double> {
        const auto stack = file.matrix<double>(parameter->name);
        REQUIRE(stack.rows() == 3 * parameter->value.rows());
        REQUIRE(stack.cols() == parameter->value.cols());
        return stack.middleRows(stage * parameter->value.rows(), parameter->value.rows());
    };
    auto learned = parameters(model);
    std::erase_if(learned, [](const auto* parameter) { return !parameter->learned; });
    // With the logits and the losses. So both sides found the same relations.
    REQUIRE(learned.size() + 2 == file.names().size());
    for (auto* parameter : learned) {
        parameter->value = expected(parameter, first_value).template cast<Scalar>();
    }

    typename M::State state;
    const auto batch =
        model.batch(data.graph, data.features, {"paper", data.train, Purpose::training});
    const Matrix<Scalar> logits = model.forward(batch, {.training = true}, state);
    CHECK(pyg_distance(logits, file.matrix<double>("logits")) < pyg_pass_tolerance);
    Matrix<Scalar> logit_gradient = logits;
    SoftmaxLoss<Scalar>()(logits, data.labels.targets(data.train), logit_gradient);
    model.backward(batch, state, logit_gradient);
    for (const auto* parameter : learned) {
        INFO(parameter->name);
        CHECK(pyg_distance(parameter->gradient, expected(parameter, first_gradient)) <
              pyg_pass_tolerance);
    }

    const VertexTask task(data.graph, data.features, data.labels,
                          {.split = Split{data.train, {}, {}}});
    const auto result =
        fit(model, task, {.epochs = 10, .learning_rate = 0.01, .weight_decay = 0.01});
    std::vector<double> losses(result.history.size());
    std::ranges::transform(result.history, losses.begin(), &EpochRecord::train_loss);
    CHECK(distance(pyg_row(losses), file.matrix<double>("losses")) < pyg_pass_tolerance);
    for (const auto* parameter : learned) {
        INFO(parameter->name);
        CHECK(pyg_distance(parameter->value, expected(parameter, last_value)) < pyg_pass_tolerance);
    }
}

/// Through their common base, HAN and REGATHER share one compiled training loop.
template <Real Scalar>
void check_pyg_two_level(const std::string& name, const detail::TwoLevelModel<Scalar>& model,
                         const PygData<Scalar>& data) {
    check_pyg_training(name, model, data);
}

TEMPLATE_TEST_CASE("GAT trains as in PyTorch", "", float, double) {
    const PygData<TestType> data("same");
    check_pyg_training(
        "gat", Gat<TestType>(data.graph.schema(), data.features.widths(), pyg_gat_options), data);
}

TEMPLATE_TEST_CASE("both variants of HAN train as in PyTorch", "", float, double) {
    HanOptions options = pyg_han_options;
    options.dropout = options.attention_dropout = 0;
    const PygData<TestType> mixed("mixed");
    check_pyg_two_level("han_conv", pyg_han(mixed, options), mixed);

    options.variant = HanVariant::gat_per_path;
    options.hidden = 2;
    options.heads = 3;
    options.semantic_width = 5;
    const PygData<TestType> same("same");
    check_pyg_two_level(
        "han", pyg_han(same, options, {"~writes/writes", "appears/~appears", "cites/cites"}), same);
}

TEMPLATE_TEST_CASE("REGATHER trains as in PyTorch in each scope", "", float, double) {
    const auto check = [](const char* name, Scope scope, const char* kind,
                          const RelationSetOptions& relations, Index heads) {
        const PygData<TestType> data(kind);
        const Regather<TestType> model(relation_paths(data.graph, relations),
                                       data.features.widths(),
                                       {.classes = 3,
                                        .hidden = 2,
                                        .heads = heads,
                                        .semantic_width = 5,
                                        .projection = 4,
                                        .dropout = 0,
                                        .attention_dropout = 0,
                                        .scope = scope});
        check_pyg_two_level(name, model, data);
    };
    check("regather_all", Scope::all, "same", {.order = 2}, 1);
    check("regather_target", Scope::target, "mixed", {.order = 2, .from = "paper"}, 1);
    check("regather_batch", Scope::batch, "mixed", {.order = 1, .from = "paper"}, 2);
}

constexpr RgcnOptions pyg_rgcn_options{.classes = 3, .hidden = 4, .layers = 2, .dropout = 0};
constexpr HgtOptions pyg_hgt_options{
    .classes = 3, .hidden = 2, .heads = 2, .layers = 2, .dropout = 0};

TEST_CASE("the layered models train as in PyTorch") {
    const PygData<float> data("mixed");
    const Schema& schema = data.graph.schema();
    const std::vector<Index> widths = data.features.widths();
    for (const std::string name : {"rgcn", "rgcn_bases", "sage"}) {
        RgcnOptions options = pyg_rgcn_options;
        options.bases = name == "rgcn_bases" ? 2 : 0;
        options.sage = name == "sage";
        check_pyg_training(name, Rgcn<float>(schema, widths, options), data);
    }
    check_pyg_training("hgt", Hgt<float>(schema, widths, pyg_hgt_options), data);
    check_pyg_training("simple_hgn",
                       SimpleHgn<float>(schema, widths,
                                        {.classes = 3,
                                         .hidden = 2,
                                         .heads = 2,
                                         .layers = 3,
                                         .dropout = 0,
                                         .attention_dropout = 0}),
                       data);
    check_pyg_training(
        "gtn",
        Gtn<float>(schema, widths,
                   {.classes = 3, .hidden = 4, .heads = 2, .layers = 3, .dropout = 0}),
        data);
    check_pyg_training(
        "hetgnn",
        HetGnn<float>(schema, widths, {.classes = 3, .hidden = 2, .dropout = 0, .neighbors = 3}),
        data);
}

TEST_CASE("R-GCN and HGT load PyG's weights, and refuse those that do not fit") {
    const PygData<float> data("mixed");
    const auto gap = [&](const auto& model, const std::string& name) {
        return pyg_distance(infer(model, data.graph, data.features, {"paper", data.papers}).logits,
                            pyg_file("layered_outputs").matrix<double>(name));
    };
    LoadRgcnOptions named{{"convs.0.", "convs.1."},
                          {"appears", "~writes", "cites", "writes", "~appears", "~cites"},
                          "lin_dict."};
    for (const std::string name : {"rgcn", "rgcn_bases"}) {
        RgcnOptions options = pyg_rgcn_options;
        options.bases = name == "rgcn" ? 0 : 2;
        Rgcn<float> model(data.graph.schema(), data.features.widths(), options);
        load_rgcn(pyg_path("state_" + name), model, named);
        CHECK_FAILS(
            DataError, "convs.0.",
            load_rgcn(pyg_path(name == "rgcn" ? "state_rgcn_bases" : "state_rgcn"), model, named));
        CHECK(gap(model, name) < pyg_pass_tolerance);
    }

    Hgt<float> model(data.graph.schema(), data.features.widths(), pyg_hgt_options);
    LoadHgtOptions options{named.prefixes,
                           {{"venue", "appears", "paper"},
                            {"author", "rev_writes", "paper"},
                            {"paper", "cites", "paper"},
                            {"paper", "writes", "author"},
                            {"paper", "rev_appears", "venue"},
                            {"paper", "rev_cites", "paper"}},
                           named.relations};
    load_hgt(pyg_path("state_hgt"), model, options);
    CHECK(gap(model, "hgt") < pyg_pass_tolerance);
    std::swap(options.relations[0], options.relations[1]);
    CHECK_FAILS(ArgumentError, "needs a path from its destination",
                load_hgt(pyg_path("state_hgt"), model, options));
    options.relations.pop_back();
    CHECK_FAILS(ArgumentError, "must name each of",
                load_hgt(pyg_path("state_hgt"), model, options));
}

}  // namespace
}  // namespace testing
