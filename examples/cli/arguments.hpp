// What each command is given. parser.cpp fills these in; it alone includes CLI11, which is slow to
// compile.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "hgnn/core/types.hpp"

namespace hgnn {
class Team;
}  // namespace hgnn

namespace cli {

struct Arguments {
    const hgnn::Team* team = nullptr;  ///< the processes of hgnn-mpi

    std::string dataset;
    bool json = false;
    std::uint64_t seed = 0;
    std::string out;
    bool strict = false;
    std::string target;
    std::string horizon;
    std::string ask;
    int times = 4;

    std::vector<std::string> symmetric;

    bool no_cache = false;
    bool multi_label = false;

    /// The options that were given, under the library's names for them.
    nlohmann::ordered_json settings = nlohmann::ordered_json::object();
    /// Turns those names into flags, in a message of the library's.
    std::function<std::string(std::string)> with_flags;

    std::string run;
    std::optional<std::string> at;
    std::vector<std::string> vertices;
    std::string embeddings;
    int top = 5;
    std::optional<hgnn::Index> recommendations;
    bool new_only = false;
    std::string edge;
    std::vector<std::string> targets;

    std::string host = "127.0.0.1";
    int port = 8080;
    std::string journal;
    std::size_t largest_request = std::size_t{16} << 20U;
    int connections = 256;

    std::string method = "1-wl";
    std::optional<hgnn::Index> rounds;
    bool pairs = false;
    bool hashes = false;
    bool colors = false;
    std::optional<hgnn::Index> search_work;
    bool edge_labels = false;
    bool directed = false;
    std::string features_file;
    std::string gram_file;

    std::string lp_method = "pdhg";
    std::optional<double> tolerance;
    double seconds = 60;
    std::optional<hgnn::Index> iterations;
    bool classes = false;

    [[nodiscard]] std::size_t memory_budget() const {
        return settings.value("memory_budget", hgnn::default_memory_budget);
    }
};

/// The whole command, with its exit code. A team has only train and predict.
int run(int argc, char** argv, const hgnn::Team* team = nullptr);

void init(const Arguments& arguments);
void list_examples(const Arguments& arguments);
void backtest(const Arguments& arguments);
void relations(const Arguments& arguments);
void embed(const Arguments& arguments);
void train(const Arguments& arguments);
void predict(const Arguments& arguments);
void recommend(const Arguments& arguments);
void explain(const Arguments& arguments);
void evaluate(const Arguments& arguments);
void serve(const Arguments& arguments);
void features(const Arguments& arguments);
void wl(const Arguments& arguments);
void lp(const Arguments& arguments);

}  // namespace cli
