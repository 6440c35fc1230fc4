// Requests and answers as JSON. `hgnn serve` and the C interface pass theirs on to this.
#pragma once

#include <string>
#include <string_view>

#include "hgnn/live/live_service.hpp"

namespace hgnn {

/// `what` is "predict", "recommend", "explain" or "rows", and docs/serving.md has their keys. A
/// `key` stands for that of the body. A request that cannot be right is an ArgumentError or a
/// DataError.
std::string answer_request(LiveService& live, std::string_view what, std::string_view body,
                           const std::string& key = "");

/// The rows of a data frame, to append.
NewRows rows_of(const std::string& name, const ColumnTable& table);

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/live/requests-inl.hpp"
#endif
