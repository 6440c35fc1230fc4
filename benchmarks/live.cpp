// What a new row costs a service, beside loading its tables.
// Usage: hgnn_bench_live RUN FOLDER APPENDS, on a shop that benchmarks/live.py generates
#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

#include "hgnn/core/random.hpp"
#include "hgnn/formats/time.hpp"
#include "hgnn/service.hpp"
#include "support/command_line.hpp"
#include "support/json_output.hpp"
#include "support/peak_memory.hpp"
#include "support/progress_display.hpp"

namespace {

using examples::peak_mib;

examples::Json measure_appends(const std::string& run, const std::string& tables, int appends) {
    using hgnn::tools::concat;
    const examples::Stopwatch loading;
    hgnn::Service service(run, tables);
    examples::Json report = {{"load", loading.seconds()}, {"mib", {peak_mib()}}, {"loads", 0}};
    const std::int64_t orders = service.table("orders").value().rows;
    const std::int64_t customers = service.table("customers").value().rows;
    const std::int64_t products = service.table("products").value().rows;
    const hgnn::Time start = hgnn::tools::parse_time("2024-12-31").value();
    hgnn::Random random(1);
    const auto skewed = [&](std::int64_t count) {
        const double share = random.uniform();
        return static_cast<std::int64_t>(static_cast<double>(count) * share * share);
    };
    std::vector<double> seconds;
    int unchanged = 0;
    for (int n = 1; n <= appends; ++n) {
        const std::string customer = concat(skewed(customers));
        const auto answer = [&] {
            return service.run().top > 0 ? service.recommend(customer).targets.at(0).score
                                         : service.predict(customer).value.value();
        };
        const double before = answer();
        const hgnn::Time late = n % 10 == 0 ? 86'400 * 20 : 0;
        const hgnn::NewRow row{
            {"id", orders + n},
            {"customer_id", customer},
            {"product_id", skewed(products)},
            {"total", 1 + random.below(90)},
            {"placed", hgnn::tools::format_time(start + n - late, true).substr(0, 19)}};
        const examples::Stopwatch appending;
        const hgnn::DataSummary* loaded = &service.data();
        service = service.appended({"orders", {row}});
        unchanged += answer() == before ? 1 : 0;
        seconds.push_back(appending.seconds());
        report["loads"] = report["loads"].get<int>() + (loaded != &service.data() ? 1 : 0);
        if (n % std::max(appends / 4, 1) == 0) {
            report["mib"].push_back(peak_mib());
        }
    }
    report["first"] = seconds.front();
    std::ranges::sort(seconds);
    report.update(examples::Json{{"median", seconds[seconds.size() / 2]},
                                 {"p99", seconds[seconds.size() * 99 / 100]},
                                 {"unchanged", unchanged}});
    return report;
}

}  // namespace

int main(int argc, char** argv) {
    return examples::exit_code_of([&] {
        hgnn::tools::require(argc == 4 && std::stoi(argv[3]) > 0,
                             "Usage: hgnn_bench_live RUN FOLDER APPENDS");
        examples::print(measure_appends(argv[1], argv[2], std::stoi(argv[3])));
        return 0;
    });
}
