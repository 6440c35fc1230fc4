// What GET /metrics says, in the text format of Prometheus.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <string>

#include "hgnn/live/live_service.hpp"

namespace cli {

class Metrics {
public:
    struct OfPath {
        std::array<std::atomic<std::int64_t>, 3> requests{};  ///< answered, refused and failed
        std::atomic<std::int64_t> microseconds{};

        void count(int status, double seconds) {
            ++requests[status < 400 ? 0 : (status < 500 ? 1 : 2)];
            microseconds += static_cast<std::int64_t>(1e6 * seconds);
        }
    };

    /// Add all paths before any request comes.
    OfPath& add(const std::string& path) { return paths_[path]; }

    [[nodiscard]] std::string text(const hgnn::LiveCounts& counts) const {
        using hgnn::tools::concat;
        std::string all = "# TYPE hgnn_requests_total counter\n";
        std::string times = "# TYPE hgnn_request_seconds_total counter\n";
        for (const auto& [path, own] : paths_) {
            for (int n = 0; const char* status : {"2xx", "4xx", "5xx"}) {
                all += concat("hgnn_requests_total{path=\"", path, "\",status=\"", status, "\"} ",
                              own.requests[n++].load(), '\n');
            }
            times += concat("hgnn_request_seconds_total{path=\"", path, "\"} ",
                            own.microseconds.load(), "e-6\n");
        }
        const auto one = [](const char* name, const char* type, std::int64_t value) {
            return concat("# TYPE ", name, ' ', type, '\n', name, ' ', value, '\n');
        };
        return all + times + one("hgnn_rows_total", "counter", counts.rows) +
               one("hgnn_batches_total", "counter", counts.batches) +
               one("hgnn_runs_total", "counter", counts.runs) +
               one("hgnn_connections", "gauge", connections);
    }

    std::atomic<int> connections = 0;

private:
    std::map<std::string, OfPath> paths_;
};

}  // namespace cli
