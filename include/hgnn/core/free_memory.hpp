// Gives freed memory back to the system.
#pragma once

#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace hgnn::detail {

/// glibc keeps the many small pieces that one phase has freed, though the next needs large ones.
inline void return_free_memory() {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

}  // namespace hgnn::detail
