// Bicyclopentyl and decalin are different molecules that 1-WL, and so GIN, cannot tell apart.
// 2-FWL and a 2-GNN can. Draws the colours that each method gives their carbon atoms.
// Usage: hgnn_molecules [FILE.svg]
#include <cmath>
#include <iostream>
#include <numbers>

#include "hgnn/formats/file.hpp"
#include "hgnn/graph/make_graph_set.hpp"
#include "hgnn/models/gin.hpp"
#include "hgnn/models/k_gnn.hpp"
#include "hgnn/report/svg.hpp"
#include "hgnn/train/graph_task.hpp"
#include "hgnn/wl/compare.hpp"

namespace molecules {

using hgnn::Index;
using hgnn::html::element;
using hgnn::html::Markup;
using hgnn::html::SvgPoint;
using hgnn::tools::concat;

constexpr int atoms = 10;

/// Atoms 0 to 4 are the left half, and 5 to 9 the right.
hgnn::GraphSet make_molecules() {
    return hgnn::make_graph_set(
        {{atoms,
          {{0, 1}, {1, 2}, {2, 3}, {3, 4}, {4, 0}, {5, 6}, {6, 7}, {7, 8}, {8, 9}, {9, 5}, {0, 5}}},
         {atoms,
          {{0, 1},
           {1, 2},
           {2, 3},
           {3, 4},
           {4, 5},
           {5, 6},
           {6, 7},
           {7, 8},
           {8, 9},
           {9, 0},
           {0, 5}}}});
}

/// The right half is the left one turned about the middle.
SvgPoint place(Index atom) {
    const bool decalin = atom >= atoms;
    const auto step = static_cast<double>(atom % 5);
    const double angle =
        decalin ? std::numbers::pi * (2 * step + 1) / 6 : 2 * std::numbers::pi * step / 5;
    const SvgPoint left = SvgPoint{std::cos(angle), std::sin(angle)} * (decalin ? 52 : 44) -
                          SvgPoint{decalin ? 45.0 : 70.0, 0};
    return SvgPoint{decalin ? 440.0 : 150.0, 0} + left * (atom % atoms < 5 ? 1 : -1);
}

Markup draw(const hgnn::GraphSet& graphs, const std::vector<hgnn::Vertex>& colors,
            const std::string& title, double y) {
    constexpr std::array palette = {"#e69f00", "#56b4e9", "#f0e442",
                                    "#cc79a7", "#5fd3b0", "#bbbbbb"};
    Markup drawing = hgnn::html::svg_text({295, y - 78}, title, "title");
    const auto at = [&](Index atom) { return place(atom) + SvgPoint{0, y}; };
    for (Index atom = 0; atom < graphs.vertex_count(); ++atom) {
        for (const hgnn::Vertex other : graphs.relations()[0].row(atom)) {
            drawing +=
                atom < other ? hgnn::html::svg_line({at(atom), at(other)}, "bond") : Markup();
        }
    }
    for (Index atom = 0; atom < graphs.vertex_count(); ++atom) {
        drawing += element("circle", {{"cx", at(atom).x},
                                      {"cy", at(atom).y},
                                      {"r", 13},
                                      {"fill", palette.at(colors[atom])}});
        drawing += hgnn::html::svg_text(at(atom), concat(colors[atom] + 1));
    }
    drawing += hgnn::html::svg_text({150, y + 82}, "bicyclopentyl");
    return drawing += hgnn::html::svg_text({440, y + 82}, "decalin");
}

/// Under 2-FWL an atom's colour is that of the pair (atom, atom).
std::vector<hgnn::Vertex> atom_colors(const hgnn::GraphSet& graphs, hgnn::WlMethod method) {
    const hgnn::Coloring coloring = hgnn::wl_colors(graphs, {method});
    std::vector<hgnn::GraphSet::Label> own(graphs.vertex_count());
    for (Index atom = 0; atom < graphs.vertex_count(); ++atom) {
        own[atom] =
            coloring.colors[method == hgnn::WlMethod::wl1 ? atom : atom * atoms + atom % atoms];
    }
    return hgnn::coloring_of(own).colors;
}

/// Trains on the two molecules, each a class of its own, and prints what the model then says.
template <hgnn::GraphModel Model>
void train(const char* name, Model model, const hgnn::GraphSet& graphs) {
    const hgnn::Matrix<float> features = hgnn::one_hot(graphs.labels());
    const hgnn::GraphTask task(graphs, features, {0, 1}, {.split = hgnn::Split{.train = {0, 1}}});
    hgnn::fit(model, task, {.epochs = 200, .learning_rate = 0.01, .weight_decay = 0});
    const auto output = hgnn::infer(model, graphs, features, task.split().train);
    const auto probabilities = hgnn::class_probabilities<float>(output.logits, false);
    std::cout << name << ", trained: P(decalin) is "
              << hgnn::tools::with_decimals(probabilities(0, 1), 2) << " for bicyclopentyl and "
              << hgnn::tools::with_decimals(probabilities(1, 1), 2) << " for decalin\n";
}

}  // namespace molecules

int main(int argc, char** argv) try {
    using hgnn::html::element;
    const hgnn::GraphSet graphs = molecules::make_molecules();
    hgnn::html::Markup drawing;
    for (double y = 110; const std::string name : {"1-WL", "2-FWL"}) {
        const auto method = name == "1-WL" ? hgnn::WlMethod::wl1 : hgnn::WlMethod::fwl2;
        const auto witness = hgnn::wl_witness(graphs, 0, 1, {method});
        const std::string verdict =
            name + (witness ? " separates them in round " + std::to_string(witness->round)
                            : " cannot tell them apart");
        std::cout << verdict << '\n';
        drawing += molecules::draw(graphs, molecules::atom_colors(graphs, method), verdict, y);
        y += 215;
    }
    molecules::train("GIN", hgnn::Gin<float>(1, {.classes = 2, .dropout = 0}), graphs);
    molecules::train("2-GNN", hgnn::KGnn<float>(1, {.classes = 2}), graphs);

    const std::string file = argc > 1 ? argv[1] : "molecules.svg";
    hgnn::tools::require(file.ends_with(".svg"), "usage: hgnn_molecules [FILE.svg]");
    const char* style =
        "text{font:14px sans-serif;text-anchor:middle;dominant-baseline:central}"
        ".title{font-weight:bold}.bond,circle{stroke:#333;stroke-width:2}";
    hgnn::tools::write_file(file, [&](std::ostream& out) {
        out << element("svg",
                       {{"xmlns", "http://www.w3.org/2000/svg"},
                        {"viewBox", "0 0 590 435"},
                        {"width", 590}},
                       element("style", {}, style),
                       element("rect", {{"width", "100%"}, {"height", "100%"}, {"fill", "white"}}),
                       drawing)
                   .source()
            << '\n';
    });
    std::cout << "wrote " << file << '\n';
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
