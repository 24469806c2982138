/** The page's style sheet. A status class only sets `--tone`; the element that has it decides what takes that colour. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f7f7f8, #0e1013); --card: light-dark(#fff, #16191e); --well: light-dark(#f4f5f7, #1d2127);
  --line: light-dark(#e3e5e9, #2a2f37); --text: light-dark(#191c22, #e7e9ee); --quiet: light-dark(#616977, #9aa3b1);
  --link: light-dark(#3056c9, #8fb0ff); --pass: light-dark(#13733f, #5bcb8b); --fail: light-dark(#c02433, #ff8a8f);
  --error: light-dark(#8a5a00, #e8b84f); --mono: ui-monospace, "SF Mono", Menlo, Consolas, "Liberation Mono", monospace;
  scroll-padding-top: 72px;
}
[data-theme=light] { color-scheme: light; }
[data-theme=dark] { color-scheme: dark; }
.pass, .fail, .error, .skip { --wash: color-mix(in srgb, var(--tone) 9%, var(--card)); }
.pass { --tone: var(--pass); --fill: light-dark(#3fae73, #3b9f69); }
.fail { --tone: var(--fail); --fill: #e5505b; }
.error { --tone: var(--error); --fill: #e3a72f; }
.skip { --tone: var(--quiet); --fill: light-dark(#b9bfc9, #59616e); }

* { box-sizing: border-box; margin: 0; min-width: 0; }
[hidden] { display: none !important; }
body { background: var(--page); color: var(--text); overflow-wrap: anywhere; font-variant-numeric: tabular-nums;
  font: 14px/1.55 Inter, -apple-system, "Segoe UI", Roboto, "Helvetica Neue", Arial, sans-serif; }
main, footer, .bar > div { max-width: 1120px; margin: auto; padding: 0 24px; }
footer { padding-block: 40px; color: var(--quiet); font-size: 12px; text-align: center; }
section { margin-top: 36px; }
a { color: var(--link); text-decoration: none; }
a:hover, dd > a, td > a[rel], .body > p > a { text-decoration: underline; text-underline-offset: 2px; }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px; border-radius: 6px; }
b, h1, h2, h3, h4 { font-weight: 600; }
h3 { font-size: 14px; }
code, pre, .id, kbd { font: 12.5px/1.55 var(--mono); }
pre { white-space: pre-wrap; }
button, select, input { height: 32px; padding: 0 10px; border: 1px solid var(--line); border-radius: 8px;
  background: var(--card); color: inherit; font: inherit; }
button, summary { cursor: pointer; }
button:disabled { opacity: .45; cursor: default; }
.quiet, span.id, .more, .time { color: var(--quiet); }
.toned { color: var(--tone); white-space: nowrap; }
.more { margin-top: 8px; font-size: 13px; }
.tag { padding: 1px 8px; border-radius: 10px; background: var(--wash); color: var(--tone); font-size: 12px;
  font-weight: 600; white-space: nowrap; }
.mark { display: inline-grid; place-content: center; flex: none; width: 20px; height: 20px; border-radius: 50%;
  background: color-mix(in srgb, var(--tone) 14%, var(--card)); color: var(--tone); font-size: 11px; font-weight: 700; }
.heading { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 12px; margin-bottom: 12px; }
.heading h2 { font-size: 17px; letter-spacing: -.01em; }
.heading p { color: var(--quiet); }
.panel, .finding, .hero { border: 1px solid var(--line); border-radius: 12px; background: var(--card); }
.panel { padding: 16px 20px; }
.text > * + *, .finding + p { margin-top: 8px; }
.text > :is(.list, table) + * { margin-top: 16px; }
section > :is(.panel, .charts) + .panel, .finding + .finding { margin-top: 12px; }
.tall { max-height: 560px; overflow: auto; }
.pair { display: grid; grid-template-columns: 7fr 5fr; gap: 0 20px; }
.pair > section { display: flex; flex-direction: column; }
.pair:not(:has(.tall + .panel)) .tall { flex: 1 1 auto; }
.list { padding: 0; list-style: none; }
.list > li + li { margin-top: 4px; }
.id { margin-right: 4px; }
.facts { display: grid; grid-template-columns: 104px 1fr; gap: 4px 12px; }
.facts dt { color: var(--quiet); }
.fold > summary { color: var(--quiet); }
table { width: 100%; border-collapse: collapse; }
th { color: var(--quiet); font-size: 12px; font-weight: 500; text-align: left; }
.table :is(th, td) { padding: 7px 16px 7px 0; vertical-align: top; }
#changes th:first-child { width: 120px; }
.table td { min-width: 84px; border-top: 1px solid var(--line); }

.bar { position: sticky; top: 0; z-index: 2; border-bottom: 1px solid var(--line); background: var(--card); }
.bar > div { display: flex; align-items: center; gap: 12px; height: 52px; }
.home { display: flex; align-items: center; gap: 8px; max-width: 220px; color: inherit; }
.home b { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
nav { display: flex; flex: 1; padding: 4px; overflow-x: auto; white-space: nowrap; scrollbar-width: none; }
nav a { flex: none; padding: 4px 10px; border-radius: 8px; color: var(--quiet); }
nav a:hover { background: var(--well); color: var(--text); text-decoration: none; }
.search { position: relative; flex: 0 1 220px; margin-left: auto; }
.search input { width: 100%; background: var(--page); }
kbd { position: absolute; top: 6px; right: 8px; padding: 0 5px; border: 1px solid var(--line); border-radius: 4px;
  color: var(--quiet); line-height: 18px; }
.search input:is(:focus, :not(:placeholder-shown)) + kbd { display: none; }
#theme { display: grid; flex: none; place-content: center; width: 32px; padding: 0; }
#theme i { width: 14px; height: 14px; border: 1.5px solid; border-radius: 50%;
  background: linear-gradient(90deg, currentColor 50%, transparent 0); }
.searching main > :not(#findings, #known, #tests) { display: none; }

.hero { margin-top: 28px; padding: 28px; background: linear-gradient(170deg, var(--wash), var(--card) 190px); }
.answer { display: flex; flex-wrap: wrap; justify-content: space-between; align-items: center; gap: 20px 40px; }
.answer > div { flex: 1 1 420px; }
.origin span { color: var(--quiet); }
.origin span::before { content: "·"; margin: 0 7px 0 4px; }
h1 { display: flex; flex-wrap: wrap; align-items: center; gap: 4px 14px; margin: 8px 0; font-size: 32px;
  line-height: 1.2; letter-spacing: -.025em; }
.verdict { padding: 6px 12px; border-radius: 8px; background: var(--tone); color: var(--card); font-size: 15px; letter-spacing: .04em; }
.why { color: var(--quiet); font-size: 15px; }
.figures { display: flex; flex-wrap: wrap; gap: 8px 36px; }
.figures dt { color: var(--quiet); font-size: 12px; }
.figures dd { font-size: 26px; font-weight: 600; letter-spacing: -.02em; }
.figures small { color: var(--quiet); font-size: 14px; font-weight: 400; letter-spacing: 0; }
.shares { display: flex; gap: 2px; height: 8px; }
.shares i { flex-basis: 0; min-width: 3px; border-radius: 4px; background: var(--fill); }
.hero > .shares { margin-top: 22px; }
.legend { display: flex; flex-wrap: wrap; gap: 0 20px; margin-top: 8px; color: var(--quiet); }
.prose { display: grid; gap: 12px; margin-top: 18px; padding-top: 18px; border-top: 1px solid var(--line); font-size: 15px; }
.prose p { max-width: 115ch; }
.claude { padding-left: 12px; border-left: 2px solid light-dark(#8a63d2, #b49aec); }
.notice { margin-top: 18px; padding: 12px 16px; border: 1px solid var(--fill); border-radius: 8px; background: var(--wash); }

.grid :is(th, td) { padding: 2px 0 2px 4px; }
.grid th:first-child { padding-left: 0; color: var(--text); }
.grid thead th { position: sticky; top: -16px; padding-bottom: 6px; background: var(--card); }
.grid thead th:first-child, .category span { color: var(--quiet); font-weight: 400; }
.grid thead th + th { width: 18%; text-align: center; overflow-wrap: normal; }
.grid .category th { padding-top: 10px; font-weight: 600; }
.cell { display: flex; flex-wrap: wrap; justify-content: center; gap: 0 8px; padding: 5px 4px; border-radius: 6px;
  background: color-mix(in srgb, var(--tone) 12%, var(--card)); font-size: 12.5px; font-weight: 600; }
a.cell:hover { box-shadow: inset 0 0 0 1px var(--tone); text-decoration: none; }
.cell.none { background: var(--well); color: var(--quiet); font-weight: 400; }
.timeline { padding: 10px 12px; }
.timeline a { display: grid; grid-template-columns: 1fr auto auto; gap: 3px 10px; padding: 6px 8px 9px; border-radius: 8px; color: inherit; }
.timeline a:hover { background: var(--page); text-decoration: none; }
.counts { display: flex; align-items: center; gap: 8px; font-size: 12.5px; }
.time { min-width: 52px; font-size: 12.5px; line-height: 22px; text-align: right; white-space: nowrap; }
.track { position: relative; grid-column: 1 / -1; height: 6px; border-radius: 3px; background: var(--well); }
.track .shares { position: absolute; gap: 1px; min-width: 6px; height: 6px; }

.row + .row { border-top: 1px solid var(--line); }
:is(.finding, .row) > summary { display: flex; align-items: flex-start; gap: 10px; padding: 10px 20px; outline-offset: -2px; }
:is(.finding, .row) > summary::-webkit-details-marker { display: none; }
:is(.finding, .row) > summary::after { content: ""; flex: none; width: 6px; height: 6px; margin: 7px 0 0 4px;
  border: solid var(--quiet); border-width: 0 1.5px 1.5px 0; rotate: -45deg; }
:is(.finding, .row)[open] > summary::after { rotate: 45deg; }
:is(.finding, .row):not([open]) > summary:hover { background: var(--page); }
summary > .title { flex: 1; }
.finding > summary { padding-block: 16px; border-radius: 12px; }
.finding .title { font-size: 15px; line-height: 21px; }
.notes { color: var(--quiet); font-size: 13px; }
.notes .tag { margin-right: 4px; }
.title small { display: block; overflow: hidden; color: var(--quiet); font-size: 12.5px; text-overflow: ellipsis; }
.row:not([open]) small { white-space: nowrap; }
summary > code { max-width: 30%; color: var(--quiet); line-height: 22px; }
.body { display: grid; gap: 14px; padding: 4px 20px 20px 50px; }
h4 { margin-bottom: 4px; color: var(--quiet); font-size: 12px; font-weight: 600; }
.contrast { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 280px), 1fr)); gap: 12px; }
.contrast > div { padding: 10px 14px; border-radius: 8px; background: var(--wash); }
.contrast h4 { color: var(--tone); }
.evidence { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 360px), 1fr)); gap: 14px 12px; }
.fold > .evidence { margin-top: 10px; }
.exhibit > pre { max-height: 320px; overflow: auto; padding: 10px 14px; border-radius: 8px; background: var(--well); }
.steps { padding: 10px 14px 10px 42px; border-radius: 8px; background: var(--well); font: 12.5px/1.55 var(--mono); }
.steps li + li { margin-top: 6px; }
.steps ::marker { color: var(--quiet); }
.body > .facts { grid-template-columns: 72px 1fr; row-gap: 6px; }
.command { padding: 2px 8px; border-radius: 6px; background: var(--well); user-select: all; }
.gallery { display: flex; flex-wrap: wrap; gap: 12px; color: var(--quiet); font-size: 12.5px; }
.gallery :is(img, video) { display: block; max-width: 100%; border: 1px solid var(--line); border-radius: 8px; }
.gallery summary { display: block; cursor: zoom-in; }
.gallery [open] summary { cursor: zoom-out; }
.gallery :is(video, details:not([open]) img) { max-height: 260px; }
.absent { flex-basis: 100%; }

.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 280px), 1fr)); gap: 12px; }
.chart figcaption { display: flex; justify-content: space-between; align-items: baseline; color: var(--quiet); }
.chart b { color: var(--text); font-size: 20px; }
.chart svg { display: block; width: 100%; max-height: 180px; }
.chart text { fill: var(--quiet); font-size: 10.5px; }
.chart polyline { fill: none; stroke: var(--link); stroke-width: 1.75; stroke-linejoin: round; }
.chart polygon { fill: var(--link); opacity: .08; }
.rule { stroke: var(--line); }
.point { outline: none; }
.point rect { fill: transparent; }
.point circle { fill: var(--card); stroke: var(--link); stroke-width: 1.5; }
.point :is(text, path) { visibility: hidden; fill: var(--text); }
.point path { stroke: var(--link); stroke-dasharray: 2 3; }
.point:hover :is(text, path), svg:not(:hover) .point:focus :is(text, path) { visibility: visible; }
.point:is(:hover, :focus) circle { fill: var(--link); stroke-width: 4; }

.filters, .statuses, .pager { display: flex; flex-wrap: wrap; align-items: center; gap: 8px; }
.filters { margin-bottom: 12px; }
.filters select { max-width: 170px; padding-right: 26px; appearance: none; text-overflow: ellipsis;
  background: conic-gradient(from -45deg at 50% 100%, var(--quiet) 90deg, transparent 0) right 10px center / 8px 4px no-repeat var(--card); }
.statuses { gap: 4px; margin-right: auto; }
.statuses button { text-transform: capitalize; }
.statuses span { color: var(--quiet); }
.statuses [aria-pressed=true] { border-color: var(--text); background: var(--text); color: var(--card); }
.statuses [aria-pressed=true] span { color: inherit; }
#rows { padding: 0; overflow: hidden; }
#rows:empty { display: none; }
.row > summary { padding-block: 8px; }
.pager { margin-top: 12px; }
.pager p { flex: 1; color: var(--quiet); }

@media (max-width: 820px) {
  .pair { display: block; }
}
@media (max-width: 640px) {
  :root { scroll-padding-top: 96px; }
  main, footer, .bar > div { padding-inline: 12px; }
  .bar > div { flex-wrap: wrap; gap: 0 8px; height: auto; padding-top: 8px; }
  .home { flex: 1; }
  .search { flex-basis: 150px; }
  nav { flex-basis: 100%; order: 1; margin-inline: -10px; }
  nav a { padding-inline: 5px; font-size: 12px; }
  kbd, summary > code, .table thead, .table td:empty { display: none !important; }
  .hero { margin-top: 12px; padding: 18px 16px; }
  h1 { font-size: 24px; }
  .figures { gap: 8px 24px; }
  .figures dd { font-size: 22px; }
  .panel, :is(.finding, .row) > summary, .body { padding-inline: 14px; }
  .facts, .body > .facts { grid-template-columns: 1fr; }
  .facts { grid-column: 1 / -1; gap: 0; margin-top: 4px; }
  .facts dt { font-size: 12px; }
  .facts dd + dt { margin-top: 8px; }
  .body > .facts { row-gap: 0; }
  .finding > summary { flex-wrap: wrap; row-gap: 4px; }
  .notes { flex-basis: 100%; order: 1; padding-left: 30px; }
  .table :is(tr, td) { display: block; padding: 2px 0; border: 0; }
  .table tr { padding: 8px 0; border-top: 1px solid var(--line); }
  .table td + td::before { content: attr(data-label) ": "; color: var(--quiet); }
  .filters select { flex: 1 1 90px; }
  .statuses { flex-basis: 100%; }
}
@media print {
  :root { color-scheme: light !important; print-color-adjust: exact; }
  body { background: none; }
  .bar, .filters, .pager button { display: none; }
  .tall, .exhibit > pre { max-height: none; }
  .heading, summary { break-after: avoid; }
  .hero, .chart, .contrast, .row, tr, figure, .steps { break-inside: avoid; }
}
`;
