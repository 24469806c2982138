// A fishkeeper's tanks and water tests: JSON in { success, ... }, returned numbers, offset paging, no annotations.
// Legitimate: pH is rounded to one decimal; deleting a tank deletes its tests.
import { enforce, object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'sort-as-text': 'list_tanks: sorting by litres compares them as text, so 120 comes before 54',
  'rename-to-taken': 'edit_tank: a tank can be given the name of another tank',
  'tests-left-behind': 'delete_tank: the tests of the tank stay, and are still listed',
  'zero-nitrate-lost': 'log_test: a nitrate_ppm of 0 is stored as null',
  'ph-max-exclusive': 'log_test: a pH of 14, the declared maximum, is refused',
  'page-before-filter': 'list_tests: limit and offset are applied before the tank filter, so pages miss tests',
  'delete-same-day': 'delete_test: all tests of that tank on the same date are deleted',
  'average-counts-null': 'tank_stats: tests without nitrate count as 0 in the nitrate average',
});

/** @typedef {{ id: number, name: string, litres: number, water: string }} Tank */
/** @typedef {{ id: number, tank_id: number, date: string, ph: number, nitrate_ppm: number | null }} Test */

/** @type {{ tanks: Tank[], tests: Test[] }} */
const state = {
  tanks: [
    { id: 1, name: 'Reception reef', litres: 450, water: 'marine' },
    { id: 2, name: 'Classroom guppies', litres: 112, water: 'fresh' },
  ],
  tests: [
    { id: 41, tank_id: 1, date: '2025-04-05', ph: 8.2, nitrate_ppm: 5 },
    { id: 42, tank_id: 2, date: '2025-04-06', ph: 7.1, nitrate_ppm: 25 },
    { id: 43, tank_id: 1, date: '2025-04-12', ph: 8.1, nitrate_ppm: 8 },
  ],
};
let lastTank = 2;
let lastTest = 43;

const tank_id = { type: 'integer', description: 'id of the tank' };
const fields = {
  name: { type: 'string', minLength: 1, maxLength: 60 },
  litres: { type: 'integer', minimum: 5, maximum: 20000 },
  water: { type: 'string', enum: ['fresh', 'brackish', 'marine'] },
};

/** @param {number} id */
const load = (id) => state.tanks.find((t) => t.id === id) ?? refuse(`tank ${id} not found`);
/** @param {string} name @param {Tank} [self] */
function ensureUnique(name, self) {
  if (state.tanks.some((t) => t !== self && t.name === name)) refuse('a tank with that name exists');
}
/** @param {number[]} values */
const mean = (values) =>
  values.length === 0 ? null : Math.round((values.reduce((a, b) => a + b, 0) / values.length) * 100) / 100;

serve({
  name: 'aquariums',
  state,
  errorBody: (message) => ({ success: false, message }),
  tools: [
    {
      name: 'add_tank',
      description: 'Register a tank (fresh water by default). Names are unique.',
      inputSchema: object(fields, 'name', 'litres'),
      /** @param {{ name: string, litres: number, water?: string }} args */
      run({ name, litres, water = 'fresh' }) {
        ensureUnique(name);
        const tank = { id: ++lastTank, name, litres, water };
        state.tanks.push(tank);
        return { success: true, tank };
      },
    },
    {
      name: 'get_tank',
      description: 'Look up a tank.',
      inputSchema: object({ tank_id }, 'tank_id'),
      /** @param {{ tank_id: number }} args */
      run: ({ tank_id }) => ({ success: true, tank: load(tank_id) }),
    },
    {
      name: 'list_tanks',
      description: 'All tanks, in ascending order of id or of litres.',
      inputSchema: object({ sort_by: { type: 'string', enum: ['id', 'litres'], default: 'id' } }),
      /** @param {{ sort_by?: 'id' | 'litres' }} args */
      run({ sort_by = 'id' }) {
        const asText = bug('sort-as-text') && sort_by === 'litres';
        const tanks = [...state.tanks].sort((a, b) =>
          asText ? String(a.litres).localeCompare(String(b.litres)) : a[sort_by] - b[sort_by],
        );
        return { success: true, tanks };
      },
    },
    {
      name: 'edit_tank',
      description: 'Change the given fields of a tank. The name must stay unique.',
      inputSchema: object({ tank_id, ...fields }, 'tank_id'),
      /** @param {{ tank_id: number } & Partial<Tank>} args */
      run({ tank_id, name, litres, water }) {
        const tank = load(tank_id);
        if (name !== undefined && !bug('rename-to-taken')) ensureUnique(name, tank);
        Object.assign(tank, { name: name ?? tank.name, litres: litres ?? tank.litres, water: water ?? tank.water });
        return { success: true, tank };
      },
    },
    {
      name: 'delete_tank',
      description: 'Delete a tank together with all of its water tests.',
      inputSchema: object({ tank_id }, 'tank_id'),
      /** @param {{ tank_id: number }} args */
      run({ tank_id }) {
        state.tanks.splice(state.tanks.indexOf(load(tank_id)), 1);
        if (!bug('tests-left-behind')) state.tests = state.tests.filter((t) => t.tank_id !== tank_id);
        return { success: true };
      },
    },
    {
      name: 'log_test',
      description: 'Log a water test; several a day are fine. pH is kept to one decimal. Nitrate is null if not given.',
      inputSchema: object(
        {
          tank_id,
          date: { type: 'string', format: 'date' },
          ph: { type: 'number', minimum: 0, maximum: 14 },
          nitrate_ppm: { type: 'number', minimum: 0, maximum: 500 },
        },
        'tank_id',
        'date',
        'ph',
      ),
      flaws: [bug('ph-max-exclusive') && enforce('ph.maximum', 13.99)],
      /** @param {{ tank_id: number, date: string, ph: number, nitrate_ppm?: number }} args */
      run({ tank_id, date, ph, nitrate_ppm }) {
        load(tank_id);
        const nitrate = bug('zero-nitrate-lost') ? nitrate_ppm || null : (nitrate_ppm ?? null);
        const test = { id: ++lastTest, tank_id, date, ph: Math.round(ph * 10) / 10, nitrate_ppm: nitrate };
        state.tests.push(test);
        return { success: true, test };
      },
    },
    {
      name: 'list_tests',
      description: 'Water tests in the order they were logged, for one tank or for all. total counts every match.',
      inputSchema: object({
        tank_id,
        limit: { type: 'integer', minimum: 1, maximum: 200, default: 50 },
        offset: { type: 'integer', minimum: 0, default: 0 },
      }),
      /** @param {{ tank_id?: number, limit?: number, offset?: number }} args */
      run({ tank_id, limit = 50, offset = 0 }) {
        if (tank_id !== undefined) load(tank_id);
        /** @param {Test} test */
        const matches = (test) => tank_id === undefined || test.tank_id === tank_id;
        const all = state.tests.filter(matches);
        const tests = (bug('page-before-filter') ? state.tests : all).slice(offset, offset + limit).filter(matches);
        return { success: true, tests, total: all.length };
      },
    },
    {
      name: 'delete_test',
      description: 'Delete a single water test.',
      inputSchema: object({ test_id: { type: 'integer' } }, 'test_id'),
      /** @param {{ test_id: number }} args */
      run({ test_id }) {
        const test = state.tests.find((t) => t.id === test_id) ?? refuse(`test ${test_id} not found`);
        state.tests = state.tests.filter((t) =>
          bug('delete-same-day') ? t.tank_id !== test.tank_id || t.date !== test.date : t !== test,
        );
        return { success: true };
      },
    },
    {
      name: 'tank_stats',
      description: "Count and averages (2 decimals) of a tank's tests. Tests without nitrate are not in its average.",
      inputSchema: object({ tank_id }, 'tank_id'),
      /** @param {{ tank_id: number }} args */
      run({ tank_id }) {
        load(tank_id);
        const tests = state.tests.filter((t) => t.tank_id === tank_id);
        const nitrates = tests.flatMap((t) => t.nitrate_ppm ?? (bug('average-counts-null') ? [0] : []));
        const averages = { avg_ph: mean(tests.map((t) => t.ph)), avg_nitrate_ppm: mean(nitrates) };
        return { success: true, stats: { tank_id, test_count: tests.length, ...averages } };
      },
    },
  ],
});
