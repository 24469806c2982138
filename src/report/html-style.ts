/** The page's style sheet. A status class only sets `--tone`; the element that has it decides what takes that colour. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #fff; --panel: #f5f6f8; --line: #dcdfe4; --text: #1c2026; --quiet: #5d6673; --link: #0b5cc4;
  --pass: #17753a; --fail: #c4222d; --error: #8f5f00;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #111418; --panel: #1b2027; --line: #323943; --text: #e6e9ee; --quiet: #9aa4b2; --link: #76b3ff;
    --pass: #56c97a; --fail: #ff8080; --error: #e3b341;
  }
}
.pass { --tone: var(--pass); }
.fail { --tone: var(--fail); }
.error { --tone: var(--error); }
.skip { --tone: var(--quiet); }

* { box-sizing: border-box; }
body {
  max-width: 62rem; margin: 0 auto; padding: 2rem 1rem 4rem; background: var(--page); color: var(--text);
  font: 15px/1.55 system-ui, sans-serif; overflow-wrap: break-word;
}
h1 { margin: 0 0 1rem; font-size: 1.9rem; line-height: 1.2; }
h2 { margin: 2.25rem 0 .75rem; font-size: 1.2rem; }
h3 { margin: 0 0 .6rem; font-size: 1rem; }
p { margin: .75rem 0 .25rem; }
ul { margin: .25rem 0 .75rem; padding-left: 1.25rem; }
li { margin: .15rem 0; }
a { color: var(--link); }
code, pre { font: .88em/1.5 ui-monospace, SFMono-Regular, Menlo, Consolas, monospace; white-space: pre-wrap; }
code { padding: .1em .35em; border-radius: 4px; background: var(--panel); }
pre { max-height: 26rem; margin: .4rem 0; padding: .75rem; overflow: auto; border-radius: 6px; background: var(--panel); }
summary { cursor: pointer; }

.kicker { margin: 0; color: var(--quiet); }
.verdict { display: flex; flex-wrap: wrap; align-items: center; gap: .5rem 1rem; margin: 0; font-size: 1.05rem; }
.verdict strong { padding: .3rem .9rem; border-radius: 6px; background: var(--tone); color: var(--page); font-size: 1.25rem; }
.verdict span { flex: 1 1 16rem; min-width: 0; }
.shares { display: flex; gap: 2px; margin: 1rem 0; }
.shares i { min-width: 4px; height: 8px; border-radius: 2px; background: var(--tone); }
nav { display: flex; flex-wrap: wrap; gap: .2rem 1rem; font-size: .9rem; }
nav a { text-decoration: none; }
.status { color: var(--tone); white-space: nowrap; }
dd .status, .status + .status { margin-left: .5em; }

dl { display: grid; grid-template-columns: 4.5rem minmax(0, 1fr); gap: .25rem .75rem; margin: 0; }
dt { color: var(--quiet); }
dd { margin: 0; }
.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: .4rem 1rem .4rem 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; }
th { color: var(--quiet); font-size: .85rem; font-weight: 600; white-space: nowrap; }
td code { display: inline-block; margin-bottom: 2px; vertical-align: top; }

.card { margin: .6rem 0; padding: .75rem 1rem; border: 1px solid var(--line); border-left: 4px solid var(--tone); border-radius: 6px; }
.card details { margin-top: .35rem; }
.card details summary { color: var(--quiet); }
.card tr:last-child td { border-bottom: 0; }
details.card { padding-block: .5rem; }
@media (max-width: 36rem) {
  body { padding-top: 1rem; font-size: 14px; }
  .card { padding-inline: .6rem; }
  th, td { padding-right: .5rem; }
}
`;
