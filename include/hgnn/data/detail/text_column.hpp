// The cells of one column.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/core/matrix.hpp"
#include "hgnn/formats/text.hpp"

namespace hgnn::detail {

/// The cells of one column, one per vertex, in a single block of text.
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

/// Two names that differ only in letter case, or that spell one number, such as "1" and "1.0".
inline std::optional<std::string> spelling_twins(const std::vector<std::string>& names) {
    std::map<std::string, std::string_view> seen;
    for (const std::string& name : names) {
        const auto number = parse<double>(name);
        std::string key = number ? shortest(*number) : name;
        std::ranges::transform(key, key.begin(), lower_case);
        if (const auto [first, fresh] = seen.emplace(key, name); !fresh) {
            return excerpt(first->second) + " and " + excerpt(name);
        }
    }
    return std::nullopt;
}

}  // namespace hgnn::detail
