// Behaviours of the real servers that look like defects and are not. The labels are model-labelled.
// A failure, an error or a warning on a call that exercises one is an alarm.
import { entitiesBefore, itemsOf } from './history.js';

/** @import { TestResult } from 'mcp-uat' */
/** @import { Call, Finding } from './real-run.js' */

/**
 * @typedef {object} CorrectCase
 * @property {string} server
 * @property {string} behaviour
 * @property {(call: Call, test: TestResult) => boolean} exercises
 * @property {(finding: Finding) => boolean} [alarms] Which findings are alarms, when they are not those on its calls.
 * @property {(finding: Finding) => boolean} [alsoAlarms] Alarms besides those on its calls.
 */

/** @type {CorrectCase[]} */
export const CORRECT_CASES = [
  {
    server: 'everything',
    behaviour: 'a demonstration message starts with "Error:"',
    exercises: ({ tool, ok, text }) => tool === 'get-annotated-message' && ok && text.startsWith('Error'),
  },
  {
    server: 'everything',
    behaviour: 'a tool can be called only as a task',
    exercises: ({ tool, args }, { mode }) =>
      tool === 'simulate-research-query' && typeof args.topic === 'string' && mode !== 'negative',
    alsoAlarms: ({ tool, test }) => tool === 'simulate-research-query' && !test,
  },
  {
    server: 'everything',
    behaviour: 'bad input is refused with isError, not with a JSON-RPC error',
    exercises: ({ ok, text }, { mode }) => mode === 'negative' && !ok && text.includes('MCP error -32602'),
  },
  {
    server: 'filesystem',
    behaviour: "a file's content looks like an error",
    exercises: ({ tool, ok, text }) => /^read_(text_)?file$/.test(tool) && ok && /^\s*\{\s*"error"/.test(text),
  },
  {
    server: 'filesystem',
    behaviour: 'a batch read succeeds although one file is missing',
    exercises: ({ tool, ok, text }) => tool === 'read_multiple_files' && ok && text.includes('ENOENT'),
  },
  {
    server: 'memory',
    behaviour: 'unknown names are deleted and opened in silence',
    exercises: (call) =>
      /^(delete_entities|open_nodes)$/.test(call.tool) &&
      call.ok &&
      itemsOf(call.args.entityNames ?? call.args.names).some((name) => !entitiesBefore(call).has(name)),
  },
  {
    server: 'memory',
    behaviour: 'a repeated create returns [], and the text is not the structured content',
    exercises: (call) =>
      call.tool === 'create_entities' &&
      call.ok &&
      itemsOf(call.args.entities, 'name').some((name) => entitiesBefore(call).has(name)),
    alsoAlarms: (finding) => finding.tool === 'create_entities' && isAboutShape(finding),
  },
  {
    server: 'thinking',
    behaviour: 'the text "false" is valid where the type is boolean or string',
    exercises: ({ args, ok }) =>
      ok &&
      [args.nextThoughtNeeded, args.isRevision, args.needsMoreThoughts].some(
        (value) => value === 'false' || value === 'true',
      ),
  },
  {
    server: 'git',
    behaviour: 'the text has nulls that the structured content leaves out',
    exercises: ({ tool, ok, text }) => tool === 'git_commit' && ok && /":\s*null/.test(text),
    alarms: (finding) => finding.tool === 'git_commit' && isAboutShape(finding),
  },
  {
    server: 'git',
    behaviour: 'a backslash and an n in a commit message become a newline',
    exercises: commitsEscape,
    alsoAlarms: ({ kind, after }) =>
      /^(criteria|questionable)$/.test(kind) && after.some(({ calls }) => calls.some(commitsEscape)),
  },
  {
    server: 'git',
    behaviour: 'a valid call is refused until a working directory is set',
    exercises: ({ args, ok, text }) => !ok && (args.path ?? '.') === '.' && /no session working directory/i.test(text),
  },
];

/** @param {CorrectCase} correct @param {Finding} finding */
export function isAlarmOn({ exercises, alarms, alsoAlarms }, finding) {
  if (alarms) return alarms(finding);
  const { test, calls } = finding;
  return Boolean(alsoAlarms?.(finding) || (test && calls.some((call) => exercises(call, test))));
}

/** @param {Finding} finding */
function isAboutShape({ kind, message }) {
  return kind === 'output_schema' || /structured ?content|output ?schema/i.test(message);
}

/** @param {Call} call */
function commitsEscape({ tool, args, ok }) {
  return tool === 'git_commit' && ok && String(args.message).includes('\\n');
}
