// The definition of arrow.hpp.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/core/error.hpp"
#include "hgnn/core/types.hpp"
#include "hgnn/formats/arrow.hpp"
#include "hgnn/formats/detail/owned_column.hpp"

namespace hgnn {
namespace detail {

/// Some rows of one array.
class ArrowColumn {
public:
    ArrowColumn(const ArrowSchema& schema, const ArrowArray& array, std::int64_t first,
                std::int64_t count, std::string name)
        : schema_(schema),
          array_(array),
          format_(schema.format != nullptr ? schema.format : ""),
          first_(array.offset + first),
          count_(count),
          name_(std::move(name)) {
        const bool texts = format_ == "u" || format_ == "U" || format_ == "vu";
        require(
            first + count <= array.length && (format_ == "n" || array.n_buffers >= (texts ? 3 : 1)),
            "the Arrow array of the column '", name_, "' does not fit its schema and its batch");
    }

    void convert(OwnedColumn& own) const {
        for (std::int64_t row = 0; row < count_; ++row) {
            if (is_null(row)) {
                own.set_missing(row);
            }
        }
        if (schema_.dictionary == nullptr) {
            convert_values(own);
            return;
        }
        require(array_.dictionary != nullptr && integers(own.codes), "the column '", name_,
                "' has no dictionary, or no integers for it");
        const ArrowColumn values(*schema_.dictionary, *array_.dictionary, 0,
                                 array_.dictionary->length, name_);
        for (std::int64_t row = 0; std::int32_t& code : own.codes) {
            code = is_null(row++) || (code >= 0 && code < values.count_ && values.is_null(code))
                       ? -1
                       : code;
        }
        values.convert_values(own);
        own.column.codes = own.codes;
    }

private:
    [[nodiscard]] bool bit(int buffer, std::int64_t row) const {
        return (static_cast<const std::uint8_t*>(array_.buffers[buffer])[(first_ + row) / 8] >>
                    ((first_ + row) % 8) &
                1U) != 0;
    }
    [[nodiscard]] bool is_null(std::int64_t row) const {
        return format_ == "n" ||
               (array_.null_count != 0 && array_.buffers[0] != nullptr && !bit(0, row));
    }

    template <class Value>
    [[nodiscard]] std::span<const Value> values(std::int64_t more = 0) const {
        require(array_.n_buffers >= 2 && (count_ == 0 || array_.buffers[1] != nullptr),
                "the Arrow array of the column '", name_, "' has no values");
        return count_ == 0 ? std::span<const Value>()
                           : std::span(static_cast<const Value*>(array_.buffers[1]) + first_,
                                       count_ + more);
    }

    template <class From, class To>
    bool copy_if(std::string_view format, std::vector<To>& out) const {
        if (format_ == format) {
            std::ranges::transform(values<From>(), std::back_inserter(out),
                                   [](From value) { return static_cast<To>(value); });
        }
        return format_ == format;
    }

    template <class To>
    bool integers(std::vector<To>& out) const {
        return copy_if<std::int8_t>("c", out) || copy_if<std::uint8_t>("C", out) ||
               copy_if<std::int16_t>("s", out) || copy_if<std::uint16_t>("S", out) ||
               copy_if<std::int32_t>("i", out) || copy_if<std::uint32_t>("I", out) ||
               copy_if<std::int64_t>("l", out);
    }

    template <class Count>
    void dates(double seconds, double parts, bool zoned, OwnedColumn& own) const {
        std::ranges::transform(values<Count>(), std::back_inserter(own.doubles), [&](Count count) {
            return static_cast<double>(count) * seconds / parts;
        });
        own.column.values = TypedColumn::Dates{own.doubles, zoned};
    }

    template <class Offset>
    [[nodiscard]] std::string_view between_offsets(std::int64_t row) const {
        const auto ends = values<Offset>(1);
        return {static_cast<const char*>(array_.buffers[2]) + ends[row],
                static_cast<std::size_t>(ends[row + 1] - ends[row])};
    }

    [[nodiscard]] std::string_view text(std::int64_t row) const {
        if (format_ == "b") {
            return values<std::uint8_t>().data() != nullptr && bit(1, row) ? "true" : "false";
        }
        if (format_ != "vu") {
            return format_ == "u" ? between_offsets<std::int32_t>(row)
                                  : between_offsets<std::int64_t>(row);
        }
        // A view is its length, and then up to 12 bytes, or else 4 of them, a buffer and a place
        // there.
        const auto& view = values<std::array<std::int32_t, 4>>()[row];
        return {view[0] <= 12 ? reinterpret_cast<const char*>(&view[1])
                              : static_cast<const char*>(array_.buffers[2 + view[2]]) + view[3],
                static_cast<std::size_t>(view[0])};
    }

    void convert_values(OwnedColumn& own) const {
        if (integers(own.integers)) {
            own.column.values = own.integers;
        } else if (format_ == "L") {
            own.column.values = values<std::uint64_t>();
        } else if (format_ == "f") {
            own.column.values = values<float>();
        } else if (format_ == "g") {
            own.column.values = values<double>();
        } else if (format_ == "tdD") {
            dates<std::int32_t>(86'400, 1, false, own);
        } else if (format_ == "tdm") {
            dates<std::int64_t>(1, 1e3, false, own);
        } else if (const std::size_t unit = format_.size() >= 4
                                                ? std::string_view("smun").find(format_[2])
                                                : format_.npos;
                   format_.starts_with("ts") && unit != format_.npos) {
            dates<std::int64_t>(1, std::array{1.0, 1e3, 1e6, 1e9}[unit], format_.size() > 4, own);
        } else {
            require<DataError>(format_ == "u" || format_ == "U" || format_ == "vu" ||
                                   format_ == "b" || format_ == "n",
                               "the column '", name_, "' has the Arrow format '", format_,
                               "'; cast it to numbers, texts or timestamps");
            for (std::int64_t row = 0; row < count_; ++row) {
                own.add_text(is_null(row) ? "" : text(row));
            }
            own.use_texts();
        }
    }

    const ArrowSchema& schema_;
    const ArrowArray& array_;
    std::string_view format_;
    std::int64_t first_;
    std::int64_t count_;
    std::string name_;
};

}  // namespace detail

HGNN_INLINE ColumnTable arrow_table(const ArrowSchema& schema, const ArrowArray& array) {
    using detail::require;
    require(schema.release != nullptr && array.release != nullptr, "the Arrow table was released");
    require(
        schema.format != nullptr && schema.format == std::string_view("+s") &&
            schema.n_children == array.n_children && array.length >= 0 && array.null_count <= 0,
        "an Arrow table must be a record batch: an array of structures, with no null among them");
    ColumnTable table{{}, static_cast<std::size_t>(array.length)};
    for (const ArrowSchema* child : std::span(schema.children, schema.n_children)) {
        table.header.emplace_back(child->name != nullptr ? child->name : "");
    }
    table.column =
        [&schema, &array, header = table.header,
         made = std::make_shared<std::map<std::size_t, detail::OwnedColumn>>()](std::size_t place) {
            const auto [own, fresh] = made->try_emplace(place, array.length);
            try {
                if (fresh) {
                    detail::ArrowColumn(*schema.children[place], *array.children[place],
                                        array.offset, array.length, header[place])
                        .convert(own->second);
                }
            } catch (...) {
                made->erase(own);
                throw;
            }
            return own->second.column;
        };
    return table;
}

}  // namespace hgnn
