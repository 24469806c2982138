// A bird-sighting log: very chatty descriptions, prose replies, ids like #58, no annotations.
// Legitimate: species are compared without regard to case; a confirmed sighting keeps its species.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'notes-cut': 'jot_down_sighting: notes are silently cut to 80 characters',
  'any-date': 'jot_down_sighting: a date that is not a date is accepted',
  'until-exclusive': 'browse_sightings: sightings on the until date are left out',
  'regex-crash': 'search_my_notes: the phrase is used as a regular expression, so "(" crashes the server',
  'date-not-saved': 'correct_sighting: a new date is reported but not saved',
  'forgotten-searchable': 'forget_sighting: the sighting still turns up in search_my_notes',
  'tally-counts-entries': 'species_tally: the number of birds is the number of sightings',
});

/** @typedef {{ species: string, count: number, place: string, date: string, notes: string }} Details */
/** @typedef {{ id: number, confirmed: boolean } & Details} Sighting */

/** @type {{ sightings: Sighting[] }} */
const state = {
  sightings: [
    {
      id: 55,
      species: 'Kingfisher',
      count: 1,
      place: 'Mill weir',
      date: '2025-03-08',
      notes: 'Dived twice',
      confirmed: true,
    },
    { id: 56, species: 'Lapwing', count: 40, place: 'North marsh', date: '2025-03-09', notes: '', confirmed: false },
    { id: 57, species: 'Lapwing', count: 12, place: 'Long field', date: '2025-04-02', notes: '', confirmed: false },
  ],
};
let latest = 57;
/** @type {Sighting[]} */
const leftInIndex = [];

const sighting_id = { type: 'integer', description: 'The number after the # sign, so for sighting #12 just pass 12.' };
const day = { type: 'string', format: 'date' };
const details = {
  species: { type: 'string', minLength: 1, maxLength: 60, description: 'Whatever you call the bird, like "Wren".' },
  count: { type: 'integer', minimum: 1, maximum: 100000, description: 'How many you saw. A good guess is fine!' },
  place: { type: 'string', minLength: 1, maxLength: 80, description: 'Where you were, in your own words.' },
  date: { ...day, description: 'The day you saw it, written as YYYY-MM-DD, please.' },
  notes: { type: 'string', maxLength: 600, description: 'Anything else worth remembering. We keep every word.' },
};

/** @param {string} a @param {string} b */
const same = (a, b) => a.toLowerCase() === b.toLowerCase();

/** @param {number} id */
const spot = (id) =>
  state.sightings.find((s) => s.id === id) ?? refuse(`Hmm, I looked everywhere, but there is no sighting #${id}.`);

/** @param {Sighting} s */
function tell(s) {
  const standing = s.confirmed ? 'It has been confirmed.' : 'It is still unconfirmed.';
  const notes = s.notes ? ` Your notes say: "${s.notes}"` : '';
  return `Sighting #${s.id} was ${s.count} ${s.species} at ${s.place} on ${s.date}. ${standing}${notes}`;
}

/** @param {Sighting[]} found */
function tellAll(found) {
  if (found.length === 0) return 'Not a feather! No sightings match that.';
  const noun = found.length === 1 ? 'sighting' : 'sightings';
  return `I found ${found.length} ${noun} for you.\n${found.map(tell).join('\n')}`;
}

serve({
  name: 'my-bird-diary',
  state,
  tools: [
    {
      name: 'jot_down_sighting',
      description:
        'Seen something lovely? This is the tool to reach for! It writes a brand-new sighting into the diary and ' +
        'tells you its number, which you will want if you ever look it up, correct it or delete it. If you do not ' +
        'say how many birds there were, we assume just the one. Seeing the same bird twice is no problem at all.',
      inputSchema: object(details, 'species', 'place', 'date'),
      flaws: [bug('any-date') && skip('date.format')],
      /** @param {Omit<Details, 'count' | 'notes'> & Partial<Details>} args */
      run({ species, count = 1, place, date, notes = '' }) {
        const kept = bug('notes-cut') ? notes.slice(0, 80) : notes;
        state.sightings.push({ id: ++latest, species, count, place, date, notes: kept, confirmed: false });
        return `Wonderful! I have saved your ${species} as sighting #${latest}.`;
      },
    },
    {
      name: 'recall_sighting',
      description:
        'Take a stroll down memory lane. Give me the number of a sighting and I will read back all that the diary ' +
        'has on it. Do not worry, this only looks and never changes or removes a thing.',
      inputSchema: object({ sighting_id }, 'sighting_id'),
      /** @param {{ sighting_id: number }} args */
      run: ({ sighting_id }) => tell(spot(sighting_id)),
    },
    {
      name: 'browse_sightings',
      description:
        'Leaf through the whole diary, most recent date first. Feeling picky? Narrow it down to one species (the ' +
        'full name, though capitals do not matter) or to a stretch of days. Both the since and the until day are ' +
        'included. A great first stop before you add, correct or delete anything!',
      inputSchema: object({ species: details.species, since: day, until: day }),
      /** @param {{ species?: string, since?: string, until?: string }} args */
      run({ species, since, until }) {
        const found = state.sightings
          .filter((s) => (!species || same(s.species, species)) && (!since || s.date >= since))
          .filter((s) => !until || (bug('until-exclusive') ? s.date < until : s.date <= until));
        return tellAll(found.sort((a, b) => b.date.localeCompare(a.date)));
      },
    },
    {
      name: 'search_my_notes',
      description:
        'On the tip of your tongue? Type any scrap of plain text and I will hunt for it in the species, place and ' +
        'notes of every sighting. Upper or lower case, it is all the same to me.',
      inputSchema: object({ phrase: { type: 'string', minLength: 1, maxLength: 100 } }, 'phrase'),
      /** @param {{ phrase: string }} args */
      run({ phrase }) {
        /** @param {string} text */
        const has = (text) =>
          bug('regex-crash') ? new RegExp(phrase, 'i').test(text) : text.toLowerCase().includes(phrase.toLowerCase());
        return tellAll([...state.sightings, ...leftInIndex].filter((s) => [s.species, s.place, s.notes].some(has)));
      },
    },
    {
      name: 'correct_sighting',
      description:
        'We all make mistakes! Pass only the bits that need fixing and the rest stays just as it was. Empty notes ' +
        'rub out the old ones. One small catch: once a sighting is confirmed, it cannot become a different species.',
      inputSchema: object({ sighting_id, ...details }, 'sighting_id'),
      /** @param {{ sighting_id: number } & Partial<Details>} args */
      run({ sighting_id, species, count, place, date, notes }) {
        const s = spot(sighting_id);
        if (s.confirmed && species && !same(species, s.species))
          refuse(`Sorry, #${s.id} is confirmed as ${s.species}, so its species cannot be changed.`);
        s.species = species ?? s.species;
        s.count = count ?? s.count;
        s.place = place ?? s.place;
        s.notes = notes ?? s.notes;
        if (date && !bug('date-not-saved')) s.date = date;
        return `All fixed! ${tell({ ...s, date: date ?? s.date })}`;
      },
    },
    {
      name: 'confirm_sighting',
      description:
        'Checked the field guide and feeling sure? Mark the sighting as confirmed. There is no way back, and doing ' +
        'it a second time does no harm whatsoever.',
      inputSchema: object({ sighting_id }, 'sighting_id'),
      /** @param {{ sighting_id: number }} args */
      run({ sighting_id }) {
        spot(sighting_id).confirmed = true;
        return `Hooray, sighting #${sighting_id} is confirmed.`;
      },
    },
    {
      name: 'forget_sighting',
      description:
        'Turned out to be a plastic bag in a tree? It happens to the best of us. This takes the sighting out of ' +
        'the diary completely and forever, so do have a quick look at it first.',
      inputSchema: object({ sighting_id }, 'sighting_id'),
      /** @param {{ sighting_id: number }} args */
      run({ sighting_id }) {
        const gone = spot(sighting_id);
        state.sightings = state.sightings.filter((s) => s !== gone);
        if (bug('forgotten-searchable')) leftInIndex.push(gone);
        return `Poof! Sighting #${sighting_id} has flown away for good.`;
      },
    },
    {
      name: 'species_tally',
      description:
        'Time for some bragging! Name a species and I will tell you how many sightings of it the diary holds, and ' +
        'how many birds that makes when all their counts are added up, confirmed or not.',
      inputSchema: object({ species: details.species }, 'species'),
      /** @param {{ species: string }} args */
      run({ species }) {
        const found = state.sightings.filter((s) => same(s.species, species));
        const birds = bug('tally-counts-entries') ? found.length : found.reduce((sum, s) => sum + s.count, 0);
        return `For ${species}, the diary has ${found.length} sighting(s), making ${birds} bird(s) in all.`;
      },
    },
  ],
});
