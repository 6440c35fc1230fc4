// What a Linux container allows its processes. The system's own counts are those of the whole
// machine, so a program that goes by them is throttled or killed.
#pragma once

#include <algorithm>
#include <cmath>
#include <fstream>
#include <functional>
#include <optional>
#include <set>
#include <string>

namespace hgnn::detail {

inline constexpr const char* control_groups = "/sys/fs/cgroup";
inline constexpr const char* own_groups = "/proc/self/cgroup";

/// The least limit of this process's control group and those above it. read(group) gives one
/// group's, or 0, where `group` is its path below `control_groups`. `listing` names the groups of
/// the process.
inline std::optional<double> least_limit(const std::string& listing,
                                         const std::function<double(const std::string&)>& read) {
    std::set<std::string> groups = {""};
    std::ifstream lines(listing);
    for (std::string line;
         std::getline(lines, line);) {  // such as 0::/jobs/7 or 4:cpu,cpuacct:/jobs/7
        const std::size_t start = line.find(":/");
        if (start == std::string::npos ||
            (!line.starts_with("0:") && line.find("cpu") > start && line.find("memory") > start)) {
            continue;
        }
        for (std::string group = line.substr(start + 1); !group.empty();
             group.resize(group.rfind('/'))) {
            groups.insert(group);
        }
    }
    std::optional<double> least;
    for (const std::string& group : groups) {
        if (const double own = read(group); own > 0) {
            least = std::min(least.value_or(own), own);
        }
    }
    return least;
}

/// The processors' worth of time, rounded up. Versions 2 and 1 of control groups are read.
inline std::optional<int> processor_quota(const std::string& folder = control_groups,
                                          const std::string& listing = own_groups) {
    const auto least = least_limit(listing, [&](const std::string& group) {
        double quota = 0;  // "max" and -1 both mean that there is none
        double period = 0;
        if (!(std::ifstream(folder + group + "/cpu.max") >> quota >> period)) {
            std::ifstream(folder + "/cpu" + group + "/cpu.cfs_quota_us") >> quota;
            std::ifstream(folder + "/cpu" + group + "/cpu.cfs_period_us") >> period;
        }
        return period > 0 ? quota / period : 0;
    });
    return least ? std::optional(static_cast<int>(std::ceil(*least))) : std::nullopt;
}

/// In bytes.
inline std::optional<double> memory_quota(const std::string& folder = control_groups,
                                          const std::string& listing = own_groups) {
    return least_limit(listing, [&](const std::string& group) {
        double bytes = 0;
        if (!(std::ifstream(folder + group + "/memory.max") >> bytes)) {
            std::ifstream(folder + "/memory" + group + "/memory.limit_in_bytes") >> bytes;
        }
        return bytes;
    });
}

}  // namespace hgnn::detail
