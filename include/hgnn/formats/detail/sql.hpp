// A query, whatever database answers it.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "hgnn/formats/text.hpp"

namespace hgnn::detail {

/// Text as SQL takes it, whatever it holds.
inline std::string sql_text(std::string_view text) { return in_quotes(text, '\''); }

/// A name as SQL takes it, whatever it holds.
inline std::string sql_name(std::string_view name) { return in_quotes(name, '"'); }

struct SqlQuery {
    std::filesystem::path database{};
    std::string text{};
    std::string name{};  ///< of the result, for messages
    char decimal = 0;    ///< the mark with which to write real numbers; 0 is a point
};

}  // namespace hgnn::detail
