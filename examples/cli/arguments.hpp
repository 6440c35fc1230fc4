// What each command is given. main.cpp fills these in; it alone includes CLI11, which is slow to
// compile.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hgnn/embed/just.hpp"
#include "hgnn/graph/relation_set.hpp"
#include "hgnn/train/loop.hpp"

namespace cli {

struct Arguments {
    std::string dataset;
    bool json = false;
    std::uint64_t seed = 0;
    std::string out;

    std::vector<std::string> symmetric;
    hgnn::RelationSetOptions relations;
    std::optional<hgnn::Scope> scope;

    hgnn::JustOptions just;
    bool no_cache = false;

    std::string model;                  // empty lets hgnn choose
    std::optional<hgnn::Index> hidden;  // these are unset where the model's default holds
    std::optional<hgnn::Index> heads;
    std::optional<hgnn::Index> layers;
    std::optional<double> dropout;
    std::optional<double> attention_dropout;
    std::vector<std::string> meta_paths;
    std::optional<hgnn::Index> neighbors;
    bool most_paths = false;
    std::optional<hgnn::Index> max_width;
    std::optional<double> threshold;
    bool no_label_propagation = false;
    hgnn::Index keep_relations = 0;
    hgnn::Index batch_size = 0;
    hgnn::FitOptions fit;
    std::optional<hgnn::Index> patience;
    std::optional<double> train_size;
    std::optional<double> validation_size;
    bool multi_label = false;
    bool balance_classes = false;
    double checkpoint_seconds = 5;

    std::string run;
    std::vector<std::string> vertices;
    std::string embeddings;
    int top = 5;

    std::string method = "1-wl";
    std::optional<hgnn::Index> rounds;
    bool pairs = false;
    bool hashes = false;
    bool edge_labels = false;
    bool directed = false;
    std::string features_file;
    std::string gram_file;
};

void relations(const Arguments& arguments);
void embed(const Arguments& arguments);
void train(const Arguments& arguments);
void predict(const Arguments& arguments);
void explain(const Arguments& arguments);
void wl(const Arguments& arguments);

}  // namespace cli
