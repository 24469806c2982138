// A town's lost property office: German, prose replies, returned numbers, annotated.
// Legitimate: names are trimmed; an entry is deleted softly and can be restored.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'umlauts-mangled': 'fund_erfassen: characters beyond ASCII in the name are stored as mojibake',
  'date-unchecked': 'fund_erfassen: a funddatum that is no date is accepted',
  'deleted-still-shown': 'fund_anzeigen: a deleted entry is still shown as if nothing had happened',
  'end-date-exclusive': 'funde_auflisten: things found on the bis date itself are left out',
  'search-case': 'funde_suchen: the search is case-sensitive',
  'place-not-saved': 'fund_aendern: a new fundort is confirmed in the reply but not stored',
  'delete-unknown-ok': 'fund_loeschen: an unknown number is reported as deleted',
  'restore-loses-shelf': 'fund_wiederherstellen: the restored entry has lost its shelf',
});

/** @typedef {{ bezeichnung: string, kategorie: string, fundort: string, funddatum: string, regal: string }} Angaben */
/** @typedef {{ nummer: number, deletedAt?: string } & Angaben} Fund */

/** @type {{ funde: Fund[] }} */
const state = {
  funde: [
    {
      nummer: 5081,
      bezeichnung: 'Schlüsselbund mit rotem Band',
      kategorie: 'schluessel',
      fundort: 'Stadtpark',
      funddatum: '2025-03-02',
      regal: 'A1',
    },
    {
      nummer: 5082,
      bezeichnung: 'Kinderjacke, gelb',
      kategorie: 'kleidung',
      fundort: 'Buslinie 12',
      funddatum: '2025-03-09',
      regal: 'C4',
    },
    {
      nummer: 5083,
      bezeichnung: 'Kopfhörer im Etui',
      kategorie: 'elektronik',
      fundort: 'Hallenbad',
      funddatum: '2025-03-11',
      regal: '',
    },
  ],
};
let letzte = 5083;

const LESEN = { readOnlyHint: true };
const SCHREIBEN = { readOnlyHint: false, destructiveHint: false };
const nummer = { type: 'integer', minimum: 1, description: 'Fundnummer' };
const datum = { type: 'string', format: 'date' };
const angaben = {
  bezeichnung: { type: 'string', minLength: 1, maxLength: 120, pattern: '\\S', description: 'Wird getrimmt' },
  kategorie: { type: 'string', enum: ['schluessel', 'kleidung', 'elektronik', 'dokumente', 'sonstiges'] },
  fundort: { type: 'string', minLength: 1, maxLength: 80 },
  funddatum: datum,
  regal: { type: 'string', pattern: '^[A-F][1-9]$', description: 'Lagerplatz, z. B. B3' },
};

const bestand = () => state.funde.filter((f) => !f.deletedAt);
/** @param {number} n @param {Fund[]} [menge] */
const laden = (n, menge = bestand()) => menge.find((f) => f.nummer === n) ?? refuse(`Fund Nr. ${n} gibt es nicht.`);
/** @param {Fund} f */
const satz = (f) =>
  `Nr. ${f.nummer}: „${f.bezeichnung}“ (${f.kategorie}), gefunden am ${f.funddatum}, Fundort: ${f.fundort}, ` +
  (f.regal ? `liegt in Regal ${f.regal}.` : 'noch ohne Regal.');
/** @param {Fund[]} funde */
const liste = (funde) =>
  funde.length === 0 ? 'Keine Treffer.' : [`${funde.length} Treffer:`, ...funde.map((f) => `- ${satz(f)}`)].join('\n');

serve({
  name: 'fundbuero',
  state,
  errorBody: (meldung) => `Fehler: ${meldung}`,
  tools: [
    {
      name: 'fund_erfassen',
      description: 'Erfasst eine abgegebene Fundsache und nennt ihre Fundnummer.',
      inputSchema: object(angaben, 'bezeichnung', 'fundort', 'funddatum'),
      annotations: SCHREIBEN,
      flaws: [bug('date-unchecked') && skip('funddatum.format')],
      /** @param {{ bezeichnung: string, fundort: string, funddatum: string } & Partial<Angaben>} args */
      run({ bezeichnung, kategorie = 'sonstiges', fundort, funddatum, regal = '' }) {
        const name = Buffer.from(bezeichnung.trim()).toString('latin1');
        const sauber = bug('umlauts-mangled') ? name : bezeichnung.trim();
        const fund = { nummer: ++letzte, bezeichnung: sauber, kategorie, fundort, funddatum, regal };
        state.funde.push(fund);
        return `Die Fundsache wurde unter der Nr. ${fund.nummer} erfasst.`;
      },
    },
    {
      name: 'fund_anzeigen',
      description: 'Zeigt eine Fundsache. Gelöschte Einträge werden nicht gefunden.',
      inputSchema: object({ nummer }, 'nummer'),
      annotations: LESEN,
      /** @param {{ nummer: number }} args */
      run: ({ nummer }) => satz(laden(nummer, bug('deleted-still-shown') ? state.funde : bestand())),
    },
    {
      name: 'funde_auflisten',
      description: 'Listet den Bestand, wahlweise nach Kategorie und Funddatum (von und bis jeweils einschließlich).',
      inputSchema: object({ kategorie: angaben.kategorie, von: datum, bis: datum }),
      annotations: LESEN,
      /** @param {{ kategorie?: string, von?: string, bis?: string }} args */
      run: ({ kategorie, von, bis }) =>
        liste(
          bestand()
            .filter((f) => (!kategorie || f.kategorie === kategorie) && (!von || f.funddatum >= von))
            .filter((f) => !bis || (bug('end-date-exclusive') ? f.funddatum < bis : f.funddatum <= bis)),
        ),
    },
    {
      name: 'funde_suchen',
      description: 'Sucht einen Text in Bezeichnung und Fundort. Groß- und Kleinschreibung spielt keine Rolle.',
      inputSchema: object({ text: { type: 'string', minLength: 1, maxLength: 120 } }, 'text'),
      annotations: LESEN,
      /** @param {{ text: string }} args */
      run({ text }) {
        /** @param {string} s */
        const falten = (s) => (bug('search-case') ? s : s.toUpperCase());
        const gesucht = falten(text);
        return liste(bestand().filter((f) => [f.bezeichnung, f.fundort].some((s) => falten(s).includes(gesucht))));
      },
    },
    {
      name: 'fund_aendern',
      description: 'Berichtigt die Angaben zu einer Fundsache. Was nicht angegeben wird, bleibt unverändert.',
      inputSchema: object({ nummer, ...angaben }, 'nummer'),
      annotations: { ...SCHREIBEN, idempotentHint: true },
      /** @param {{ nummer: number } & Partial<Angaben>} args */
      run(args) {
        const fund = laden(args.nummer);
        const neu = {
          nummer: fund.nummer,
          bezeichnung: args.bezeichnung?.trim() ?? fund.bezeichnung,
          kategorie: args.kategorie ?? fund.kategorie,
          fundort: args.fundort ?? fund.fundort,
          funddatum: args.funddatum ?? fund.funddatum,
          regal: args.regal ?? fund.regal,
        };
        Object.assign(fund, neu, bug('place-not-saved') ? { fundort: fund.fundort } : {});
        return `Gespeichert. ${satz(neu)}`;
      },
    },
    {
      name: 'fund_loeschen',
      description: 'Legt einen Eintrag in den Papierkorb. Eine unbekannte Nummer ist ein Fehler.',
      inputSchema: object({ nummer }, 'nummer'),
      annotations: { readOnlyHint: false, destructiveHint: true },
      /** @param {{ nummer: number }} args */
      run({ nummer }) {
        const fund = bug('delete-unknown-ok') ? bestand().find((f) => f.nummer === nummer) : laden(nummer);
        if (fund) fund.deletedAt = new Date().toISOString();
        return `Fund Nr. ${nummer} wurde gelöscht.`;
      },
    },
    {
      name: 'fund_wiederherstellen',
      description: 'Holt einen gelöschten Eintrag mit allen seinen Angaben aus dem Papierkorb zurück.',
      inputSchema: object({ nummer }, 'nummer'),
      annotations: SCHREIBEN,
      /** @param {{ nummer: number }} args */
      run({ nummer }) {
        const fund = laden(nummer, state.funde);
        if (!fund.deletedAt) refuse(`Fund Nr. ${nummer} liegt nicht im Papierkorb.`);
        delete fund.deletedAt;
        if (bug('restore-loses-shelf')) fund.regal = '';
        return `Fund Nr. ${nummer} ist wieder im Bestand.`;
      },
    },
  ],
});
