// Tables that come through the Arrow C data interface.
#pragma once

#include "hgnn/formats/arrow_abi.h"
#include "hgnn/formats/memory_files.hpp"

namespace hgnn {

/// Refers to a record batch, which is an array of structures, and releases nothing. A column is
/// converted when it is first asked for. It may hold numbers, texts, booleans, dates, timestamps,
/// or a dictionary of one of those.
ColumnTable arrow_table(const ArrowSchema& schema, const ArrowArray& array);

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/formats/arrow-inl.hpp"
#endif
