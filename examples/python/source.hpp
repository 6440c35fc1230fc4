// Where a call's data is: files, and the columns of data frames, which are read where they lie.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/data/load_dataset.hpp"
#include "hgnn/data/tu.hpp"
#include "hgnn/relations/expand.hpp"
#include "support/download.hpp"

namespace python {

namespace nb = nanobind;

/// Makes TypedColumns of what hgnn._columns.Column holds, and keeps their arrays alive.
class ColumnStore {
public:
    hgnn::TypedColumn add(const nb::object& column) {
        arrays_.push_back(column);
        hgnn::TypedColumn typed;
        const nb::object values = column.attr("values");
        const auto kind = nb::cast<std::string>(column.attr("kind"));
        if (kind == "int64") {
            typed.values = view<std::int64_t>(values);
        } else if (kind == "uint64") {
            typed.values = view<std::uint64_t>(values);
        } else if (kind == "float32") {
            typed.values = view<float>(values);
        } else if (kind == "float64") {
            typed.values = view<double>(values);
        } else if (kind == "dates") {
            typed.values = hgnn::TypedColumn::Dates{view<double>(values)};
        } else if (kind == "utf8") {
            const auto bytes = view<std::uint8_t>(values);
            typed.values = hgnn::TypedColumn::Texts{
                {reinterpret_cast<const char*>(bytes.data()), bytes.size()},
                view<std::int64_t>(column.attr("offsets"))};
        } else {
            typed.values = pack(values, column.attr("text_of"));
        }
        if (const nb::object codes = column.attr("codes"); !codes.is_none()) {
            typed.codes = view<std::int32_t>(codes);
        }
        if (const nb::object missing = column.attr("missing"); !missing.is_none()) {
            typed.missing = view<bool>(missing);
        }
        return typed;
    }

private:
    struct Packed {
        std::string bytes{};
        std::vector<std::int64_t> offsets{0};
    };

    template <class Value>
    static std::span<const Value> view(const nb::object& array) {
        const auto own =
            nb::cast<nb::ndarray<const Value, nb::ndim<1>, nb::c_contig>>(array, false);
        return {own.data(), own.size()};
    }

    /// Lays the strings of a NumPy array of objects end to end. text_of makes one of anything else.
    hgnn::TypedColumn::Texts pack(const nb::object& objects, const nb::object& text_of) {
        Py_buffer buffer;
        if (PyObject_GetBuffer(objects.ptr(), &buffer, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) != 0) {
            throw nb::python_error();
        }
        const std::unique_ptr<Py_buffer, void (*)(Py_buffer*)> lent(&buffer, PyBuffer_Release);
        const std::span cells(static_cast<PyObject**>(buffer.buf), nb::len(objects));
        Packed& packed = packed_.emplace_back();
        packed.offsets.reserve(cells.size() + 1);
        packed.bytes.reserve(8 * cells.size());
        for (std::size_t n = 0; n < cells.size(); ++n) {
            constexpr std::size_t ahead = 16;  // the objects lie all over the memory
            __builtin_prefetch(cells[std::min(n + ahead, cells.size() - 1)]);
            const nb::object made =
                PyUnicode_Check(cells[n]) ? nb::object() : text_of(nb::handle(cells[n]));
            Py_ssize_t size = 0;
            const char* text =
                PyUnicode_AsUTF8AndSize(made.is_valid() ? made.ptr() : cells[n], &size);
            if (text == nullptr) {
                throw nb::python_error();
            }
            packed.offsets.push_back(std::ssize(packed.bytes.append(text, size)));
        }
        return {packed.bytes, packed.offsets};
    }

    std::vector<nb::object> arrays_;
    std::deque<Packed> packed_;
};

/// The arguments of a loader, from a hgnn._source.Source. Make and destroy it with the interpreter
/// held. In between it takes the interpreter only to fetch a column.
class Source {
public:
    explicit Source(const nb::handle source)
        : name(nb::cast<std::string>(source.attr("name"))),
          tu{nb::cast<bool>(source.attr("edge_labels")), nb::cast<bool>(source.attr("directed"))},
          memory_budget(nb::cast<std::optional<std::size_t>>(source.attr("memory_budget"))
                            .value_or(hgnn::default_memory_budget)),
          options_{.multi_label = nb::cast<bool>(source.attr("multi_label")),
                   .seed = nb::cast<std::uint64_t>(source.attr("seed")),
                   .strict = nb::cast<bool>(source.attr("strict")),
                   .and_disk = true,
                   .ask = nb::cast<std::string>(source.attr("ask"))} {
        for (const auto [file, content] : nb::cast<nb::dict>(source.attr("files"))) {
            auto& held = files_[nb::cast<std::string>(file)];
            if (nb::bytes bytes; nb::try_cast(content, bytes)) {
                held = std::string(bytes.c_str(), bytes.size());
            } else {
                held = table(nb::borrow(content));
            }
        }
        options_.files = files_.empty() ? nullptr : &files_;
    }
    Source(const Source&) = delete;
    Source& operator=(const Source&) = delete;

    /// Downloads a published data set if that is needed.
    [[nodiscard]] hgnn::LoadOptions options() const {
        hgnn::LoadOptions own = options_;
        own.data_dir = examples::data_folder(name);
        return own;
    }

    std::string name;
    hgnn::TuOptions tu;
    std::size_t memory_budget;  ///< of a predictor

private:
    hgnn::ColumnTable table(const nb::object& frame) {
        const auto column = [this, frame](std::size_t place) {
            const nb::gil_scoped_acquire held;
            const std::pair key(frame.ptr(), place);
            if (!columns_.contains(key)) {
                columns_.emplace(key, store_.add(frame.attr("column")(place)));
            }
            return columns_.at(key);
        };
        return {nb::cast<std::vector<std::string>>(frame.attr("header")), nb::len(frame), column};
    }

    hgnn::LoadOptions options_;
    hgnn::MemoryFiles files_;
    ColumnStore store_;
    std::map<std::pair<PyObject*, std::size_t>, hgnn::TypedColumn> columns_;
};

}  // namespace python
