// A shared house's chores, in Dutch: prose replies, returned numbers.
// Legitimate: titles are trimmed; ticking off a chore that is done changes nothing.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'delete-by-position': 'verwijder_klus: the number is used as a position, so after a deletion another chore goes',
  'clear-takes-open': 'ruim_op: open chores of the same person are deleted too',
  'day-month-swapped': 'wijzig_klus: day and month of a new deadline are swapped when the day is 12 or less',
  'unknown-room': 'voeg_klus_toe: a room outside the list is accepted',
  'count-before-filter': 'toon_klussen: the heading counts all chores rather than those listed',
  'reopen-no-effect': 'heropen_klus: success is reported but the chore stays done',
  'points-include-open': 'toon_punten: open chores earn points too',
});

/** @typedef {{ titel: string, wie: string, ruimte: string, punten: number, deadline?: string }} Velden */
/** @typedef {{ nummer: number, klaar: boolean } & Velden} Klus */

/** @type {{ klussen: Klus[] }} */
const state = {
  klussen: [
    { nummer: 1, titel: 'Oven poetsen', wie: 'Sanne', ruimte: 'keuken', punten: 5, klaar: false },
    { nummer: 2, titel: 'Heg snoeien', wie: 'Daan', ruimte: 'tuin', punten: 8, deadline: '2025-05-17', klaar: false },
    { nummer: 3, titel: 'Douche ontkalken', wie: 'Noor', ruimte: 'badkamer', punten: 3, klaar: true },
  ],
};
let laatste = 3;

const LEES = { readOnlyHint: true };
const SCHRIJF = { readOnlyHint: false, destructiveHint: false };
const HERHAALBAAR = { ...SCHRIJF, idempotentHint: true };
const WIS = { readOnlyHint: false, destructiveHint: true };
const nummer = { type: 'integer', description: 'Nummer van de klus' };
const velden = {
  titel: { type: 'string', minLength: 1, maxLength: 100, pattern: '\\S', description: 'Spaties eromheen vervallen' },
  wie: { type: 'string', minLength: 1, maxLength: 40, description: 'Wie de klus doet' },
  ruimte: { type: 'string', enum: ['keuken', 'badkamer', 'woonkamer', 'tuin'] },
  punten: { type: 'integer', minimum: 1, maximum: 10 },
  deadline: { type: 'string', format: 'date' },
};

/** @param {number} n */
const laad = (n) => state.klussen.find((k) => k.nummer === n) ?? refuse(`Klus #${n} bestaat niet.`);
/** @param {Klus} k */
const zin = (k) =>
  `Klus #${k.nummer}: "${k.titel}" (${k.ruimte}) voor ${k.wie}, ${k.punten} punten` +
  `${k.deadline ? `, uiterlijk ${k.deadline}` : ''}. Status: ${k.klaar ? 'klaar' : 'open'}.`;

serve({
  name: 'klusjes',
  state,
  errorBody: (melding) => `Dat lukt niet. ${melding}`,
  tools: [
    {
      name: 'voeg_klus_toe',
      description: 'Zet een nieuwe, open klus op de lijst. Standaard is die 1 punt waard.',
      inputSchema: object(velden, 'titel', 'wie', 'ruimte'),
      annotations: SCHRIJF,
      flaws: [bug('unknown-room') && skip('ruimte.enum')],
      /** @param {Omit<Velden, 'punten'> & { punten?: number }} args */
      run({ titel, wie, ruimte, punten = 1, deadline }) {
        state.klussen.push({ nummer: ++laatste, titel: titel.trim(), wie, ruimte, punten, deadline, klaar: false });
        return `Toegevoegd als klus #${laatste}.`;
      },
    },
    {
      name: 'toon_klus',
      description: 'Laat één klus zien.',
      inputSchema: object({ nummer }, 'nummer'),
      annotations: LEES,
      /** @param {{ nummer: number }} args */
      run: ({ nummer }) => zin(laad(nummer)),
    },
    {
      name: 'toon_klussen',
      description: 'Laat de klussen zien, eventueel alleen die van één persoon of ruimte, met het aantal gevonden.',
      inputSchema: object({ wie: velden.wie, ruimte: velden.ruimte }),
      annotations: LEES,
      /** @param {Partial<Velden>} args */
      run({ wie, ruimte }) {
        const lijst = state.klussen.filter((k) => (!wie || k.wie === wie) && (!ruimte || k.ruimte === ruimte));
        if (lijst.length === 0) return 'Geen klussen gevonden.';
        const aantal = (bug('count-before-filter') ? state.klussen : lijst).length;
        return [`${aantal} klus(sen) gevonden:`, ...lijst.map(zin)].join('\n');
      },
    },
    {
      name: 'wijzig_klus',
      description: 'Past de opgegeven velden van een klus aan. De rest blijft gelijk.',
      inputSchema: object({ nummer, ...velden }, 'nummer'),
      annotations: HERHAALBAAR,
      /** @param {{ nummer: number } & Partial<Velden>} args */
      run({ nummer, titel, wie, ruimte, punten, deadline }) {
        const klus = laad(nummer);
        if (bug('day-month-swapped')) deadline = deadline?.replace(/-(\d\d)-(0\d|1[012])$/, '-$2-$1');
        klus.titel = titel?.trim() ?? klus.titel;
        klus.wie = wie ?? klus.wie;
        klus.ruimte = ruimte ?? klus.ruimte;
        klus.punten = punten ?? klus.punten;
        klus.deadline = deadline ?? klus.deadline;
        return `Klus #${nummer} is bijgewerkt.`;
      },
    },
    {
      name: 'vink_klus_af',
      description: 'Markeert een klus als klaar. Nog eens afvinken verandert niets.',
      inputSchema: object({ nummer }, 'nummer'),
      annotations: HERHAALBAAR,
      /** @param {{ nummer: number }} args */
      run({ nummer }) {
        laad(nummer).klaar = true;
        return `Klus #${nummer} is klaar. Goed gedaan!`;
      },
    },
    {
      name: 'heropen_klus',
      description: 'Zet een klus weer op open.',
      inputSchema: object({ nummer }, 'nummer'),
      annotations: HERHAALBAAR,
      /** @param {{ nummer: number }} args */
      run({ nummer }) {
        const klus = laad(nummer);
        if (!bug('reopen-no-effect')) klus.klaar = false;
        return `Klus #${nummer} staat weer open.`;
      },
    },
    {
      name: 'verwijder_klus',
      description: 'Verwijdert één klus definitief.',
      inputSchema: object({ nummer }, 'nummer'),
      annotations: WIS,
      /** @param {{ nummer: number }} args */
      run({ nummer }) {
        const plek = state.klussen.indexOf(laad(nummer));
        state.klussen.splice(bug('delete-by-position') ? nummer - 1 : plek, 1);
        return `Klus #${nummer} is verwijderd.`;
      },
    },
    {
      name: 'ruim_op',
      description: 'Verwijdert alle afgevinkte klussen van één persoon. Open klussen blijven staan.',
      inputSchema: object({ wie: velden.wie }, 'wie'),
      annotations: WIS,
      /** @param {{ wie: string }} args */
      run({ wie }) {
        const weg = state.klussen.filter((k) => k.wie === wie && (k.klaar || bug('clear-takes-open')));
        state.klussen = state.klussen.filter((k) => !weg.includes(k));
        return `${weg.length} klus(sen) opgeruimd.`;
      },
    },
    {
      name: 'toon_punten',
      description: 'Telt de punten op van iemands afgevinkte klussen die nog op de lijst staan.',
      inputSchema: object({ wie: velden.wie }, 'wie'),
      annotations: LEES,
      /** @param {{ wie: string }} args */
      run({ wie }) {
        const gedaan = state.klussen.filter((k) => k.wie === wie && (k.klaar || bug('points-include-open')));
        return `${wie} heeft ${gedaan.reduce((som, k) => som + k.punten, 0)} punten.`;
      },
    },
  ],
});
