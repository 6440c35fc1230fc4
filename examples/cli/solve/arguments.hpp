// What the commands that need SCIP are given. main.cpp fills these in.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hgnn/opt/auction.hpp"
#include "hgnn/opt/network_design.hpp"

namespace solve {

struct Arguments {
    std::string path;  // the file or the folder that is read
    std::string out;
    bool json = false;

    std::uint64_t seed = 0;
    std::string family;
    hgnn::Index count = 100;
    std::string graph;
    hgnn::Index vertices = 125;
    std::optional<double> density;
    double removable = 0.75;
    hgnn::Index rows = 500;
    hgnn::Index columns = 1000;
    hgnn::NetworkDesignOptions network;
    hgnn::AuctionOptions auction;

    std::string task = "bias";
    std::optional<double>
        seconds;  // these are unset where the command's or the task's default holds
    std::optional<hgnn::Index> batch_size;
    hgnn::Index samples = 50;
    hgnn::Index pool_size = 1000;
    double pool_gap = 0.1;
    double pool_temperature = 0.01;
    std::optional<double> threshold;
    bool no_relaxation = false;
    std::optional<hgnn::Index> hidden;
    hgnn::Index layers = 4;
    hgnn::Index epochs = 30;
    std::optional<double> learning_rate;
    double validation_size = 0.1;
    std::string test;

    std::string model;
    std::vector<std::string> methods;
    std::optional<double> zeros;
    std::optional<double> ones;
    std::optional<hgnn::Index> flips;
};

void generate(const Arguments& arguments);
void label(const Arguments& arguments);
void train(const Arguments& arguments);
void solve_one(const Arguments& arguments);
void evaluate(const Arguments& arguments);

}  // namespace solve
