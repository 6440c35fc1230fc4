// A report's page and its style sheet, for light and dark screens of any width.
#pragma once

#include <concepts>
#include <string>
#include <string_view>

#include "hgnn/report/html.hpp"

namespace hgnn::detail {

inline constexpr std::string_view report_style = R"css(
:root { color-scheme: light dark; --page: #f3f4f7; --card: #fff; --ink: #1b2029; --muted: #5a6474;
  --line: #dadee6; --accent: #2f74d0; --cell: #6fa8f0; --tint: #e3eefc }
@media (prefers-color-scheme: dark) {
  :root { --page: #111419; --card: #1b2028; --ink: #e7eaf0; --muted: #9da7b7;
    --line: #363e4b; --accent: #5b9cf0; --cell: #2c66b5; --tint: #1f3452 }
}
body { max-width: 820px; margin: 0 auto; padding: 12px; background: var(--page);
  color: var(--ink); font: 14px/1.45 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { margin: 12px 4px 16px; font-size: 26px; line-height: 1.2 }
h2 { margin: 0 0 6px; font-size: 17px }
h3 { margin: 16px 0 4px; font-size: 14px }
section, .tile { padding: 14px; border: 1px solid var(--line); border-radius: 8px;
  background: var(--card) }
section { margin-bottom: 12px; break-inside: avoid }
.tiles { display: flex; flex-wrap: wrap; gap: 12px; margin-bottom: 12px }
.tile { flex: 1 1 90px; color: var(--muted); font-size: 13px }
.tile strong { display: block; color: var(--ink); font-size: 24px }
.caption { margin: 6px 0 10px; color: var(--muted); font-size: 13px }
.scroll { overflow-x: auto }
.notes { margin: 0; padding-left: 20px }
table { width: 100%; border-collapse: collapse; font-size: 13px }
th, td { padding: 4px 5px; border-bottom: 1px solid var(--line); text-align: left;
  vertical-align: top }
th { color: var(--muted); font-size: 12px; font-weight: normal }
td:not(.number) { min-width: 5em }
.number { width: 1%; text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }
.bar { height: 4px; margin-top: 2px; border-radius: 2px; background: var(--accent) }
summary { padding: 8px 5px; color: var(--accent); cursor: pointer }
.legend { display: flex; flex-wrap: wrap; gap: 2px 12px; margin: 8px 0 0; padding: 0;
  list-style: none; font-size: 13px }
.legend svg { width: 18px; height: 12px; margin-right: 4px }
.scroll > svg { display: block; width: 100%; margin: 0 auto 6px }
text { fill: var(--ink); font-size: 12px; text-anchor: middle; dominant-baseline: central }
.start { text-anchor: start } .end { text-anchor: end } .muted { fill: var(--muted) }
.type { fill: var(--page); stroke: var(--muted); rx: 8px }
.target { fill: var(--tint); stroke: var(--accent); stroke-width: 2.5 }
.label { fill: var(--card); rx: 4px }
.edge { fill: none; stroke: var(--muted); stroke-width: 1.2 }
.head, .other { fill: var(--muted) }
.grid, .frame { fill: none; stroke: var(--line) }
.cell { fill: var(--cell) }
.best { stroke: var(--muted); stroke-width: 1.2; stroke-dasharray: 4 3 }
.dots { fill-opacity: .75 } .other { fill-opacity: .3 }
.dots path:hover { fill-opacity: 1; stroke: var(--ink) }
.c0, .c1, .c2, .c3, .c4, .c5, .c6, .c7, .c8, .c9 { fill: currentColor }
.c0 { color: var(--accent) } .c1 { color: #ee8420 } .c2 { color: #2ba35a } .c3 { color: #de3f4b }
.c4 { color: #9a66dd } .c5 { color: #1fb9cc } .c6 { color: #ee7fc4 } .c7 { color: #bdb520 }
.c8 { color: #a06a48 } .c9 { color: var(--ink) }
.curve { stroke: currentColor; stroke-width: 2; stroke-linejoin: round }
polyline.curve, .best { fill: none } .dashed { stroke-dasharray: 5 5 }
)css";

}  // namespace hgnn::detail

namespace hgnn::html {

/// A whole page in the style of the reports.
template <std::same_as<Markup>... Parts>
std::string html_page(std::string_view title, const Parts&... parts) {
    const Markup metadata = Markup::verbatim(
        R"(<meta charset="utf-8"><meta name="viewport" content="width=device-width">)");
    const Markup head = element("head", {}, metadata, element("title", {}, title),
                                element("style", {}, Markup::verbatim(detail::report_style)));
    const Markup body = element("body", {}, element("h1", {}, title), parts...);
    return "<!DOCTYPE html>\n" + element("html", {{"lang", "en"}}, head, body).source() + '\n';
}

}  // namespace hgnn::html
