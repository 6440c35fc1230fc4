// The RFC 4180 tokenizer that every table goes through.
#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/core/error.hpp"
#include "hgnn/core/matrix.hpp"
#include "hgnn/formats/text.hpp"

namespace hgnn::detail {

/// Cuts text into records of trimmed cells. Lines end in LF, CRLF or CR. A cell that starts with a
/// quote may hold separators, line breaks and doubled quotes; other quotes are plain text. With a
/// space as the separator, a run of spaces is one separator.
class Tokenizer {
public:
    static constexpr std::size_t most_cells = 1U << 16U;
    static constexpr std::size_t longest_cell = 1U << 24U;

    /// Refers to `text` and to `name`, which is for messages.
    Tokenizer(std::string_view text, std::string_view name, char separator, bool quotes,
              Index first_line = 1)
        : text_(text),
          name_(name),
          separator_(separator),
          quotes_(quotes),
          next_line_(first_line) {}

    /// Reads the next record that is not all blank. False at the end of the text.
    bool next() {
        while (at_ < text_.size()) {
            read_record();
            if (std::ranges::any_of(cells_, [](std::string_view cell) { return !cell.empty(); })) {
                return true;
            }
        }
        return false;
    }

    /// Valid until next().
    [[nodiscard]] const std::vector<std::string_view>& cells() const { return cells_; }

    /// Where the record starts, counted from 1.
    [[nodiscard]] Index line() const { return line_; }
    [[nodiscard]] Index last_line() const { return next_line_ - 1; }
    [[nodiscard]] char separator() const { return separator_; }

    template <class Exception = DataError, class... Parts>
    [[noreturn]] void fail(const Parts&... cause) const {
        detail::fail<Exception>(name_, ":", line_, ": ", cause...);
    }

private:
    static bool ends_line(char c) { return c == '\n' || c == '\r'; }
    [[nodiscard]] bool ends_cell(std::size_t at) const {
        return at == text_.size() || text_[at] == separator_ || ends_line(text_[at]);
    }
    [[nodiscard]] std::size_t skip_spaces(std::size_t at) const {
        return std::min(text_.find_first_not_of(' ', at), text_.size());
    }

    void read_record() {
        cells_.clear();
        unquoted_.clear();
        line_ = next_line_++;
        // Files that were joined end to end each bring their byte order mark.
        at_ += text_.substr(at_).starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
        char ending = separator_;
        while (ending == separator_) {
            at_ = skip_spaces(at_);
            const bool quoted = quotes_ && at_ < text_.size() && text_[at_] == '"';
            const std::string_view cell = quoted ? read_quoted() : read_plain();
            if (cell.size() > longest_cell || cells_.size() == most_cells) {
                fail<LimitError>("a row may have ", most_cells, " cells of ", longest_cell,
                                 " bytes each");
            }
            cells_.push_back(trim(cell));
            ending = at_ < text_.size() ? text_[at_++] : '\n';
        }
        if (separator_ == ' ' && cells_.back().empty()) {
            cells_.pop_back();
        }
        if (ending == '\r' && at_ < text_.size() && text_[at_] == '\n') {
            ++at_;
        }
    }

    std::string_view read_plain() {
        const std::size_t start = at_;
        while (!ends_cell(at_)) {
            ++at_;
        }
        return text_.substr(start, at_ - start);
    }

    std::string_view read_quoted() {
        std::string& cell = unquoted_.emplace_back();
        std::size_t at = at_ + 1;
        for (;; ++at) {
            if (at == text_.size() || cell.size() > longest_cell) {
                fail("a quote opens a cell and is never closed");
            }
            if (text_[at] == '"' && text_.substr(++at, 1) != "\"") {
                break;
            }
            if (text_.substr(at, 2) != "\r\n") {
                next_line_ += ends_line(text_[at]) ? 1 : 0;
                cell.push_back(ends_line(text_[at]) ? '\n' : text_[at]);
            }
        }
        at = separator_ == ' ' ? at : skip_spaces(at);
        if (ends_cell(at)) {
            at_ = at;
            return cell;
        }
        // A writer that never quotes leaves cells such as: "Weird Al" Yankovic.
        if (cell.find(separator_) != std::string::npos || cell.find('\n') != std::string::npos) {
            fail("text follows the closing quote of the cell ", excerpt(cell),
                 "; a quote inside a quoted cell must be doubled");
        }
        return read_plain();
    }

    std::string_view text_;
    std::string_view name_;
    char separator_;
    bool quotes_;
    std::size_t at_ = 0;
    Index line_ = 0;
    Index next_line_;
    std::vector<std::string_view> cells_;
    std::deque<std::string> unquoted_;
};

}  // namespace hgnn::detail
