// A building's utility meters: Markdown tables, meter codes chosen by the caller, returned reading numbers.
// Legitimate: pipes, backslashes and line breaks in cells are escaped; values are rounded to one decimal.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'columns-swapped': "list_meters: the Location and Kind cells are under each other's headings",
  'same-day-twice': 'add_reading: a second reading for the same meter and date is accepted',
  unsorted: 'list_readings: readings come in the order entered rather than by date',
  'zero-blank': 'list_readings: a value of 0 is shown as an empty cell',
  'readings-survive': 'remove_meter: its readings remain and reappear when the code is used again',
  'correction-adds': 'correct_reading: the corrected value is added as a new reading and the old one stays',
  'usage-sums': 'usage_report: usage is the sum of the readings instead of the latest minus the earliest',
  'location-unbounded': 'update_meter: a location longer than 60 characters is accepted',
});

/** @typedef {{ code: string, location: string, kind: string }} Meter */
/** @typedef {{ id: number, meter: string, date: string, value: number }} Reading */

/** @type {{ meters: Meter[], readings: Reading[] }} */
const state = {
  meters: [
    { code: 'flat1-power', location: 'Hall cupboard', kind: 'electricity' },
    { code: 'main-water', location: 'Basement', kind: 'water' },
  ],
  readings: [
    { id: 1, meter: 'flat1-power', date: '2025-01-01', value: 10432 },
    { id: 2, meter: 'flat1-power', date: '2025-02-01', value: 10651.5 },
    { id: 3, meter: 'main-water', date: '2025-01-01', value: 882.4 },
  ],
};
let lastId = 3;

const READ = { readOnlyHint: true };
const WRITE = { readOnlyHint: false, destructiveHint: false };
const DESTROY = { readOnlyHint: false, destructiveHint: true };
const code = { type: 'string', pattern: '^[a-z0-9-]+$', minLength: 2, maxLength: 32, description: 'Meter code' };
const location = { type: 'string', minLength: 1, maxLength: 60 };
const kind = { type: 'string', enum: ['electricity', 'gas', 'water'] };
const value = { type: 'number', minimum: 0, maximum: 9999999, description: 'Rounded to one decimal' };
const reading_id = { type: 'integer', description: 'ID of the reading' };

/** @param {number} n */
const round = (n) => Math.round(n * 10) / 10;
/** @param {string | number} value */
const cell = (value) =>
  String(value)
    .replace(/[\\|]/g, '\\$&')
    .replace(/\r\n|[\r\n]/g, '<br>');
/** @param {string[]} head @param {(string | number)[][]} rows */
const table = (head, rows) =>
  [head, head.map(() => '---'), ...rows].map((row) => `| ${row.map(cell).join(' | ')} |`).join('\n');
/** @param {Meter[]} meters */
const meterTable = (meters) =>
  table(
    ['Code', 'Location', 'Kind'],
    meters.map((m) => [m.code, m.location, m.kind]),
  );
/** @param {Reading[]} rows */
const readingTable = (rows, blankZero = false) =>
  table(
    ['ID', 'Meter', 'Date', 'Value'],
    rows.map((r) => [r.id, r.meter, r.date, r.value || (blankZero ? '' : 0)]),
  );
/** @param {string} code */
const loadMeter = (code) => state.meters.find((m) => m.code === code) ?? refuse(`Unknown meter ${code}.`);
/** @param {number} id */
const loadReading = (id) => state.readings.find((r) => r.id === id) ?? refuse(`Unknown reading ${id}.`);
/** @param {string} code */
const readingsOf = (code) => state.readings.filter((r) => r.meter === code);
/** @param {Reading} a @param {Reading} b */
const byDate = (a, b) => a.date.localeCompare(b.date);

serve({
  name: 'meters',
  state,
  errorBody: (message) => `> Error: ${message}`,
  tools: [
    {
      name: 'add_meter',
      description: 'Register a meter under a unique code of your choice. It starts without readings.',
      inputSchema: object({ code, location, kind }, 'code', 'location', 'kind'),
      annotations: WRITE,
      /** @param {Meter} args */
      run({ code, location, kind }) {
        if (state.meters.some((m) => m.code === code)) refuse(`Meter ${code} already exists.`);
        state.meters.push({ code, location, kind });
        return `## Meter registered\n\n${meterTable([loadMeter(code)])}`;
      },
    },
    {
      name: 'list_meters',
      description: 'A Markdown table of all meters, or those of one kind.',
      inputSchema: object({ kind }),
      annotations: READ,
      /** @param {{ kind?: string }} args */
      run({ kind }) {
        const found = state.meters.filter((m) => !kind || m.kind === kind);
        const rows = bug('columns-swapped') ? found.map((m) => ({ ...m, location: m.kind, kind: m.location })) : found;
        return `## Meters\n\n${meterTable(rows)}`;
      },
    },
    {
      name: 'update_meter',
      description: 'Change the location or kind of a meter.',
      inputSchema: object({ code, location, kind }, 'code'),
      annotations: { ...WRITE, idempotentHint: true },
      flaws: [bug('location-unbounded') && skip('location.maxLength')],
      /** @param {{ code: string } & Partial<Meter>} args */
      run({ code, location, kind }) {
        const meter = loadMeter(code);
        meter.location = location ?? meter.location;
        meter.kind = kind ?? meter.kind;
        return `## Meter updated\n\n${meterTable([meter])}`;
      },
    },
    {
      name: 'remove_meter',
      description: 'Remove a meter together with all its readings.',
      inputSchema: object({ code }, 'code'),
      annotations: DESTROY,
      /** @param {{ code: string }} args */
      run({ code }) {
        state.meters.splice(state.meters.indexOf(loadMeter(code)), 1);
        if (!bug('readings-survive')) state.readings = state.readings.filter((r) => r.meter !== code);
        return `Removed meter \`${code}\`.`;
      },
    },
    {
      name: 'add_reading',
      description: 'Note what a meter showed on a date. One reading per meter and date; any order, any value.',
      inputSchema: object({ meter: code, date: { type: 'string', format: 'date' }, value }, 'meter', 'date', 'value'),
      annotations: WRITE,
      /** @param {Omit<Reading, 'id'>} args */
      run({ meter, date, value }) {
        const taken = readingsOf(loadMeter(meter).code).some((r) => r.date === date);
        if (taken && !bug('same-day-twice')) refuse(`${meter} already has a reading for ${date}.`);
        state.readings.push({ id: ++lastId, meter, date, value: round(value) });
        return `## Reading saved\n\n${readingTable([loadReading(lastId)])}`;
      },
    },
    {
      name: 'list_readings',
      description: 'The readings of a meter, earliest date first.',
      inputSchema: object({ meter: code }, 'meter'),
      annotations: READ,
      /** @param {{ meter: string }} args */
      run({ meter }) {
        const rows = readingsOf(loadMeter(meter).code);
        if (!bug('unsorted')) rows.sort(byDate);
        return `## Readings (${rows.length})\n\n${readingTable(rows, bug('zero-blank'))}`;
      },
    },
    {
      name: 'correct_reading',
      description: 'Replace the value of a reading.',
      inputSchema: object({ reading_id, value }, 'reading_id', 'value'),
      annotations: { ...WRITE, idempotentHint: true },
      /** @param {{ reading_id: number, value: number }} args */
      run({ reading_id, value }) {
        const reading = loadReading(reading_id);
        if (bug('correction-adds')) state.readings.push({ ...reading, id: ++lastId, value: round(value) });
        else reading.value = round(value);
        return `Reading **${reading_id}** corrected.`;
      },
    },
    {
      name: 'delete_reading',
      description: 'Delete one reading.',
      inputSchema: object({ reading_id }, 'reading_id'),
      annotations: DESTROY,
      /** @param {{ reading_id: number }} args */
      run({ reading_id }) {
        state.readings.splice(state.readings.indexOf(loadReading(reading_id)), 1);
        return `Reading **${reading_id}** deleted.`;
      },
    },
    {
      name: 'usage_report',
      description: 'For each meter, the number of readings and the usage: the latest value minus the earliest.',
      inputSchema: object({}),
      annotations: READ,
      run() {
        const rows = state.meters.map(({ code }) => {
          const values = readingsOf(code)
            .sort(byDate)
            .map((r) => r.value);
          const usage = bug('usage-sums') ? values.reduce((a, b) => a + b, 0) : (values.at(-1) ?? 0) - (values[0] ?? 0);
          return [code, values.length, round(usage)];
        });
        return table(['Meter', 'Readings', 'Usage'], rows);
      },
    },
  ],
});
