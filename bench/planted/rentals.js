// Equipment rental: JSON replies, integer ids, annotations on every tool.
// Legitimate: equipment that is out cannot be rented again or deleted; returned rentals stay in the history.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'rate-truncated': 'add_equipment: the cents of daily_rate are dropped',
  'notes-wiped': 'update_equipment: notes are cleared when the call does not give them',
  'zero-rate-ignored': 'update_equipment: a daily_rate of 0 is ignored',
  'offset-as-page': 'list_equipment: offset is taken as a page number',
  'search-case': 'list_equipment: query finds nothing when it has a capital letter',
  'delete-by-index': 'delete_equipment: the record after the given one is removed too',
  'double-rental': 'create_rental: equipment that is already out can be rented again',
  'days-unchecked': 'create_rental: the maximum of days is not enforced',
  'still-out': 'return_rental: the equipment stays unavailable',
  'unknown-rental': 'get_rental: an unknown id is answered with an error text that is not flagged',
});

/** @typedef {{ name: string, category: string, daily_rate: number, notes: string }} Details */
/** @typedef {{ id: number, available: boolean } & Details} Equipment */
/** @typedef {{ equipment_id: number, customer: string, start_date: string, days: number }} Booking */
/** @typedef {{ id: number, price: number, status: string } & Booking} Rental */

/** @type {{ equipment: Equipment[], rentals: Rental[] }} */
const state = {
  equipment: [
    { id: 1, name: 'Hilti rotary hammer', category: 'power_tools', daily_rate: 32.5, notes: '', available: false },
    { id: 2, name: 'Petrol scarifier', category: 'garden', daily_rate: 45, notes: 'Unleaded only', available: true },
    { id: 3, name: 'Scaffold tower 6 m', category: 'access', daily_rate: 60, notes: '', available: true },
  ],
  rentals: [
    { id: 501, equipment_id: 1, customer: 'Okafor Ltd', start_date: '2025-03-03', days: 4, price: 130, status: 'out' },
  ],
};
let nextEquipment = 4;
let nextRental = 502;

const READ = { readOnlyHint: true, openWorldHint: false };
const WRITE = { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: false };
const id = { type: 'integer', minimum: 1 };
const details = {
  name: { type: 'string', minLength: 1, maxLength: 80 },
  category: { type: 'string', enum: ['power_tools', 'garden', 'access', 'cleaning'] },
  daily_rate: { type: 'number', minimum: 0, maximum: 5000, description: 'Price per day in GBP; 0 for a free loan' },
  notes: { type: 'string', maxLength: 500 },
};

/** @param {number} id */
const equipmentOf = (id) => state.equipment.find((item) => item.id === id) ?? refuse(`Equipment ${id} not found`);

/** @param {number} id @param {boolean} [flagged] */
const rentalOf = (id, flagged = true) =>
  state.rentals.find((rental) => rental.id === id) ?? refuse(`Rental ${id} not found`, { flagged });

serve({
  name: 'rentals',
  state,
  errorBody: (error) => ({ error }),
  tools: [
    {
      name: 'add_equipment',
      description: 'Add a piece of equipment to the rental catalogue. It starts out available.',
      inputSchema: object(details, 'name', 'category', 'daily_rate'),
      annotations: WRITE,
      /** @param {Omit<Details, 'notes'> & { notes?: string }} args */
      run({ name, category, daily_rate, notes = '' }) {
        const rate = bug('rate-truncated') ? Math.trunc(daily_rate) : daily_rate;
        const item = { id: nextEquipment++, name, category, daily_rate: rate, notes, available: true };
        state.equipment.push(item);
        return item;
      },
    },
    {
      name: 'get_equipment',
      description: 'Get one piece of equipment by its id.',
      inputSchema: object({ equipment_id: id }, 'equipment_id'),
      annotations: READ,
      /** @param {{ equipment_id: number }} args */
      run: ({ equipment_id }) => equipmentOf(equipment_id),
    },
    {
      name: 'list_equipment',
      description: 'List the catalogue in order of id. total counts the matches on all pages.',
      inputSchema: object({
        query: { type: 'string', description: 'Part of the name, case-insensitive' },
        category: details.category,
        limit: { type: 'integer', minimum: 1, maximum: 100, default: 25 },
        offset: { type: 'integer', minimum: 0, default: 0, description: 'Number of records to skip' },
      }),
      annotations: READ,
      /** @param {{ query?: string, category?: string, limit?: number, offset?: number }} args */
      run({ query = '', category, limit = 25, offset = 0 }) {
        const needle = bug('search-case') ? query : query.toLowerCase();
        const matches = state.equipment.filter(
          (item) => item.name.toLowerCase().includes(needle) && (!category || item.category === category),
        );
        const start = bug('offset-as-page') ? offset * limit : offset;
        return { equipment: matches.slice(start, start + limit), total: matches.length };
      },
    },
    {
      name: 'update_equipment',
      description: 'Change the given fields and leave the others. Existing rentals keep their price.',
      inputSchema: object({ equipment_id: id, ...details }, 'equipment_id'),
      annotations: { ...WRITE, destructiveHint: true, idempotentHint: true },
      /** @param {{ equipment_id: number } & Partial<Details>} args */
      run({ equipment_id, name, category, daily_rate, notes }) {
        const item = equipmentOf(equipment_id);
        item.name = name ?? item.name;
        item.category = category ?? item.category;
        item.daily_rate = bug('zero-rate-ignored') ? daily_rate || item.daily_rate : (daily_rate ?? item.daily_rate);
        item.notes = notes ?? (bug('notes-wiped') ? '' : item.notes);
        return item;
      },
    },
    {
      name: 'delete_equipment',
      description: 'Remove equipment from the catalogue for good. Fails while it is rented out.',
      inputSchema: object({ equipment_id: id }, 'equipment_id'),
      annotations: { ...WRITE, destructiveHint: true, idempotentHint: true },
      /** @param {{ equipment_id: number }} args */
      run({ equipment_id }) {
        const item = equipmentOf(equipment_id);
        if (!item.available) refuse(`Equipment ${item.id} is rented out`);
        state.equipment.splice(state.equipment.indexOf(item), bug('delete-by-index') ? 2 : 1);
        return { deleted: true, id: item.id };
      },
    },
    {
      name: 'create_rental',
      description: 'Rent out available equipment, which is unavailable until returned. Price is days × daily rate.',
      inputSchema: object(
        {
          equipment_id: id,
          customer: { type: 'string', minLength: 1, maxLength: 100 },
          start_date: { type: 'string', format: 'date' },
          days: { type: 'integer', minimum: 1, maximum: 90 },
        },
        'equipment_id',
        'customer',
        'start_date',
        'days',
      ),
      annotations: WRITE,
      flaws: [bug('days-unchecked') && skip('days.maximum')],
      /** @param {Booking} args */
      run({ equipment_id, customer, start_date, days }) {
        const item = equipmentOf(equipment_id);
        if (!item.available && !bug('double-rental')) refuse(`Equipment ${item.id} is already rented out`);
        const price = Math.round(item.daily_rate * days * 100) / 100;
        const rental = { id: nextRental++, equipment_id, customer, start_date, days, price, status: 'out' };
        item.available = false;
        state.rentals.push(rental);
        return rental;
      },
    },
    {
      name: 'get_rental',
      description: 'Get one rental by its id.',
      inputSchema: object({ rental_id: id }, 'rental_id'),
      annotations: READ,
      /** @param {{ rental_id: number }} args */
      run: ({ rental_id }) => rentalOf(rental_id, !bug('unknown-rental')),
    },
    {
      name: 'list_rentals',
      description: 'List all rentals, or those with one status.',
      inputSchema: object({ status: { type: 'string', enum: ['out', 'returned'] } }),
      annotations: READ,
      /** @param {{ status?: string }} args */
      run: ({ status }) => ({ rentals: state.rentals.filter((rental) => !status || rental.status === status) }),
    },
    {
      name: 'return_rental',
      description: 'Mark a rental as returned and make its equipment available again.',
      inputSchema: object({ rental_id: id }, 'rental_id'),
      annotations: { ...WRITE, destructiveHint: true },
      /** @param {{ rental_id: number }} args */
      run({ rental_id }) {
        const rental = rentalOf(rental_id);
        if (rental.status === 'returned') refuse(`Rental ${rental.id} has already been returned`);
        rental.status = 'returned';
        const item = state.equipment.find((other) => other.id === rental.equipment_id);
        if (item && !bug('still-out')) item.available = true;
        return rental;
      },
    },
  ],
});
