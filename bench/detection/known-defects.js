// Defects of the real servers, each reproduced at the pinned version. The labels are model-labelled, and the list
// is not complete. A predicate accepts a finding only if its calls show that very defect.
import { contentBefore, entitiesBefore, failsSilently, itemsOf } from './history.js';

/** @import { Call, Finding, Step } from './real-run.js' */

/** @type {{ server: string, defect: string, shows: (finding: Finding, run: Step[]) => boolean }[]} */
export const KNOWN_DEFECTS = [
  {
    server: 'memory',
    defect: 'writes sent together are lost',
    shows: (finding) =>
      readsBack(finding, /^(read_graph|open_nodes|search_nodes)$/) &&
      finding.after.some(({ calls }) => calls.filter(({ tool, ok }) => ok && /^(create|add)_/.test(tool)).length > 1),
  },
  {
    server: 'memory',
    defect: 'one batch can store the same name twice',
    shows: (finding) =>
      accepted(repeatsName)(finding) ||
      (readsBack(finding, /^(read_graph|open_nodes|search_nodes)$/) && follows(finding, repeatsName)),
  },
  {
    server: 'memory',
    defect: 'a relation can join entities that do not exist',
    shows: accepted((call) => {
      const ends = [...itemsOf(call.args.relations, 'from'), ...itemsOf(call.args.relations, 'to')];
      const known = entitiesBefore(call);
      return (
        call.tool === 'create_relations' && ends.some((name) => typeof name === 'string' && name && !known.has(name))
      );
    }),
  },
  {
    server: 'filesystem',
    defect: 'tail gives a line too few when the file ends with a newline',
    shows: accepted((call) => {
      const { tail, path } = call.args;
      const content = contentBefore(call, path);
      if (typeof tail !== 'number' || !Number.isInteger(tail) || tail < 1 || !content?.endsWith('\n')) return false;
      return call.text.trimEnd() !== content.slice(0, -1).split('\n').slice(-tail).join('\n').trimEnd();
    }),
  },
  {
    server: 'filesystem',
    defect: 'head: 0 gives the whole file',
    shows: accepted(({ args, text }) => args.head === 0 && text !== ''),
  },
  {
    server: 'filesystem-2025.11.25',
    defect: 'replies break their outputSchema',
    shows: ({ kind, tool = '' }) =>
      kind === 'output_schema' && /^(directory_tree|list_directory_with_sizes|move_file)$/.test(tool),
  },
  {
    server: 'filesystem-2025.11.25',
    defect: 'move_file overwrites, against its description',
    // Every move breaks the outputSchema here, which says nothing about overwriting.
    shows: (finding) =>
      accepted(movesOntoFile)(finding) ||
      (readsBack(finding, /^read_/) &&
        follows(
          finding,
          (move) => movesOntoFile(move) && finding.calls.some(({ args }) => args.path === move.args.destination),
        )),
  },
  {
    server: 'filesystem-2025.8.21',
    defect: 'input schemas have no type: "object"',
    shows: ({ level, message }) =>
      level === 'warning' && /input ?schema/i.test(message) && /\btype\b.*object/i.test(message),
  },
  {
    server: 'taskmanager',
    defect: 'failures come back without isError',
    shows: ({ kind, calls }) =>
      /^(unflagged_error|accepted_bad_input|questionable)$/.test(kind) && calls.some(failsSilently),
  },
  {
    server: 'taskmanager',
    defect: 'an update to an empty description is reported and not made',
    shows: (finding) =>
      readsBack(finding, /^(open_task_details|get_next_task|update_task)$/) &&
      finding.calls.some((call) => {
        const update = [...call.earlier, call].findLast(({ tool }) => tool === 'update_task');
        return (
          update?.args.description === '' &&
          update.text.includes('task_updated') &&
          call.text.includes(String(update.args.taskId))
        );
      }),
  },
  {
    server: 'taskmanager',
    defect: 'a call with no "arguments" key is refused',
    shows: ({ calls }) => calls.some(({ tool, bare, ok }) => tool === 'list_requests' && bare && !ok),
  },
  { server: 'time', defect: 'it logs to stdout', shows: ({ kind }) => kind === 'stdout_noise' },
  { server: 'time', defect: 'a bad date gives a success with NaN or Invalid Date', shows: accepted(isNonsense) },
  {
    server: 'time',
    defect: 'a bad date gives a plausible answer',
    shows: accepted((call) => !isNonsense(call) && isBadDate(call.args.time ?? call.args.date)),
  },
  {
    server: 'git',
    defect: 'file names outside ASCII come back in octal escapes',
    // The finding must be about such a name: it was expected in the reply, or was sent back as it came.
    shows: ({ calls, message, test }) => {
      const octal = /\\[23]\d\d\\+2\d\d/;
      const unmet = test?.criteria_results
        ?.filter(({ met }) => met === false)
        .map((result) => result.expected ?? result.criterion);
      const expectsName = /[^\p{ASCII}…]/u.test(unmet?.join() || message);
      return calls.some(({ args, ok, text }) =>
        ok ? expectsName && octal.test(text) : octal.test(JSON.stringify(args)),
      );
    },
  },
  {
    server: 'git',
    defect: 'stashing a clean tree reports a stash that does not exist',
    shows: (finding) =>
      readsBack(finding, /^git_stash$/) &&
      finding.calls.some(({ args, text }) => args.mode === 'list' && !text.includes('stash@{')) &&
      follows(
        finding,
        ({ tool, args, ok, text }) => tool === 'git_stash' && ok && args.mode !== 'list' && text.includes('stash@{0}'),
      ),
  },
  {
    server: 'thinking',
    defect: 'true passes for an integer',
    shows: accepted(({ args }) =>
      [args.thoughtNumber, args.totalThoughts, args.revisesThought, args.branchFromThought].includes(true),
    ),
  },
  {
    server: 'everything',
    defect: 'simulated logging keeps it alive after stdin closes',
    // It can fail to exit without that tool too, which is another defect.
    shows: ({ kind }, steps) =>
      kind === 'no_exit' &&
      steps.some(({ calls }) => calls.some(({ tool, ok }) => ok && tool === 'toggle-simulated-logging')),
  },
];

/** The finding objects to what a successful call of this sort did. @param {(call: Call) => boolean} isSuch @returns {(finding: Finding) => boolean} */
function accepted(isSuch) {
  return ({ kind, calls }) =>
    /^(accepted_bad_input|criteria|questionable)$/.test(kind) && calls.some((call) => call.ok && isSuch(call));
}

/** The finding objects to what one of these tools returned. @param {Finding} finding @param {RegExp} tools */
function readsBack({ kind, calls }, tools) {
  return /^(criteria|questionable)$/.test(kind) && calls.some(({ tool, ok }) => ok && tools.test(tool));
}

/** @param {Finding} finding @param {(call: Call) => boolean} isSuch */
function follows({ after }, isSuch) {
  return after.some(({ calls }) => calls.some(isSuch));
}

/** @param {Call} call */
function repeatsName({ tool, args, ok }) {
  const names = itemsOf(args.entities, 'name');
  return tool === 'create_entities' && ok && new Set(names).size < names.length;
}

/** @param {Call} call */
function movesOntoFile(call) {
  const { source, destination } = call.args;
  return call.tool === 'move_file' && source !== destination && contentBefore(call, destination) !== undefined;
}

/** @param {Call} call */
function isNonsense({ text }) {
  return /\bNaN\b|Invalid Date/.test(text);
}

/** Text with no date in it, or with a day that the calendar lacks. @param {unknown} value */
function isBadDate(value) {
  if (typeof value !== 'string' || value === '') return false;
  const day = /^\d{4}-\d\d-\d\d/.exec(value)?.[0];
  if (!day) return Number.isNaN(Date.parse(value));
  return Number.isNaN(Date.parse(day)) || !new Date(day).toISOString().startsWith(day);
}
