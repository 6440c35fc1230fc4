// What a Linux container allows its processes. The system's own counts are those of the whole
// machine, so a program that goes by them is throttled or killed.
#pragma once

#include <cmath>
#include <fstream>
#include <optional>
#include <string>

namespace hgnn::detail {

inline constexpr const char* control_groups = "/sys/fs/cgroup";

/// The processors' worth of time, rounded up. Versions 2 and 1 of control groups are read.
inline std::optional<int> processor_quota(const std::string& folder = control_groups) {
    double quota = 0;  // "max" and -1 both mean that there is none
    double period = 0;
    if (!(std::ifstream(folder + "/cpu.max") >> quota >> period)) {
        std::ifstream(folder + "/cpu/cpu.cfs_quota_us") >> quota;
        std::ifstream(folder + "/cpu/cpu.cfs_period_us") >> period;
    }
    return quota > 0 && period > 0 ? std::optional(static_cast<int>(std::ceil(quota / period)))
                                   : std::nullopt;
}

/// In bytes.
inline std::optional<double> memory_quota(const std::string& folder = control_groups) {
    double bytes = 0;
    if (!(std::ifstream(folder + "/memory.max") >> bytes)) {
        std::ifstream(folder + "/memory/memory.limit_in_bytes") >> bytes;
    }
    return bytes > 0 ? std::optional(bytes) : std::nullopt;
}

}  // namespace hgnn::detail
