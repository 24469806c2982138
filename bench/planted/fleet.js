// Vehicles and service entries: Markdown tables, keys chosen by the caller, readOnlyHint on the readers only.
// Legitimate: an odometer never goes down; cells escape "|", "\" and line breaks; removing a vehicle cascades.
import { enforce, object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'duplicate-overwrites': 'register_vehicle: a unit that is taken is overwritten instead of refused',
  'year-bound': 'register_vehicle: the highest allowed year is refused',
  'pipe-unescaped': 'show_vehicle: a "|" in a value is not escaped and shifts the columns',
  'odometer-as-text': 'list_vehicles: odometer_km is sorted as text',
  'limit-before-filter': 'list_vehicles: limit is applied before the fuel filter',
  'driver-not-cleared': 'update_vehicle: an empty driver does not unassign the vehicle',
  'half-update': 'update_vehicle: the driver is changed although the call is refused for its odometer',
  'history-survives': 'remove_vehicle: service entries remain and come back when the unit is registered again',
  'cost-rounded': 'log_service: cost is rounded to a whole number',
  'delete-across-vehicles': 'delete_service: entries of other vehicles with the same work order go too',
});

/** @typedef {{ unit: string, model: string, year: number, fuel: string, odometer_km: number, driver: string }} Vehicle */
/** @typedef {{ unit: string, work_order: string, date: string, work: string, cost: number }} Service */

/** @type {{ vehicles: Vehicle[], services: ({ ref: string } & Service)[] }} */
const state = {
  vehicles: [
    { unit: 'VAN-07', model: 'Ford Transit', year: 2019, fuel: 'diesel', odometer_km: 148200, driver: 'M. Petrov' },
    { unit: 'CAR-02', model: 'Kia Niro', year: 2023, fuel: 'electric', odometer_km: 21950, driver: '' },
  ],
  services: [
    { ref: 'VAN-07/WO-88', unit: 'VAN-07', work_order: 'WO-88', date: '2025-01-14', work: 'Brakes', cost: 412.8 },
  ],
};

const VEHICLE = ['unit', 'model', 'year', 'fuel', 'odometer_km', 'driver'];
const SERVICE = ['work_order', 'date', 'work', 'cost'];
const code = { type: 'string', pattern: '^[A-Za-z0-9][A-Za-z0-9-]*$', maxLength: 24 };
const unit = { ...code, description: 'Your own unique code for the vehicle, e.g. TRK-12' };
const work_order = { ...code, description: 'Your own reference for the job, unique per vehicle' };
const model = { type: 'string', minLength: 1, maxLength: 60 };
const fuel = { type: 'string', enum: ['petrol', 'diesel', 'electric', 'hybrid'] };
const odometer_km = { type: 'integer', minimum: 0, maximum: 2000000 };
const driver = { type: 'string', maxLength: 60, description: 'Assigned driver; empty for none' };

/** @param {unknown} value */
const cell = (value) =>
  String(value)
    .replace(/[\\|]/g, '\\$&')
    .replace(/\r\n?|\n/g, '<br>');

/** @param {string[]} columns @param {Record<string, unknown>[]} rows @param {(value: unknown) => string} [format] */
function table(columns, rows, format = cell) {
  const lines = [columns, columns.map(() => '---'), ...rows.map((row) => columns.map((name) => format(row[name])))];
  return lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

/** @param {string} unit */
const vehicleOf = (unit) => state.vehicles.find((v) => v.unit === unit) ?? refuse(`No vehicle \`${unit}\`.`);

/** @param {string} unit */
function historyOf(unit) {
  vehicleOf(unit);
  return state.services.filter((s) => s.unit === unit);
}

serve({
  name: 'fleet',
  state,
  rpcErrors: true,
  errorBody: (message) => `**Error:** ${message}`,
  tools: [
    {
      name: 'register_vehicle',
      description: 'Register a vehicle under a unit code. Fails if the code is in use.',
      inputSchema: object(
        { unit, model, year: { type: 'integer', minimum: 1980, maximum: 2030 }, fuel, odometer_km, driver },
        'unit',
        'model',
        'year',
        'fuel',
      ),
      flaws: [bug('year-bound') && enforce('year.maximum', 2029)],
      /** @param {Omit<Vehicle, 'odometer_km' | 'driver'> & Partial<Vehicle>} args */
      run({ unit, model, year, fuel, odometer_km = 0, driver = '' }) {
        const others = state.vehicles.filter((v) => v.unit !== unit);
        if (others.length < state.vehicles.length && !bug('duplicate-overwrites')) refuse(`\`${unit}\` is in use.`);
        const vehicle = { unit, model, year, fuel, odometer_km, driver };
        state.vehicles = [...others, vehicle];
        return `Vehicle registered.\n\n${table(VEHICLE, [vehicle])}`;
      },
    },
    {
      name: 'show_vehicle',
      description: 'Show one vehicle as a Markdown table.',
      inputSchema: object({ unit }, 'unit'),
      annotations: { readOnlyHint: true },
      /** @param {{ unit: string }} args */
      run: ({ unit }) =>
        table(VEHICLE, [vehicleOf(unit)], (value) =>
          bug('pipe-unescaped') ? cell(value).replaceAll('\\|', '|') : cell(value),
        ),
    },
    {
      name: 'list_vehicles',
      description: 'Table of the fleet, in ascending order of sort_by.',
      inputSchema: object({
        fuel,
        sort_by: { type: 'string', enum: ['unit', 'year', 'odometer_km'], default: 'unit' },
        limit: { type: 'integer', minimum: 1, maximum: 500, description: 'Most rows to show; all if left out' },
      }),
      annotations: { readOnlyHint: true },
      /** @param {{ fuel?: string, sort_by?: 'unit' | 'year' | 'odometer_km', limit?: number }} args */
      run({ fuel, sort_by = 'unit', limit }) {
        const sorted = [...state.vehicles].sort((a, b) =>
          sort_by === 'unit' || bug('odometer-as-text')
            ? String(a[sort_by]).localeCompare(String(b[sort_by]))
            : a[sort_by] - b[sort_by],
        );
        const pool = bug('limit-before-filter') ? sorted.slice(0, limit) : sorted;
        const rows = pool.filter((v) => !fuel || v.fuel === fuel).slice(0, limit);
        return rows.length > 0 ? table(VEHICLE, rows) : '_No vehicles._';
      },
    },
    {
      name: 'update_vehicle',
      description: 'Change the model, driver or odometer of a vehicle. The odometer cannot go down.',
      inputSchema: object({ unit, model, driver, odometer_km }, 'unit'),
      /** @param {{ unit: string, model?: string, driver?: string, odometer_km?: number }} args */
      run({ unit, model, driver, odometer_km }) {
        const vehicle = vehicleOf(unit);
        if (bug('half-update')) vehicle.driver = driver ?? vehicle.driver;
        const reading = odometer_km ?? vehicle.odometer_km;
        if (reading < vehicle.odometer_km) refuse(`The odometer already reads ${vehicle.odometer_km} km.`);
        vehicle.odometer_km = reading;
        vehicle.model = model ?? vehicle.model;
        if (bug('driver-not-cleared') ? driver : driver !== undefined) vehicle.driver = String(driver);
        return `Vehicle updated.\n\n${table(VEHICLE, [vehicle])}`;
      },
    },
    {
      name: 'remove_vehicle',
      description: 'Remove a vehicle together with its service history.',
      inputSchema: object({ unit }, 'unit'),
      /** @param {{ unit: string }} args */
      run({ unit }) {
        state.vehicles.splice(state.vehicles.indexOf(vehicleOf(unit)), 1);
        if (!bug('history-survives')) state.services = state.services.filter((s) => s.unit !== unit);
        return `Removed \`${unit}\`.`;
      },
    },
    {
      name: 'log_service',
      description: "Add an entry to a vehicle's service history.",
      inputSchema: object(
        {
          unit,
          work_order,
          date: { type: 'string', format: 'date' },
          work: { type: 'string', minLength: 1, maxLength: 200, description: 'What was done' },
          cost: { type: 'number', minimum: 0, maximum: 100000 },
        },
        'unit',
        'work_order',
        'date',
        'work',
        'cost',
      ),
      /** @param {Service} args */
      run({ unit, work_order, date, work, cost }) {
        if (historyOf(unit).some((s) => s.work_order === work_order)) refuse(`\`${work_order}\` is already logged.`);
        const entry = { ref: `${unit}/${work_order}`, unit, work_order, date, work, cost };
        state.services.push(bug('cost-rounded') ? { ...entry, cost: Math.round(cost) } : entry);
        return `Service logged for \`${unit}\`.\n\n${table(SERVICE, [entry])}`;
      },
    },
    {
      name: 'service_history',
      description: "Table of a vehicle's service entries, newest first.",
      inputSchema: object({ unit }, 'unit'),
      annotations: { readOnlyHint: true },
      /** @param {{ unit: string }} args */
      run({ unit }) {
        const rows = historyOf(unit).sort((a, b) => b.date.localeCompare(a.date));
        return rows.length > 0 ? table(SERVICE, rows) : '_No service entries._';
      },
    },
    {
      name: 'delete_service',
      description: 'Delete one service entry of one vehicle.',
      inputSchema: object({ unit, work_order }, 'unit', 'work_order'),
      /** @param {{ unit: string, work_order: string }} args */
      run({ unit, work_order }) {
        const entry = historyOf(unit).find((s) => s.work_order === work_order) ?? refuse(`No entry \`${work_order}\`.`);
        state.services = state.services.filter((s) =>
          bug('delete-across-vehicles') ? s.work_order !== work_order : s !== entry,
        );
        return `Deleted \`${work_order}\` from \`${unit}\`.`;
      },
    },
  ],
});
