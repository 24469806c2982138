// Lockers and people, assigned and released: structuredContent with output schemas, annotations.
// Legitimate: one locker per person; a locker in use is not removed or closed; removing a person frees their locker.
import { object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'floor-zero': 'list_lockers: floor 0 is ignored as a filter',
  'floor-as-string': 'get_locker: floor comes back as a string, against the output schema',
  'closed-assigned': 'assign_locker: a locker that is out of service is assigned',
  'holder-evicted': 'assign_locker: a locker that is taken goes to the new person',
  'half-release': 'release_locker: the person still has the locker on their record',
  'holder-dangles': 'remove_person: their locker stays assigned to them',
  'closed-counted-free': 'get_occupancy: lockers that are out of service count as free as well',
});

/** @typedef {{ label: string, size: string, floor: number, in_service: boolean }} Fitting */
/** @typedef {{ locker_id: string, holder_id: string | null } & Fitting} Locker */
/** @typedef {{ person_id: string, full_name: string, department: string, locker_id: string | null }} Person */

/** @type {{ lockers: Locker[], people: Person[] }} */
const state = {
  lockers: [
    { locker_id: 'lk-101', label: 'East 1', size: 'M', floor: 0, in_service: true, holder_id: 'p-103' },
    { locker_id: 'lk-102', label: 'West 7', size: 'L', floor: 2, in_service: true, holder_id: null },
  ],
  people: [
    { person_id: 'p-103', full_name: 'Amara Singh', department: 'Radiology', locker_id: 'lk-101' },
    { person_id: 'p-104', full_name: 'Tom Berger', department: 'Catering', locker_id: null },
  ],
};
let sequence = 104;

/** @param {Record<string, import('./kit.js').Schema>} fields */
const record = (fields) => object(fields, ...Object.keys(fields));
const string = { type: 'string' };
const integer = { type: 'integer' };
const boolean = { type: 'boolean' };
const link = { type: ['string', 'null'] };
const size = { type: 'string', enum: ['S', 'M', 'L'] };
const floor = { type: 'integer', minimum: -2, maximum: 20, description: '0 is the ground floor' };
const label = { type: 'string', minLength: 1, maxLength: 30, description: 'Text on the door; unique' };
const LOCKER = record({ locker_id: string, label: string, size, floor, in_service: boolean, holder_id: link });
const PERSON = record({ person_id: string, full_name: string, department: string, locker_id: link });
const looks = { readOnlyHint: true, openWorldHint: false };
const changes = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };
const removes = { ...changes, destructiveHint: true };

/** @param {string} id */
const lockerOf = (id) => state.lockers.find((l) => l.locker_id === id) ?? refuse(`Locker "${id}" does not exist.`);
/** @param {string} id */
const personOf = (id) => state.people.find((p) => p.person_id === id) ?? refuse(`Person "${id}" does not exist.`);
/** @param {Locker} locker */
const isFree = (locker) => locker.in_service && locker.holder_id === null;

serve({
  name: 'locker-room',
  state,
  tools: [
    {
      name: 'add_locker',
      description: 'Add a locker. It starts in service and unassigned.',
      inputSchema: record({ label, size, floor }),
      outputSchema: LOCKER,
      annotations: changes,
      /** @param {Fitting} args */
      run({ label, size, floor }) {
        if (state.lockers.some((l) => l.label === label)) refuse(`The label "${label}" is already in use.`);
        state.lockers.push({ locker_id: `lk-${++sequence}`, label, size, floor, in_service: true, holder_id: null });
        return state.lockers.at(-1);
      },
    },
    {
      name: 'get_locker',
      description: 'Look up one locker.',
      inputSchema: record({ locker_id: string }),
      outputSchema: LOCKER,
      annotations: looks,
      /** @param {{ locker_id: string }} args */
      run({ locker_id }) {
        const locker = lockerOf(locker_id);
        return bug('floor-as-string') ? { ...locker, floor: String(locker.floor) } : locker;
      },
    },
    {
      name: 'list_lockers',
      description: 'List lockers by floor or size. free_only keeps those that are in service and unassigned.',
      inputSchema: object({ floor, size, free_only: boolean }),
      outputSchema: record({ lockers: { type: 'array', items: LOCKER } }),
      annotations: looks,
      /** @param {{ floor?: number, size?: string, free_only?: boolean }} args */
      run({ floor, size, free_only }) {
        const anyFloor = bug('floor-zero') ? !floor : floor === undefined;
        const here = state.lockers.filter((l) => anyFloor || l.floor === floor);
        return { lockers: here.filter((l) => (!size || l.size === size) && (!free_only || isFree(l))) };
      },
    },
    {
      name: 'set_locker_service',
      description: 'Take an unassigned locker out of service, or put it back.',
      inputSchema: record({ locker_id: string, in_service: boolean }),
      outputSchema: LOCKER,
      annotations: { ...changes, idempotentHint: true },
      /** @param {{ locker_id: string, in_service: boolean }} args */
      run({ locker_id, in_service }) {
        const locker = lockerOf(locker_id);
        if (!in_service && locker.holder_id) refuse('The locker is assigned. Release it first.');
        return Object.assign(locker, { in_service });
      },
    },
    {
      name: 'remove_locker',
      description: 'Permanently remove an unassigned locker.',
      inputSchema: record({ locker_id: string }),
      outputSchema: record({ removed: string }),
      annotations: removes,
      /** @param {{ locker_id: string }} args */
      run({ locker_id }) {
        if (lockerOf(locker_id).holder_id) refuse('The locker is assigned. Release it first.');
        state.lockers = state.lockers.filter((l) => l.locker_id !== locker_id);
        return { removed: locker_id };
      },
    },
    {
      name: 'add_person',
      description: 'Add a person who may be given a locker.',
      inputSchema: object(
        { full_name: { ...string, minLength: 1, maxLength: 80 }, department: { ...string, maxLength: 40 } },
        'full_name',
      ),
      outputSchema: PERSON,
      annotations: changes,
      /** @param {{ full_name: string, department?: string }} args */
      run({ full_name, department = '' }) {
        state.people.push({ person_id: `p-${++sequence}`, full_name, department, locker_id: null });
        return state.people.at(-1);
      },
    },
    {
      name: 'list_people',
      description: 'List everybody, with the locker that each holds now.',
      inputSchema: object({}),
      outputSchema: record({ people: { type: 'array', items: PERSON } }),
      annotations: looks,
      run: () => ({ people: state.people }),
    },
    {
      name: 'remove_person',
      description: 'Permanently remove a person. Their locker, if any, is released.',
      inputSchema: record({ person_id: string }),
      outputSchema: record({ removed: string }),
      annotations: removes,
      /** @param {{ person_id: string }} args */
      run({ person_id }) {
        const person = personOf(person_id);
        const held = state.lockers.find((l) => l.holder_id === person_id);
        if (held && !bug('holder-dangles')) held.holder_id = null;
        state.people = state.people.filter((p) => p !== person);
        return { removed: person_id };
      },
    },
    {
      name: 'assign_locker',
      description: 'Give an unassigned locker that is in service to a person who has none.',
      inputSchema: record({ locker_id: string, person_id: string }),
      outputSchema: record({ locker: LOCKER, person: PERSON }),
      annotations: changes,
      /** @param {{ locker_id: string, person_id: string }} args */
      run({ locker_id, person_id }) {
        const locker = lockerOf(locker_id);
        const person = personOf(person_id);
        if (!locker.in_service && !bug('closed-assigned')) refuse('The locker is out of service.');
        if (locker.holder_id && !bug('holder-evicted')) refuse('The locker is already assigned.');
        if (person.locker_id) refuse(`This person already holds ${person.locker_id}.`);
        locker.holder_id = person_id;
        person.locker_id = locker_id;
        return { locker, person };
      },
    },
    {
      name: 'release_locker',
      description: 'Take an assigned locker back from its holder.',
      inputSchema: record({ locker_id: string }),
      outputSchema: LOCKER,
      annotations: changes,
      /** @param {{ locker_id: string }} args */
      run({ locker_id }) {
        const locker = lockerOf(locker_id);
        const holder = personOf(locker.holder_id ?? refuse('The locker is not assigned.'));
        if (!bug('half-release')) holder.locker_id = null;
        return Object.assign(locker, { holder_id: null });
      },
    },
    {
      name: 'get_occupancy',
      description: 'Count the lockers. Each is exactly one of assigned, free or out of service.',
      inputSchema: object({}),
      outputSchema: record({ total: integer, assigned: integer, free: integer, out_of_service: integer }),
      annotations: looks,
      run: () => ({
        total: state.lockers.length,
        assigned: state.lockers.filter((l) => l.holder_id).length,
        free: state.lockers.filter((l) => (bug('closed-counted-free') ? !l.holder_id : isFree(l))).length,
        out_of_service: state.lockers.filter((l) => !l.in_service).length,
      }),
    },
  ],
});
