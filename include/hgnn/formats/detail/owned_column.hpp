// A column that is converted from another layout, and so holds its own arrays.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/formats/memory_files.hpp"

namespace hgnn::detail {

/// Its `column` refers to the arrays that are in use, so it stays where it is.
struct OwnedColumn {
    explicit OwnedColumn(std::size_t count) : rows(count) {}
    OwnedColumn(const OwnedColumn&) = delete;
    OwnedColumn& operator=(const OwnedColumn&) = delete;

    void add_text(std::string_view text) { offsets.push_back(std::ssize(bytes.append(text))); }
    void use_texts() { column.values = TypedColumn::Texts{bytes, offsets}; }

    void set_missing(std::size_t row) {
        if (!missing) {
            missing = std::make_unique<bool[]>(
                rows);  // NOLINT(*-avoid-c-arrays): vector<bool> has no span
            column.missing = {missing.get(), rows};
        }
        missing[row] = true;
    }

    std::size_t rows;
    TypedColumn column;
    std::vector<std::int64_t> integers;
    std::vector<float> floats;
    std::vector<double> doubles;
    std::string bytes;
    std::vector<std::int64_t> offsets{0};
    std::vector<std::int32_t> codes;
    std::unique_ptr<bool[]> missing;  // NOLINT(*-avoid-c-arrays)
};

}  // namespace hgnn::detail
