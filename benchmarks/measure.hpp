// Time and memory, as the benchmarks report them.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <vector>

#include "support/peak_memory.hpp"
#include "support/progress_display.hpp"

namespace benchmarks {

using examples::peak_mib;

/// The value below which this share of the samples lies.
inline double quantile(std::vector<double> samples, double share) {
    std::ranges::sort(samples);
    return samples.at(static_cast<std::size_t>(share * static_cast<double>(samples.size())));
}

/// The median time of `repeats` calls, after one that warms up.
template <std::invocable Work>
double median_seconds(int repeats, const Work& work) {
    work();
    std::vector<double> seconds;
    for (int n = 0; n < repeats; ++n) {
        const examples::Stopwatch stopwatch;
        work();
        seconds.push_back(stopwatch.seconds());
    }
    return quantile(seconds, 0.5);
}

}  // namespace benchmarks
