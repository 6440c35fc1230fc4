// The most resident memory that this process has had.
#pragma once

#include <sys/resource.h>

namespace examples {

inline long peak_mib() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss / 1024;
}

}  // namespace examples
