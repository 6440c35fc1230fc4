// HTML in which text stays text: a string becomes part of a page only by being escaped.
//
//     element("td", {{"title", name}}, name, element("small", {}, grouped(count)))
#pragma once

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/core/matrix.hpp"
#include "hgnn/formats/text.hpp"

namespace hgnn::html {

using tools::concat;
using tools::with_decimals;

/// "1,234,567", for a count that is not negative.
inline std::string grouped(Index count) {
    std::string digits = concat(count);
    for (Index at = std::ssize(digits) - 3; at > 0; at -= 3) {
        digits.insert(at, 1, ',');
    }
    return digits;
}

/// Well-formed HTML or SVG.
class Markup {
public:
    Markup() = default;

    /// Control characters, which HTML does not allow, become the replacement character.
    template <std::convertible_to<std::string_view> Text>
    Markup(const Text& text) {
        for (const char c : std::string_view(text)) {
            if (std::string_view("&<>\"'").find(c) != std::string_view::npos) {
                source_ += concat("&#", int{c}, ';');
            } else if (static_cast<unsigned char>(c) < ' ' && c != '\n' && c != '\t') {
                source_ += "\uFFFD";
            } else {
                source_ += c;
            }
        }
    }

    /// Unescaped, so never for users' text.
    static Markup verbatim(std::string_view source) {
        Markup markup;
        markup.source_ = source;
        return markup;
    }

    Markup& operator+=(const Markup& more) {
        source_ += more.source_;
        return *this;
    }
    [[nodiscard]] const std::string& source() const { return source_; }
    [[nodiscard]] bool empty() const { return source_.empty(); }

private:
    std::string source_;
};

struct Attribute {
    Attribute(const char* name, std::string_view text)
        : source(concat(' ', name, "=\"", Markup(text).source(), '"')) {}
    Attribute(const char* name, double number) : Attribute(name, with_decimals(number, 1)) {}

    std::string source;
};

template <std::convertible_to<Markup>... Children>
Markup element(const char* tag, std::initializer_list<Attribute> attributes,
               const Children&... children) {
    std::string source = std::string("<") + tag;
    for (const Attribute& attribute : attributes) {
        source += attribute.source;
    }
    source += '>';
    ((source += Markup(children).source()), ...);
    return Markup::verbatim(source.append("</").append(tag).append(">"));
}

inline Markup caption(std::string_view text) { return element("p", {{"class", "caption"}}, text); }

/// A card of a report, under a heading.
template <std::same_as<Markup>... Parts>
Markup report_section(std::string_view heading, const Parts&... parts) {
    return element("section", {}, element("h2", {}, heading), parts...);
}

inline Markup text_cell(const Markup& content) { return element("td", {}, content); }
inline Markup number_cell(std::string_view digits) {
    return element("td", {{"class", "number"}}, digits);
}
inline Markup text_heading(std::string_view name) { return element("th", {}, name); }
inline Markup number_heading(std::string_view name) {
    return element("th", {{"class", "number"}}, name);
}

template <std::same_as<Markup>... Cells>
Markup table_row(const Cells&... cells) {
    return element("tr", {}, cells...);
}

/// A bar that fills `share` of the width around it.
inline Markup share_bar(double share) {
    return element("div",
                   {{"class", "bar"}, {"style", "width:" + with_decimals(100 * share, 1) + '%'}});
}

/// A table of more than twice `unfolded` rows shows that many, and the rest on a click.
inline Markup folding_table(const Markup& headings, const std::vector<Markup>& rows,
                            Index unfolded = 15) {
    const auto table = [&](Index first, Index last) {
        Markup body = headings;
        for (Index row = first; row < last; ++row) {
            body += rows[row];
        }
        return element("div", {{"class", "scroll"}}, element("table", {}, body));
    };
    const Index count = std::ssize(rows);
    if (count <= 2 * unfolded) {
        return table(0, count);
    }
    return element(
        "div", {}, table(0, unfolded),
        element("details", {}, element("summary", {}, grouped(count - unfolded), " more"),
                table(unfolded, count)));
}

}  // namespace hgnn::html

namespace hgnn::detail {
using namespace html;
}  // namespace hgnn::detail
