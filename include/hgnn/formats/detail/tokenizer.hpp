// The RFC 4180 tokenizer that every table goes through.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/core/error.hpp"
#include "hgnn/core/matrix.hpp"
#include "hgnn/formats/text.hpp"

namespace hgnn::detail {

/// How a quote is written inside a quoted cell, if cells are quoted at all.
enum class Quoting : std::uint8_t { none, doubled, backslashes };

/// Cuts text into records of trimmed cells. Lines end in LF, CRLF or CR. A cell that starts with a
/// quote may hold separators, line breaks and doubled quotes; other quotes are plain text. With a
/// space as the separator, a run of spaces is one separator.
class Tokenizer {
public:
    static constexpr std::size_t most_cells = 1U << 16U;
    static constexpr std::size_t longest_cell = 1U << 24U;

    /// Refers to `text` and to `name`, which is for messages. With no separator, a line is one
    /// cell.
    Tokenizer(std::string_view text, std::string_view name, std::string separator, Quoting quoting,
              Index first_line = 1)
        : text_(text),
          name_(name),
          separator_(std::move(separator)),
          first_(separator_.empty() ? '\n' : separator_[0]),
          spaces_(separator_ == " "),
          quoting_(quoting),
          next_line_(first_line) {}

    /// Reads the next record that is not all blank. False at the end of the text.
    bool next() {
        return next([](std::string_view /*rest*/) { return false; });
    }

    /// The same, but passes over each line for which skip(the text from that line on) holds.
    template <std::predicate<std::string_view> Skip>
    bool next(const Skip& skip) {
        while (at_ < text_.size()) {
            // Files that were joined end to end each bring their byte order mark.
            if (text_[at_] == byte_order_mark[0] &&
                text_.substr(at_).starts_with(byte_order_mark)) {
                at_ += byte_order_mark.size();
            }
            if (skip(text_.substr(at_))) {
                at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
                ++next_line_;
                pass_line_end();
                continue;
            }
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
    [[nodiscard]] const std::string& separator() const { return separator_; }

    /// For the message about a record that does not fit.
    [[nodiscard]] const char* escape_advice() const {
        const std::string_view line = text_.substr(start_, text_.find('\n', start_) - start_);
        return quoting_ == Quoting::doubled && line.find("\\\"") != std::string_view::npos
                   ? R"(. If \" stands for a quote, as Spark writes it, set "escapes": true)"
                   : "";
    }

    template <class Exception = DataError, class... Parts>
    [[noreturn]] void fail(const Parts&... cause) const {
        detail::fail<Exception>(name_, ":", line_, ": ", cause...);
    }

private:
    static bool ends_line(char c) { return c == '\n' || c == '\r'; }
    [[nodiscard]] bool separates(std::size_t at) const {
        return text_[at] == first_ &&
               (separator_.size() <= 1 || text_.substr(at).starts_with(separator_));
    }
    [[nodiscard]] bool ends_cell(std::size_t at) const {
        return at == text_.size() || separates(at) || ends_line(text_[at]);
    }
    [[nodiscard]] std::size_t skip_spaces(std::size_t at) const {
        while (at < text_.size() && text_[at] == ' ' && (spaces_ || !separates(at))) {
            ++at;
        }
        return at;
    }

    void pass_line_end() {
        if (at_ < text_.size()) {
            at_ += text_[at_] == '\r' && text_.substr(at_ + 1, 1) == "\n" ? 2 : 1;
        }
    }

    void read_record() {
        cells_.clear();
        if (!unquoted_.empty()) {
            unquoted_.clear();
        }
        line_ = next_line_++;
        start_ = at_;
        for (;; at_ += separator_.size()) {
            at_ = skip_spaces(at_);
            const bool quoted =
                quoting_ != Quoting::none && at_ < text_.size() && text_[at_] == '"';
            const std::string_view cell = quoted ? read_quoted() : read_plain();
            if (cell.size() > longest_cell || cells_.size() == most_cells) {
                fail<LimitError>("a row may have ", most_cells, " cells of ", longest_cell,
                                 " bytes each");
            }
            cells_.push_back(trim(cell));
            if (at_ == text_.size() || ends_line(text_[at_])) {
                break;
            }
        }
        if (spaces_ && cells_.back().empty()) {
            cells_.pop_back();
        }
        pass_line_end();
    }

    std::string_view read_plain() {
        const std::string_view text = text_;  // copies, which stay in registers
        const char first = first_;
        std::size_t end = at_;
        for (;; ++end) {
            while (end < text.size() && text[end] != first && !ends_line(text[end])) {
                ++end;
            }
            if (ends_cell(end)) {
                break;
            }
        }
        const std::size_t start = std::exchange(at_, end);
        return text_.substr(start, end - start);
    }

    std::string_view read_quoted() {
        std::string& cell = unquoted_.emplace_back();
        std::size_t at = at_ + 1;
        for (;; ++at) {
            if (at == text_.size() || cell.size() > longest_cell) {
                fail("a quote opens a cell and is never closed");
            }
            if (quoting_ == Quoting::backslashes && text_[at] == '\\' &&
                text_.substr(at + 1, 1).find_first_of("\"\\") == 0) {
                ++at;
            } else if (text_[at] == '"' && text_.substr(++at, 1) != "\"") {
                break;
            }
            if (text_.substr(at, 2) != "\r\n") {
                next_line_ += ends_line(text_[at]) ? 1 : 0;
                cell.push_back(ends_line(text_[at]) ? '\n' : text_[at]);
            }
        }
        at = spaces_ ? at : skip_spaces(at);
        if (ends_cell(at)) {
            at_ = at;
            return cell;
        }
        // A writer that never quotes leaves cells such as: "Weird Al" Yankovic.
        if (cell.find(separator_) != std::string::npos || cell.find('\n') != std::string::npos ||
            cell.ends_with('\\')) {
            fail("text follows the closing quote of the cell ", excerpt(cell),
                 "; a quote inside a quoted cell must be doubled", escape_advice());
        }
        return read_plain();
    }

    std::string_view text_;
    std::string_view name_;
    std::string separator_;
    char first_;  // of the separator
    bool spaces_;
    Quoting quoting_;
    std::size_t at_ = 0;
    std::size_t start_ = 0;  // of the record
    Index line_ = 0;
    Index next_line_;
    std::vector<std::string_view> cells_;
    std::deque<std::string> unquoted_;
};

}  // namespace hgnn::detail
