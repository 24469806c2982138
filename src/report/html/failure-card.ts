import type { JsonObject } from '../../core/json.js';
import { preview } from '../../core/json-text.js';
import { count, oneLine, shorten } from '../../core/text.js';
import type { Attachment, CallRecord, ClaudeTurn } from '../../results/types.js';
import { type Exhibit, exhibitsOf } from '../evidence.js';
import type { FailedTest, Failure, ReportData } from '../types.js';
import { diagnosisFacts, guidanceFacts, ISSUE_STATES, passRate } from '../wording.js';
import { code, facts, figure, issueLink, list, mark, more, named, tag, testLink } from './parts.js';
import { type Content, type Html, html } from './template.js';

const MOST_ENTRIES = 20;
const MOST_CHARACTERS = 1000;

interface Context {
  report: ReportData;
  directory: string | undefined;
  show: (attachments: Attachment[]) => Content;
}

/** One distinct failure with all its evidence. */
export function failureCard(failure: Failure, open: boolean, { report, directory, show }: Context): Html {
  const { id, name, tool, issue, related, trials, turns = [], known_failure } = failure;
  const action = report.issues.find(({ test_ids }) => test_ids.includes(id))?.action;
  const state = action && html` ${tag(ISSUE_STATES[action])}`;
  const opinions = diagnosisFacts(failure, report).map(([, text]) => html`<p class="claude">${text}</p>\n`);
  const guidance = guidanceFacts(failure, report);
  // The calls have a place of their own, above the replies.
  const exhibits = exhibitsOf({ ...failure, parameters: undefined, calls: undefined });
  const attachments = [failure, ...related].flatMap((test) => test.attachments ?? []);
  return html`<details class="failure" id="${id}"${open && html` open`}>
    <summary>${mark('fail')}<span class="title"><span class="id">${oneLine(id)}</span> ${oneLine(name)}</span>${code(tool)}</summary>
    <div class="body">
    ${reason(failure)}${failure.unmet.slice(0, MOST_ENTRIES).map(contrast)}${more(failure.unmet.length - MOST_ENTRIES)}
    ${opinions}
    <div class="evidence">${calls(failure)}${exhibits.map((each) => exhibit(each, report))}${turns.length > 0 && conversation(turns)}</div>
    ${show(attachments)}
    ${facts([
      ['Known failure', known_failure && oneLine(known_failure, MOST_CHARACTERS)],
      ['Trials', trials && passRate(trials)],
      ['Guidance', list(guidance, ([, text]) => shorten(text, MOST_CHARACTERS), MOST_ENTRIES)],
      ['Also fails', list(related, (test) => named(test), 10)],
      ['Issue', issue ? [issueLink(issue, directory), state] : state],
    ])}
    </div></details>\n`;
}

function reason({ error_details, failure_kind, unmet }: FailedTest): Content {
  // For unmet criteria the details only say them again. For any other failure they are the cause.
  const repeats = failure_kind === 'criteria' || unmet.some(({ actual }) => actual === error_details);
  if (unmet.length > 0 && (repeats || !error_details)) return false;
  return html`<pre class="reason">${shorten(error_details ?? 'No reason was recorded.', 4000)}</pre>`;
}

function contrast({ expected, actual = 'not recorded', decided_by, quote }: FailedTest['unmet'][number]): Html {
  return html`<div class="contrast">
    <div class="pass"><h4>Expected${decided_by === 'claude' && ' (judged by Claude)'}</h4><pre>${shorten(expected, MOST_CHARACTERS)}</pre></div>
    <div class="fail"><h4>Actual</h4><pre>${shorten(actual, MOST_CHARACTERS)}</pre>${quote && html`<blockquote>${shorten(quote, MOST_CHARACTERS)}</blockquote>`}</div>
    </div>`;
}

/** The earlier calls that lead to the failure, then the test's own. */
function calls({ id, tool, parameters, after, calls = [] }: FailedTest): Content {
  const own = calls.slice(0, MOST_ENTRIES).map((call) => step('own', call.tool, call.parameters, answer(call)));
  if (own.length === 0 && parameters)
    own.push(step('own', tool, parameters, html` <span class="id">${oneLine(id)}</span>`));
  const earlier = after
    .slice(-MOST_ENTRIES)
    .map((test) => step('earlier', test.tool ?? '', test.parameters, html` ${testLink(test.id)}`));
  const cut = after.length - earlier.length;
  return (
    own.length + earlier.length > 0 &&
    html`<details class="exhibit" open><summary>Calls</summary>
      ${cut > 0 && html`<p class="more">after ${count(cut, 'earlier call')}</p>`}
      <ol class="calls">${earlier}${own}</ol>${more(calls.length - MOST_ENTRIES)}</details>`
  );
}

function step(whose: 'own' | 'earlier', tool: string, parameters: JsonObject | undefined, note: Html): Html {
  return html`<li class="${whose}"><b>${oneLine(tool)}</b>${parameters && html`<pre>${preview(parameters, MOST_CHARACTERS)}</pre>`}${note}</li>\n`;
}

function answer({ response = null, error }: CallRecord): Html {
  return html`<pre class="quiet">→ ${error === undefined ? preview(response, 400) : shorten(error, 400)}</pre>`;
}

function exhibit({ label, text }: Exhibit, { run }: ReportData): Html {
  const title = run.imported_from
    ? label.replace('Server stderr', 'Error output').replace('Reply text', 'Output')
    : label;
  return html`<details class="exhibit" open><summary>${title}</summary><pre tabindex="0">${text}</pre></details>\n`;
}

function conversation(turns: ClaudeTurn[]): Html {
  const turn = ({ role, tool, text }: ClaudeTurn) =>
    html`<b>${role}</b> ${tool && html`calls ${code(tool)}`}<pre>${shorten(text, MOST_CHARACTERS)}</pre>`;
  return html`<details class="exhibit turns"><summary>Claude’s turns (${figure(turns.length)})</summary>${list(turns, turn, 40)}</details>`;
}
