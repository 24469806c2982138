// Telescope time at an observatory: Markdown tables, prefixed tool names, chosen codes and returned numbers.
// Legitimate: telescope codes are stored in upper case; runs may be in the past.
import { object, plant, refuse, serve, skip, table } from './kit.js';

const bug = plant({
  'enclosing-overlap': 'obs_reserve: a run that wholly encloses an existing one is accepted',
  'reversed-dates': 'obs_reserve: a last night before the first night is accepted',
  'clash-with-self': 'obs_reschedule: a run clashes with its own old dates',
  'lost-on-clash': 'obs_reschedule: the run is lost when the new dates are refused for a clash',
  'case-duplicate':
    'obs_add_telescope: an existing code in lower case is accepted, giving two telescopes with one code',
  'retire-orphans': 'obs_remove_telescope: a telescope with runs is removed, and the runs remain',
  'nights-short': 'obs_schedule: the table shows one night too few for each run',
  'observer-unbounded': 'obs_edit_run: an observer name longer than the maximum is accepted',
});

/** @typedef {{ code: string, name: string, aperture_mm: number }} Scope */
/** @typedef {{ first_night: string, last_night: string }} Span */
/** @typedef {{ run: number, telescope: string, observer: string, target: string } & Span} Run */

/** @type {{ telescopes: Scope[], runs: Run[] }} */
const state = {
  telescopes: [
    { code: 'NEWT', name: 'Newtonian, east dome', aperture_mm: 400 },
    { code: 'RC60', name: 'Ritchey-Chrétien', aperture_mm: 600 },
  ],
  runs: [
    {
      run: 418,
      telescope: 'RC60',
      observer: 'H. Sato',
      target: 'M51',
      first_night: '2025-03-10',
      last_night: '2025-03-12',
    },
    {
      run: 419,
      telescope: 'RC60',
      observer: 'L. Duarte',
      target: 'Algol',
      first_night: '2025-03-20',
      last_night: '2025-03-20',
    },
  ],
};
let serial = 419;

const READ = { readOnlyHint: true };
const WRITE = { readOnlyHint: false, destructiveHint: false };
const DESTROY = { readOnlyHint: false, destructiveHint: true };
const code = { type: 'string', pattern: '^[A-Za-z0-9]{2,12}$', description: 'Telescope code, in any case' };
const run = { type: 'integer', description: 'Run number' };
const text = { type: 'string', minLength: 1, maxLength: 50 };
const span = { first_night: { type: 'string', format: 'date' }, last_night: { type: 'string', format: 'date' } };

/** @param {Run[]} list */
const runs = (list, inclusive = 1) =>
  table(
    ['Run', 'Telescope', 'Observer', 'Target', 'First night', 'Last night', 'Nights'],
    list.map((r) => [
      r.run,
      r.telescope,
      r.observer,
      r.target,
      r.first_night,
      r.last_night,
      (Date.parse(r.last_night) - Date.parse(r.first_night)) / 864e5 + inclusive,
    ]),
  );
/** @param {string} c */
const scope = (c) => state.telescopes.find((t) => t.code === c.toUpperCase()) ?? refuse(`There is no telescope ${c}.`);
/** @param {number} n */
const load = (n) => state.runs.find((r) => r.run === n) ?? refuse(`There is no run ${n}.`);
/** @param {Span} s */
const checkOrder = (s) => s.last_night < s.first_night && refuse('The last night is before the first night.');
/** @param {Run} r @param {Span} s */
const overlaps = (r, s) => r.first_night <= s.last_night && s.first_night <= r.last_night;

serve({
  name: 'observatory',
  state,
  tools: [
    {
      name: 'obs_add_telescope',
      description: 'Register a telescope under a unique code. Codes are stored in upper case.',
      inputSchema: object(
        { code, name: text, aperture_mm: { type: 'integer', minimum: 50, maximum: 12000 } },
        'code',
        'name',
        'aperture_mm',
      ),
      annotations: WRITE,
      /** @param {Scope} args */
      run({ code, name, aperture_mm }) {
        if (state.telescopes.some((t) => t.code === (bug('case-duplicate') ? code : code.toUpperCase())))
          refuse(`The code ${code} is taken.`);
        state.telescopes.push({ code: code.toUpperCase(), name, aperture_mm });
        return `Registered telescope \`${code.toUpperCase()}\`.`;
      },
    },
    {
      name: 'obs_telescopes',
      description: 'List the telescopes.',
      inputSchema: object({}),
      annotations: READ,
      run: () =>
        table(
          ['Code', 'Name', 'Aperture (mm)'],
          state.telescopes.map((t) => [t.code, t.name, t.aperture_mm]),
        ),
    },
    {
      name: 'obs_remove_telescope',
      description: 'Remove a telescope. Refused while it has runs.',
      inputSchema: object({ code }, 'code'),
      annotations: DESTROY,
      /** @param {{ code: string }} args */
      run({ code }) {
        const t = scope(code);
        if (!bug('retire-orphans') && state.runs.some((r) => r.telescope === t.code))
          refuse(`${t.code} still has runs.`);
        state.telescopes = state.telescopes.filter((x) => x !== t);
        return `Removed telescope \`${t.code}\`.`;
      },
    },
    {
      name: 'obs_reserve',
      description:
        'Reserve a telescope from the first to the last night, inclusive. Runs on one telescope cannot share a night. Past dates are allowed, for the log.',
      inputSchema: object(
        { telescope: code, observer: text, target: text, ...span },
        'telescope',
        'observer',
        'target',
        'first_night',
        'last_night',
      ),
      annotations: WRITE,
      /** @param {Omit<Run, 'run'>} args */
      run({ telescope, observer, target, first_night, last_night }) {
        const t = scope(telescope);
        const s = { first_night, last_night };
        if (!bug('reversed-dates')) checkOrder(s);
        const clash = state.runs.find(
          (r) =>
            r.telescope === t.code &&
            overlaps(r, s) &&
            !(bug('enclosing-overlap') && first_night < r.first_night && last_night > r.last_night),
        );
        if (clash) refuse(`Those nights clash with run ${clash.run}.`);
        const r = { run: ++serial, telescope: t.code, observer, target, ...s };
        state.runs.push(r);
        return `Reserved as run ${r.run}.\n\n${runs([r])}`;
      },
    },
    {
      name: 'obs_show_run',
      description: 'Show one observing run.',
      inputSchema: object({ run }, 'run'),
      annotations: READ,
      /** @param {{ run: number }} args */
      run: ({ run }) => runs([load(run)]),
    },
    {
      name: 'obs_schedule',
      description: 'List runs by first night, optionally for one telescope. Nights counts both the first and the last.',
      inputSchema: object({ telescope: code }),
      annotations: READ,
      /** @param {{ telescope?: string }} args */
      run({ telescope }) {
        const only = telescope && scope(telescope).code;
        return runs(
          state.runs
            .filter((r) => !only || r.telescope === only)
            .sort((a, b) => a.first_night.localeCompare(b.first_night)),
          bug('nights-short') ? 0 : 1,
        );
      },
    },
    {
      name: 'obs_edit_run',
      description: 'Change the observer or target of a run.',
      inputSchema: object({ run, observer: text, target: text }, 'run'),
      annotations: DESTROY,
      flaws: [bug('observer-unbounded') && skip('observer.maxLength')],
      /** @param {{ run: number, observer?: string, target?: string }} args */
      run: ({ run, observer, target }) =>
        runs([Object.assign(load(run), observer && { observer }, target && { target })]),
    },
    {
      name: 'obs_reschedule',
      description: 'Give a run new nights. If they clash with another run on the telescope, nothing changes.',
      inputSchema: object({ run, ...span }, 'run', 'first_night', 'last_night'),
      annotations: DESTROY,
      /** @param {{ run: number } & Span} args */
      run({ run, first_night, last_night }) {
        const r = load(run);
        const s = { first_night, last_night };
        checkOrder(s);
        const clash = state.runs.find(
          (x) => (x !== r || bug('clash-with-self')) && x.telescope === r.telescope && overlaps(x, s),
        );
        if (clash && bug('lost-on-clash')) state.runs = state.runs.filter((x) => x !== r);
        if (clash) refuse(`Those nights clash with run ${clash.run}.`);
        return runs([Object.assign(r, s)]);
      },
    },
    {
      name: 'obs_release',
      description: 'Delete a run and free its nights.',
      inputSchema: object({ run }, 'run'),
      annotations: DESTROY,
      /** @param {{ run: number }} args */
      run({ run }) {
        state.runs.splice(state.runs.indexOf(load(run)), 1);
        return `Run ${run} released.`;
      },
    },
  ],
});
