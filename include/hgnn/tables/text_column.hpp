// The cells of one column.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/core/types.hpp"

namespace hgnn::detail {

/// They lie in a single block of text.
class TextColumn {
public:
    void push_back(std::string_view cell) { ends_.push_back(text_.append(cell).size()); }
    void clear() {
        text_.clear();
        ends_.resize(1);
    }
    [[nodiscard]] Index size() const { return std::ssize(ends_) - 1; }
    [[nodiscard]] std::string_view operator[](Index n) const {
        return std::string_view(text_).substr(ends_[n], ends_[n + 1] - ends_[n]);
    }

private:
    std::string text_;
    std::vector<std::size_t> ends_{0};
};

}  // namespace hgnn::detail
