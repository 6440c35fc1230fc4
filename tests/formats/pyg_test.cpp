#include "support/pyg.hpp"

#include <map>

#include "hgnn/train/inference.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace testing {
namespace {

using namespace hgnn;

LoadHanConvOptions pyg_han_keys() {
    return {.prefix = "conv.",
            .edge_types = {{"author", "writes", "paper"},
                           {"paper", "cites", "paper"},
                           {"venue", "prints", "paper"},
                           {"paper", "shares_author", "paper"}},
            .skipped_edge_types = {{"paper", "written_by", "author"}},
            .classifier_prefix = "lin."};
}

/// A copy of a state dict in which each key of `renamed` goes by the names given: none or several.
std::filesystem::path pyg_renamed(const TemporaryFolder& folder, const std::string& name,
                                  std::map<std::string, std::vector<std::string>> renamed) {
    const auto file = pyg_file(name);
    detail::TensorWriter writer;
    for (const std::string& key : file.names()) {
        renamed.try_emplace(key, 1, key);
        for (const std::string& new_key : renamed.at(key)) {
            writer.add(new_key, file.matrix<float>(key));
        }
    }
    return folder.write("renamed.safetensors", writer.bytes());
}

template <HasParameters Owner>
bool pyg_same_values(const Owner& a, const Owner& b) {
    return std::ranges::equal(parameters(a), parameters(b), [](const auto* x, const auto* y) {
        return same_bits(x->value, y->value);
    });
}

TEMPLATE_TEST_CASE("a loaded GATConv gives PyG's output on a directed graph", "", float, double) {
    const PygData<TestType> data("same");
    const bool plain = GENERATE(true, false);
    const std::string name = plain ? "plain" : "bare";
    GraphAttentionOptions options = pyg_conv_options;
    options.bias = plain;
    options.negative_slope = plain ? 0.2 : 0.1;
    Random random(0);
    GraphAttention<TestType> layer("my.conv", 4, options, random);
    load_gat_conv(pyg_path("state_gat_convs"), layer, name + ".");

    const Relation<>& cites = data.graph.edges({data.graph.schema().edge_type("cites"), false});
    typename GraphAttention<TestType>::State state;
    layer.forward(make_block(transpose(cites), {.self_loops = plain}), data.features["paper"], {},
                  state);
    CHECK(pyg_distance<TestType>(state.output.view(), pyg_output(name)) < pyg_pass_tolerance);
}

TEST_CASE("the block of a whole relation keeps every vertex in its place") {
    const Relation<> relation(3, 3, {{0, 0}, {0, 2}});
    const Block looped = make_block(relation);
    CHECK(looped.relation == Relation<>(3, 3, {{0, 0}, {0, 2}, {1, 1}, {2, 2}}));
    CHECK(looped.transposed == transpose(looped.relation));
    const Block bare = make_block(relation, {.self_loops = false, .trainable = false});
    CHECK(bare.relation == relation);
    CHECK(bare.transposed.rows() == 0);
    CHECK(bare.sources == std::vector<Vertex>{0, 1, 2});
    CHECK(bare.self == bare.sources);
    CHECK_FAILS(ArgumentError, "square relation, not 2 x 3", make_block(Relation<>(2, 3)));
}

TEMPLATE_TEST_CASE("a loaded GAT gives PyG's logits, under each name of its weights", "", float,
                   double) {
    const PygData<TestType> data("same");
    const TemporaryFolder folder;
    const auto check = [&](const std::filesystem::path& file) {
        Gat<TestType> model(data.graph.schema(), data.features.widths(), pyg_gat_options);
        load_gat(file, model, {"conv1.", "conv2."});
        const auto output = infer(model, data.graph, data.features, {"paper", data.papers});
        CHECK(pyg_distance(output.logits, pyg_output("gat")) < pyg_pass_tolerance);
    };
    check(pyg_path("state_gat"));
    check(pyg_renamed(folder, "state_gat",
                      {{"conv1.lin.weight", {"conv1.lin_src.weight", "conv1.lin_dst.weight"}}}));
    check(pyg_renamed(folder, "state_gat",
                      {{"conv1.lin.weight", {"conv1.lin_src.weight"}},
                       {"conv2.lin.weight", {"conv2.lin_dst.weight"}}}));
}

TEMPLATE_TEST_CASE("a loaded HANConv gives PyG's output", "", float, double) {
    const PygData<TestType> data("mixed");
    const auto output_of = [&](detail::TwoLevelModel<TestType>& model) {
        model.update_relation_weights(data.graph, data.features, "paper");
        return infer(model, data.graph, data.features, {"paper", data.papers});
    };
    SECTION("with edge types between vertex types, and a classifier") {
        auto model = pyg_han(data);
        REQUIRE(model.options().dropout > 0);
        load_han_conv(pyg_path("state_han"), model, pyg_han_keys());
        const auto output = output_of(model);
        CHECK(distance(pyg_row(model.relation_weights()), pyg_output("han.beta")) <
              pyg_pass_tolerance);
        CHECK(pyg_distance(output.embeddings, pyg_output("han.embeddings")) < pyg_pass_tolerance);
        CHECK(pyg_distance(output.logits, pyg_output("han.logits")) < pyg_pass_tolerance);
    }
    SECTION("with meta-paths through vertex types that PyG never saw") {
        auto model = pyg_han(data, pyg_han_options, {"~writes/writes", "appears/~appears"});
        load_han_conv(
            pyg_path("state_han_conv"), model,
            {.edge_types = {{"paper", "metapath_0", "paper"}, {"paper", "metapath_1", "paper"}}});
        CHECK(pyg_distance(output_of(model).embeddings, pyg_output("han_conv")) <
              pyg_pass_tolerance);
    }
}

TEST_CASE("the relations' weights stay as they were where they cannot be computed") {
    PygData<float> data("mixed");
    auto model = pyg_han(data);
    load_han_conv(pyg_path("state_han"), model, pyg_han_keys());
    const auto before = model.relation_weights();
    const HeteroGraph empty = GraphBuilder(data.graph.schema()).build();
    CHECK_FAILS(ArgumentError, "no vertex of type 'paper'",
                model.update_relation_weights(empty, Features<float>(empty), "paper"));
    CHECK_FAILS(ArgumentError, "unknown vertex type 'book'",
                model.update_relation_weights(data.graph, data.features, "book"));
    CHECK_FAILS(LimitError, "memory budget",
                model.update_relation_weights(data.graph, data.features, "paper", 1));
    data.features.set("paper", Matrix<float>::Constant(9, 5, std::numeric_limits<float>::max()));
    CHECK_FAILS(Error, "finite", model.update_relation_weights(data.graph, data.features, "paper"));
    CHECK(model.relation_weights() == before);
}

TEST_CASE("a GATConv that does not fit is refused, and the layer is unchanged") {
    const auto refusal = [](const char* prefix,
                            const GraphAttentionOptions& options = pyg_conv_options, Index in = 4) {
        Random random(0);
        const GraphAttention<float> fresh("conv", in, options, random);
        auto layer = fresh;
        auto message =
            message_of<Error>([&] { load_gat_conv(pyg_path("state_gat_convs"), layer, prefix); });
        CHECK(pyg_same_values(layer, fresh));
        return message;
    };
    CHECK_THAT(refusal("edge_features."), has("is for edge features"));
    CHECK_THAT(refusal("residual."), has("is for a residual connection"));
    CHECK_THAT(refusal("bipartite."), has("separate weights for sources and destinations"));
    CHECK_THAT(refusal("averaged."), has("'averaged.bias' is 1 x 3, expected 1 x 6"));
    CHECK_THAT(refusal("bare."), has("no tensor 'bare.bias'"));
    CHECK_THAT(refusal("absent."), has("no tensor 'absent.lin.weight'"));
    CHECK_THAT(refusal("plain.", {.heads = 2, .head_width = 3}), has("the layer lacks"));
    CHECK_THAT(refusal("plain.", {.heads = 3, .head_width = 2}), has("is 2 x 3, expected 3 x 2"));
    CHECK_THAT(refusal("plain.", pyg_conv_options, 5), has("is 6 x 4, expected 6 x 5"));
    CHECK_THAT(refusal("plain.", {.project = false}), has("project = true"));
}

TEST_CASE("a GAT that does not fit is refused, and the model is unchanged") {
    const Schema schema = pyg_graph().schema();
    const Gat<float> fresh(schema, {4, 4, 4}, pyg_gat_options);
    auto model = fresh;
    const TemporaryFolder folder;
    const auto load_with_bias_as = [&](const std::vector<std::string>& keys) {
        load_gat(pyg_renamed(folder, "state_gat", {{"conv2.bias", keys}}), model,
                 {"conv1.", "conv2."});
    };
    CHECK_FAILS(DataError, "no tensor 'conv2.bias'", load_with_bias_as({}));
    CHECK_FAILS(DataError, "'conv2.att' is not part of a GATConv",
                load_with_bias_as({"conv2.bias", "conv2.att"}));
    CHECK_FAILS(DataError, "'norm.bias' belongs to none of the layers",
                load_with_bias_as({"conv2.bias", "norm.bias"}));
    CHECK_FAILS(ArgumentError, "1 prefixes for the model's 2 layers",
                load_gat(pyg_path("state_gat"), model, {"conv1."}));
    CHECK_FAILS(FileError, "cannot read", load_gat(folder / "absent", model, {"conv1.", "conv2."}));
    CHECK(pyg_same_values(model, fresh));

    Gat<float> projecting(schema, {3, 5, 2}, pyg_gat_options);
    CHECK_FAILS(ArgumentError, "different widths",
                load_gat(pyg_path("state_gat"), projecting, {"conv1.", "conv2."}));
}

TEST_CASE("a HANConv that does not fit is refused, and the model is unchanged") {
    const PygData<float> data("mixed");
    const auto refusal = [](const Han<float>& fresh, const LoadHanConvOptions& keys,
                            const std::filesystem::path& file = pyg_path("state_han")) {
        auto model = fresh;
        auto message = message_of<Error>([&] { load_han_conv(file, model, keys); });
        CHECK(pyg_same_values(model, fresh));
        return message;
    };
    const auto model = pyg_han(data);
    auto keys = pyg_han_keys();
    SECTION("by its edge types") {
        keys.skipped_edge_types = {};
        CHECK_THAT(refusal(model, keys), has("written_by__author' is of an edge type in neither"));
        keys.skipped_edge_types = {{"paper", "read_by", "author"}};
        CHECK_THAT(refusal(model, keys), has("no tensor 'conv.lin_src.paper__read_by__author'"));
        keys.edge_types[3] = keys.edge_types[1];
        CHECK_THAT(refusal(model, keys), has("'paper__cites__paper' is listed twice"));
        keys.edge_types[0] = {"paper", "written_by", "author"};
        CHECK_THAT(refusal(model, keys), has("'~writes' goes from 'paper' to 'author'"));
        keys.edge_types.resize(2);
        CHECK_THAT(refusal(model, keys), has("2 edge types for the model's 4 paths"));
        CHECK_THAT(refusal(pyg_han(data, pyg_han_options, {"writes", "~cites"}), keys),
                   has("start at different vertex types"));
    }
    SECTION("by the model's options") {
        HanOptions options = pyg_han_options;
        options.classes = 2;
        CHECK_THAT(refusal(pyg_han(data, options), keys), has("'lin.weight' is 3 x 6, expected 2"));
        options.semantic_width = 128;
        CHECK_THAT(refusal(pyg_han(data, options), keys), has("hidden * heads, 6, not 128"));
        options.variant = HanVariant::gat_per_path;
        CHECK_THAT(refusal(pyg_han(data, options), keys), has("projection_per_type"));
    }
    SECTION("by its tensors") {
        const TemporaryFolder folder;
        const auto with_extra = [&](const char* key) {
            return refusal(model, keys,
                           pyg_renamed(folder, "state_han", {{"conv.q", {"conv.q", key}}}));
        };
        CHECK_THAT(with_extra("conv.proj.topic.bias"), has("projects no vertex type"));
        CHECK_THAT(with_extra("norm.bias"), has("neither the HANConv nor the classifier"));
        keys.classifier_prefix.reset();
        CHECK_THAT(with_extra("conv.scale"), has("is not part of a HANConv"));
        CHECK_THAT(refusal(model, keys,
                           pyg_renamed(folder, "state_han", {{"conv.proj.venue.weight", {}}})),
                   has("no tensor 'conv.proj.venue.weight'"));
    }
}

}  // namespace
}  // namespace testing
