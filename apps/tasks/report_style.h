// The style sheet of the reports.
#pragma once

#include <string_view>

namespace sbcformer::tasks {

// In the matrix, --s is the share of a row's photos that a cell has.
inline constexpr std::string_view kReportStyle = R"css(
:root { color-scheme: light dark; --page: #fff; --ink: #1c2126; --faint: #5b6570; --line: #dfe3e7;
  --panel: #f4f6f8; --right: 38, 140, 200; --wrong: 226, 96, 30 }
@media screen and (prefers-color-scheme: dark) {
  :root { --page: #15181b; --ink: #e8ebee; --faint: #9ba5af; --line: #343a40; --panel: #20252a }
}
* { box-sizing: border-box; print-color-adjust: exact }
body { max-width: 70rem; margin: 0 auto; padding: 1rem 1rem 3rem; font: 16px/1.45 system-ui, sans-serif;
  background: var(--page); color: var(--ink); overflow-wrap: anywhere }
h1 { font-size: 1.6rem; margin: .5rem 0 0 }
h2 { font-size: 1.25rem; margin: 2.5rem 0 0 }
p { margin: .25rem 0 1rem; max-width: 48rem; color: var(--faint) }
a, summary { color: inherit; cursor: pointer }
summary { padding: .75rem 0; font-weight: 600 }
nav { display: flex; flex-wrap: wrap; gap: .25rem 1.5rem }
.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(9.5rem, 1fr)); gap: .75rem; margin: 1rem 0 }
.figures div { padding: .75rem 1rem; border-radius: .5rem; background: var(--panel); color: var(--faint) }
.figures b { display: block; font-size: 1.7rem; color: var(--ink) }
table { border-collapse: collapse; font-size: .875rem; font-variant-numeric: tabular-nums }
th { font-weight: normal; text-align: left }
.classes { width: 100% }
.classes tr { display: grid; grid-template-columns: 3fr 4rem 2fr 6.5rem 5fr; gap: 0 .75rem; padding: .3rem 0;
  border-bottom: 1px solid var(--line); align-items: center }
.classes thead, .classes td:last-child { color: var(--faint) }
.classes tr > :is(:nth-child(2), :nth-child(4)) { text-align: right }
.classes i { display: block; height: .6rem; border-radius: .3rem;
  background: linear-gradient(90deg, rgb(var(--right)) var(--a), var(--line) 0) }
.scroll { overflow-x: auto }
.matrix { border-collapse: separate; border-spacing: 1px; white-space: nowrap }
.matrix td { min-width: 1.9rem; height: 1.75rem; padding: 0 .2rem; text-align: center; background: var(--panel) }
.matrix td[style] { background: rgba(var(--hue, var(--wrong)), calc(.18 + .6 * var(--s))) }
.matrix .right { --hue: var(--right) }
.matrix th bdi { display: block; overflow: hidden; text-overflow: ellipsis; max-inline-size: min(14rem, 33vw) }
.matrix thead th { vertical-align: bottom }
.matrix thead bdi { writing-mode: vertical-rl; rotate: 180deg; margin: 0 auto .3rem; max-inline-size: 11rem }
.matrix tr > :first-child { position: sticky; left: 0; z-index: 1; padding-right: .5rem; text-align: right; background: var(--page) }
.matrix tbody tr:hover th { text-decoration: underline }
svg { display: block; width: 100%; max-width: 40rem; margin-bottom: 1.5rem; fill: var(--faint); font-size: 2.6px }
svg rect { fill: var(--panel) }
svg path { stroke: rgb(var(--wrong)); shape-rendering: crispEdges }
svg .right { stroke: rgb(var(--right)) }
.mistakes { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(12rem, 45%), 1fr)); gap: 1.25rem .75rem }
figure { margin: 0; font-size: .875rem; break-inside: avoid }
img { display: block; width: 100%; aspect-ratio: 1; object-fit: contain; background: var(--panel); margin-bottom: .3rem; border-radius: .4rem }
small { color: var(--faint) }
figure small { display: block }
@media (max-width: 40rem) {
  .classes tr { grid-template-columns: 1fr 4rem 5.5rem }
  .classes tr > :nth-child(3), .classes thead th:last-child, .classes td:empty { display: none }
  .classes td:last-child { grid-column: 1 / -1; padding-left: 1rem }
  .classes td:last-child::before { content: "taken for " }
  .scroll:has(th:nth-child(9))::before { content: "Scroll sideways for more columns."; color: var(--faint) }
}
)css";

}  // namespace sbcformer::tasks
