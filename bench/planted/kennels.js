// An animal shelter's pens and residents: chatty prose, terse tool names, chosen pen names and returned numbers.
// Legitimate: weights are rounded to 0.1 kg; notes can only be added, and only the latest few are shown by default.
import { object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'transfer-overfills': 'transfer: the capacity of the new pen is not checked',
  'shrink-below-occupancy': 'resize_pen: the capacity can be set below the number of animals in the pen',
  'discharge-by-name': 'discharge: every animal with the same name is removed',
  'discharge-holds-place': 'discharge: the place in the pen is not freed',
  'weight-truncated': 'weigh: the decimals of the weight are dropped when it is stored',
  'oldest-notes': 'notes: the limit picks the oldest notes instead of the latest',
  'notes-shared': 'admit: newly admitted animals share one list of notes',
  'lookup-crash': 'lookup: an unknown number ends the server process',
});

/** @typedef {{ pen: string, capacity: number, used: number }} Pen */
/** @typedef {{ number: number, name: string, species: string, kg: number, pen: string, notes: string[] }} Animal */

/** @type {{ pens: Pen[], animals: Animal[] }} */
const state = {
  pens: [
    { pen: 'Barn', capacity: 30, used: 2 },
    { pen: 'Quarantine', capacity: 1, used: 1 },
  ],
  animals: [
    {
      number: 2201,
      name: 'Biscuit',
      species: 'dog',
      kg: 14.2,
      pen: 'Barn',
      notes: ['Vaccinated', 'Pulls on the lead'],
    },
    { number: 2202, name: 'Olive', species: 'rabbit', kg: 1.8, pen: 'Barn', notes: [] },
    { number: 2203, name: 'Moth', species: 'cat', kg: 3.6, pen: 'Quarantine', notes: [] },
  ],
};
let serial = 2203;
/** @type {string[]} */
const NO_NOTES = [];

const READ = { readOnlyHint: true };
const WRITE = { readOnlyHint: false, destructiveHint: false };
const DESTROY = { readOnlyHint: false, destructiveHint: true };
const pen = { type: 'string', minLength: 1, maxLength: 40, description: 'Name of the pen' };
const number = { type: 'integer', description: "The animal's shelter number" };
const capacity = { type: 'integer', minimum: 1, maximum: 50 };
const species = { type: 'string', enum: ['dog', 'cat', 'rabbit'] };
const kg = { type: 'number', minimum: 0.1, maximum: 120, description: 'Weight, rounded to 0.1 kg' };

/** @param {string} name */
const penNamed = (name) => state.pens.find((p) => p.pen === name) ?? refuse(`I can't find a pen called "${name}".`);
/** @param {number} n */
const animal = (n) => state.animals.find((a) => a.number === n) ?? refuse(`I can't find animal #${n}.`);
/** @param {Pen} p */
const checkRoom = (p) => p.used >= p.capacity && refuse(`Sorry, "${p.pen}" is full.`);
/** @param {Animal} a */
const tell = (a) => `#${a.number} "${a.name}" is a ${a.species} weighing ${a.kg} kg, housed in "${a.pen}".`;
/** @param {number} value */
const tenth = (value) => Math.round(value * 10) / 10;

serve({
  name: 'kennels',
  state,
  tools: [
    {
      name: 'add_pen',
      description: 'Add a pen with a unique name.',
      inputSchema: object({ pen, capacity }, 'pen', 'capacity'),
      annotations: WRITE,
      /** @param {Pen} args */
      run({ pen, capacity }) {
        if (state.pens.some((p) => p.pen === pen)) refuse(`There is already a pen called "${pen}".`);
        state.pens.push({ pen, capacity, used: 0 });
        return `Added pen "${pen}" with room for ${capacity}.`;
      },
    },
    {
      name: 'pens',
      description: 'List the pens and how many animals each holds.',
      inputSchema: object({}),
      annotations: READ,
      run: () =>
        state.pens.map((p) => `• "${p.pen}": ${p.used} of ${p.capacity} places taken`).join('\n') ||
        'There are no pens.',
    },
    {
      name: 'resize_pen',
      description: 'Change the capacity of a pen, but not to fewer places than it has animals.',
      inputSchema: object({ pen, capacity }, 'pen', 'capacity'),
      annotations: WRITE,
      /** @param {Pen} args */
      run({ pen, capacity }) {
        const p = penNamed(pen);
        if (capacity < p.used && !bug('shrink-below-occupancy')) refuse(`"${pen}" holds ${p.used} animals.`);
        p.capacity = capacity;
        return `"${pen}" now has room for ${capacity}.`;
      },
    },
    {
      name: 'remove_pen',
      description: 'Remove an empty pen.',
      inputSchema: object({ pen }, 'pen'),
      annotations: DESTROY,
      /** @param {{ pen: string }} args */
      run({ pen }) {
        if (penNamed(pen).used) refuse(`"${pen}" is not empty.`);
        state.pens = state.pens.filter((p) => p.pen !== pen);
        return `Removed pen "${pen}".`;
      },
    },
    {
      name: 'admit',
      description: 'Admit an animal to a pen that has room, and give it a shelter number. Names need not be unique.',
      inputSchema: object(
        { name: { type: 'string', minLength: 1, maxLength: 40 }, species, kg, pen },
        'name',
        'species',
        'kg',
        'pen',
      ),
      annotations: WRITE,
      /** @param {Animal} args */
      run({ name, species, kg, pen }) {
        const p = penNamed(pen);
        checkRoom(p);
        const a = { number: ++serial, name, species, kg: tenth(kg), pen, notes: bug('notes-shared') ? NO_NOTES : [] };
        state.animals.push(a);
        p.used++;
        return `Admitted! ${tell(a)}`;
      },
    },
    {
      name: 'lookup',
      description: 'Look up an animal by its shelter number.',
      inputSchema: object({ number }, 'number'),
      annotations: READ,
      /** @param {{ number: number }} args */
      run: ({ number }) =>
        tell(
          bug('lookup-crash') ? /** @type {Animal} */ (state.animals.find((a) => a.number === number)) : animal(number),
        ),
    },
    {
      name: 'residents',
      description: 'List the animals in the shelter, optionally of one species or in one pen.',
      inputSchema: object({ species, pen }),
      annotations: READ,
      /** @param {{ species?: string, pen?: string }} args */
      run({ species, pen }) {
        const found = state.animals.filter((a) => (!species || a.species === species) && (!pen || a.pen === pen));
        return [`Found ${found.length} animal(s).`, ...found.map(tell)].join('\n');
      },
    },
    {
      name: 'transfer',
      description: 'Move an animal to a different pen that has room.',
      inputSchema: object({ number, pen }, 'number', 'pen'),
      annotations: WRITE,
      /** @param {{ number: number, pen: string }} args */
      run({ number, pen }) {
        const [a, p] = [animal(number), penNamed(pen)];
        if (a.pen === pen) refuse(`#${number} is already in "${pen}".`);
        if (!bug('transfer-overfills')) checkRoom(p);
        penNamed(a.pen).used--;
        p.used++;
        return `Moved. ${tell(Object.assign(a, { pen }))}`;
      },
    },
    {
      name: 'weigh',
      description: "Replace an animal's recorded weight. It is rounded to 0.1 kg.",
      inputSchema: object({ number, kg }, 'number', 'kg'),
      annotations: DESTROY,
      /** @param {{ number: number, kg: number }} args */
      run({ number, kg }) {
        animal(number).kg = bug('weight-truncated') ? Math.trunc(kg) : tenth(kg);
        return `Recorded ${tenth(kg)} kg for #${number}.`;
      },
    },
    {
      name: 'add_note',
      description: "Add a care note to one animal's file. Notes cannot be edited.",
      inputSchema: object({ number, text: { type: 'string', minLength: 1, maxLength: 400 } }, 'number', 'text'),
      annotations: WRITE,
      /** @param {{ number: number, text: string }} args */
      run({ number, text }) {
        animal(number).notes.push(text);
        return `Noted for #${number}.`;
      },
    },
    {
      name: 'notes',
      description: "Show an animal's latest care notes, newest first; 10 unless a limit is given.",
      inputSchema: object({ number, limit: { type: 'integer', minimum: 1, maximum: 200, default: 10 } }, 'number'),
      annotations: READ,
      /** @param {{ number: number, limit?: number }} args */
      run({ number, limit = 10 }) {
        const { notes } = animal(number);
        return (
          (bug('oldest-notes') ? notes.slice(0, limit) : notes.slice(-limit))
            .reverse()
            .map((n) => `• ${n}`)
            .join('\n') || 'No notes yet.'
        );
      },
    },
    {
      name: 'discharge',
      description: 'Discharge one animal: its file is deleted and its place in the pen is freed.',
      inputSchema: object({ number }, 'number'),
      annotations: DESTROY,
      /** @param {{ number: number }} args */
      run({ number }) {
        const a = animal(number);
        state.animals = state.animals.filter((x) => (bug('discharge-by-name') ? x.name !== a.name : x !== a));
        if (!bug('discharge-holds-place')) penNamed(a.pen).used--;
        return `#${number} has been discharged.`;
      },
    },
  ],
});
