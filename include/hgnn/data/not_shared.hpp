// The error for data that cannot be spread over processes or blocks.
#pragma once

#include "hgnn/core/error.hpp"

namespace hgnn {

/// Its message is the reason. All members of a team get it at the same point, so they can go on and
/// load the whole.
class NotShared : public ArgumentError {
public:
    using ArgumentError::ArgumentError;
};

}  // namespace hgnn
