// Geometry and text for inline drawings. One unit is one pixel at a drawing's full size.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/report/html.hpp"

namespace hgnn::html {

/// y points down.
struct SvgPoint {
    double x = 0;
    double y = 0;

    SvgPoint operator+(SvgPoint other) const { return {x + other.x, y + other.y}; }
    SvgPoint operator-(SvgPoint other) const { return {x - other.x, y - other.y}; }
    SvgPoint operator*(double factor) const { return {x * factor, y * factor}; }
};

struct SvgBox {
    SvgPoint low{};
    SvgPoint high{};

    static SvgBox around(SvgPoint centre, SvgPoint size) {
        return {centre - size * 0.5, centre + size * 0.5};
    }
    [[nodiscard]] SvgPoint size() const { return high - low; }
    [[nodiscard]] SvgPoint centre() const { return (low + high) * 0.5; }
    [[nodiscard]] SvgBox padded(double margin) const {
        return around(centre(), size() + SvgPoint{margin, margin} * 2);
    }
    [[nodiscard]] bool overlaps(const SvgBox& other) const {
        return low.x < other.high.x && other.low.x < high.x && low.y < other.high.y &&
               other.low.y < high.y;
    }
    [[nodiscard]] bool contains(SvgPoint point) const { return overlaps({point, point}); }
    void include(SvgPoint point) {
        low = {std::min(low.x, point.x), std::min(low.y, point.y)};
        high = {std::max(high.x, point.x), std::max(high.y, point.y)};
    }
};

inline std::string coordinates(SvgPoint point) {
    return with_decimals(point.x, 1) + ' ' + with_decimals(point.y, 1);
}

/// The characters of UTF-8 text.
inline std::vector<std::string> characters_of(std::string_view text) {
    std::vector<std::string> characters;
    for (const char c : text) {
        if (characters.empty() || (static_cast<unsigned char>(c) & 0xC0U) != 0x80) {
            characters.emplace_back();
        }
        characters.back() += c;
    }
    return characters;
}

/// An estimate for 12-pixel type, since the font is the reader's. Characters of three or more
/// bytes are mostly East Asian, and square.
inline double text_width(std::string_view text) {
    double width = 0;
    for (const std::string& character : characters_of(text)) {
        const bool capital = character[0] >= 'A' && character[0] <= 'Z';
        width += character.size() > 2 ? 12 : (capital ? 9 : 7);
    }
    return width;
}

/// Leaves out the middle of a text that is too wide, since long names often share their start.
inline std::string fitted(std::string_view text, double width) {
    if (text_width(text) <= width) {
        return std::string(text);
    }
    const auto characters = characters_of(text);
    std::string kept = "\u2026";
    std::size_t head_bytes = 0;
    for (std::size_t n = 0; n < characters.size(); ++n) {
        const bool from_start = n % 2 == 0;
        const std::string& next = characters[from_start ? n / 2 : characters.size() - 1 - n / 2];
        if (text_width(kept + next) > width) {
            break;
        }
        kept.insert(head_bytes + (from_start ? 0 : std::string_view("\u2026").size()), next);
        head_bytes += from_start ? next.size() : 0;
    }
    return kept;
}

/// What the browser shows while the pointer rests on the parent element.
inline Markup tooltip(std::string_view text) { return element("title", {}, text); }

/// Centred on `at`, unless the style is "start" or "end".
inline Markup svg_text(SvgPoint at, const Markup& content, const char* style = "") {
    return element("text", {{"x", at.x}, {"y", at.y}, {"class", style}}, content);
}

/// Text that reads upwards, with its own x axis pointing up from `at`.
inline Markup upright_text(SvgPoint at, const Markup& content, const char* style = "") {
    return element("g", {{"transform", "translate(" + coordinates(at) + ") rotate(-90)"}},
                   svg_text({}, content, style));
}

inline Markup svg_box(const SvgBox& box, const char* style) {
    return element("rect", {{"x", box.low.x},
                            {"y", box.low.y},
                            {"width", box.size().x},
                            {"height", box.size().y},
                            {"class", style}});
}

inline Markup svg_line(const std::vector<SvgPoint>& points, const char* style) {
    std::string list;
    for (const SvgPoint point : points) {
        list += coordinates(point) + ' ';
    }
    return element("polyline", {{"points", list}, {"class", style}});
}

/// An item of a list of the class "legend".
inline Markup legend_line(std::string_view name, const char* style) {
    return element("li", {},
                   element("svg", {{"viewBox", "0 -6 18 12"}}, svg_line({{0, 0}, {18, 0}}, style)),
                   name);
}

/// The least of 1, 2 and 5 times a power of ten that covers `range` in five steps.
inline double tick_step(double range) {
    const double power = std::pow(10, std::floor(std::log10(range / 5)));
    for (const double factor : {1, 2, 5}) {
        if (5 * factor * power >= range) {
            return factor * power;
        }
    }
    return 10 * power;
}

/// On a narrow screen it shrinks as far as its text stays legible, and then scrolls sideways.
inline Markup drawing(const SvgBox& view, std::string_view description, const Markup& content) {
    const double width = view.size().x;
    return element("div", {{"class", "scroll"}},
                   element("svg",
                           {{"viewBox", coordinates(view.low) + ' ' + coordinates(view.size())},
                            {"style", "min-width:" + with_decimals(0.7 * width, 0) +
                                          "px;max-width:" + with_decimals(1.15 * width, 0) + "px"},
                            {"role", "img"},
                            {"aria-label", description}},
                           content));
}

}  // namespace hgnn::html
