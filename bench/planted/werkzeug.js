// A tool store that lends tools out: German names and descriptions, JSON, numbers like WZ-0017, no annotations.
// Legitimate: a defective tool is not lent; a tool that is out cannot be deleted; deleting takes its past loans too.
import { enforce, object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'umlauts-mangled': 'werkzeug_anlegen: characters outside ASCII in bezeichnung are stored as mojibake',
  'name-too-short': 'werkzeug_anlegen: a bezeichnung of the longest allowed length is refused',
  'search-case': 'werkzeuge_suchen: the search is case-sensitive',
  'count-of-page': 'werkzeuge_suchen: gesamt counts the page and not all matches',
  'move-all-of-kind': 'werkzeug_aendern: a new lagerort is given to every tool of the same kategorie',
  'delete-unknown': 'werkzeug_loeschen: an unknown nummer is reported as deleted',
  'lend-defective': 'werkzeug_ausleihen: a defective tool is lent out',
  'return-twice': 'ausleihe_beenden: a loan can be ended again, which raises verfuegbar each time',
});

/** @typedef {{ bezeichnung: string, kategorie: string, lagerort: string, bestand: number, defekt: boolean }} Daten */
/** @typedef {{ nummer: string, verfuegbar: number } & Daten} Werkzeug */
/** @typedef {{ ausleihe_id: number, nummer: string, person: string, anzahl: number, offen: boolean }} Ausleihe */

/** @type {{ werkzeuge: Werkzeug[], ausleihen: Ausleihe[] }} */
const state = {
  werkzeuge: [
    {
      nummer: 'WZ-0015',
      bezeichnung: 'Bohrhammer',
      kategorie: 'elektro',
      lagerort: 'Regal A2',
      bestand: 3,
      verfuegbar: 2,
      defekt: false,
    },
    {
      nummer: 'WZ-0016',
      bezeichnung: 'Drehmomentschlüssel',
      kategorie: 'hand',
      lagerort: 'Schrank 4',
      bestand: 1,
      verfuegbar: 1,
      defekt: true,
    },
  ],
  ausleihen: [{ ausleihe_id: 208, nummer: 'WZ-0015', person: 'Jörg Weidner', anzahl: 1, offen: true }],
};
const zaehler = { werkzeug: 16, ausleihe: 208 };

const nummer = { type: 'string', description: 'Inventarnummer des Werkzeugs' };
const kategorie = { type: 'string', enum: ['hand', 'elektro', 'messen', 'garten'] };
const felder = {
  bezeichnung: { type: 'string', minLength: 1, maxLength: 50 },
  kategorie,
  lagerort: { type: 'string', maxLength: 40, description: 'Leer, wenn es keinen festen Platz gibt' },
  bestand: { type: 'integer', minimum: 0, maximum: 999, description: 'Stückzahl einschließlich verliehener Stücke' },
  defekt: { type: 'boolean' },
};

/** @param {string} nummer */
const hole = (nummer) =>
  state.werkzeuge.find((w) => w.nummer === nummer) ?? refuse(`Werkzeug ${nummer} gibt es nicht.`);

serve({
  name: 'werkzeugausgabe',
  state,
  errorBody: (fehler) => ({ fehler }),
  tools: [
    {
      name: 'werkzeug_anlegen',
      description: 'Legt ein Werkzeug an und vergibt die Inventarnummer. Ohne Angabe ist der Bestand 1.',
      inputSchema: object(felder, 'bezeichnung', 'kategorie'),
      flaws: [bug('name-too-short') && enforce('bezeichnung.maxLength', 49)],
      /** @param {{ bezeichnung: string, kategorie: string } & Partial<Daten>} args */
      run({ bezeichnung, kategorie, lagerort = '', bestand = 1, defekt = false }) {
        const nummer = `WZ-${String(++zaehler.werkzeug).padStart(4, '0')}`;
        const werkzeug = { nummer, bezeichnung, kategorie, lagerort, bestand, verfuegbar: bestand, defekt };
        if (bug('umlauts-mangled')) werkzeug.bezeichnung = Buffer.from(bezeichnung).toString('latin1');
        state.werkzeuge.push(werkzeug);
        return { werkzeug };
      },
    },
    {
      name: 'werkzeug_anzeigen',
      description: 'Liefert ein Werkzeug. "verfuegbar" ist der Bestand abzüglich der verliehenen Stücke.',
      inputSchema: object({ nummer }, 'nummer'),
      /** @param {{ nummer: string }} args */
      run: ({ nummer }) => ({ werkzeug: hole(nummer) }),
    },
    {
      name: 'werkzeuge_suchen',
      description: 'Sucht Werkzeuge; ohne Filter kommen alle. "gesamt" ist die Zahl aller Treffer über alle Seiten.',
      inputSchema: object({
        suchbegriff: { type: 'string', description: 'Teil der Bezeichnung, Groß- und Kleinschreibung egal' },
        kategorie,
        versatz: { type: 'integer', minimum: 0, default: 0, description: 'So viele Treffer überspringen' },
        hoechstens: { type: 'integer', minimum: 1, maximum: 200, default: 50 },
      }),
      /** @param {{ suchbegriff?: string, kategorie?: string, versatz?: number, hoechstens?: number }} args */
      run({ suchbegriff = '', kategorie, versatz = 0, hoechstens = 50 }) {
        /** @param {string} text */
        const norm = (text) => (bug('search-case') ? text : text.toLowerCase());
        const alle = state.werkzeuge.filter(
          (w) => norm(w.bezeichnung).includes(norm(suchbegriff)) && (!kategorie || w.kategorie === kategorie),
        );
        const treffer = alle.slice(versatz, versatz + hoechstens);
        return { gesamt: (bug('count-of-page') ? treffer : alle).length, treffer };
      },
    },
    {
      name: 'werkzeug_aendern',
      description:
        'Ändert die angegebenen Felder. Der Bestand darf nicht unter die Zahl der verliehenen Stücke sinken.',
      inputSchema: object({ nummer, ...felder }, 'nummer'),
      /** @param {{ nummer: string } & Partial<Daten>} args */
      run({ nummer, bezeichnung, kategorie, lagerort, bestand, defekt }) {
        const werkzeug = hole(nummer);
        if (bestand !== undefined) {
          const verliehen = werkzeug.bestand - werkzeug.verfuegbar;
          if (bestand < verliehen) refuse(`Es sind noch ${verliehen} Stück verliehen.`);
          werkzeug.bestand = bestand;
          werkzeug.verfuegbar = bestand - verliehen;
        }
        werkzeug.bezeichnung = bezeichnung ?? werkzeug.bezeichnung;
        werkzeug.kategorie = kategorie ?? werkzeug.kategorie;
        werkzeug.defekt = defekt ?? werkzeug.defekt;
        for (const w of state.werkzeuge) {
          const betroffen = bug('move-all-of-kind') ? w.kategorie === werkzeug.kategorie : w === werkzeug;
          if (betroffen) w.lagerort = lagerort ?? w.lagerort;
        }
        return { werkzeug };
      },
    },
    {
      name: 'werkzeug_loeschen',
      description: 'Löscht ein Werkzeug samt beendeten Ausleihen. Fehler, wenn es unbekannt oder noch verliehen ist.',
      inputSchema: object({ nummer }, 'nummer'),
      /** @param {{ nummer: string }} args */
      run({ nummer }) {
        if (!bug('delete-unknown')) hole(nummer);
        if (state.ausleihen.some((a) => a.nummer === nummer && a.offen)) refuse(`${nummer} ist noch verliehen.`);
        state.werkzeuge = state.werkzeuge.filter((w) => w.nummer !== nummer);
        state.ausleihen = state.ausleihen.filter((a) => a.nummer !== nummer);
        return { geloescht: nummer };
      },
    },
    {
      name: 'werkzeug_ausleihen',
      description: 'Gibt verfügbare Stücke an eine Person aus. Defekte Werkzeuge werden nicht verliehen.',
      inputSchema: object(
        {
          nummer,
          person: { type: 'string', minLength: 1, maxLength: 60 },
          anzahl: { type: 'integer', minimum: 1, maximum: 999, default: 1 },
        },
        'nummer',
        'person',
      ),
      /** @param {{ nummer: string, person: string, anzahl?: number }} args */
      run({ nummer, person, anzahl = 1 }) {
        const werkzeug = hole(nummer);
        if (werkzeug.defekt && !bug('lend-defective')) refuse(`${nummer} ist defekt.`);
        if (anzahl > werkzeug.verfuegbar) refuse(`Nur ${werkzeug.verfuegbar} Stück verfügbar.`);
        werkzeug.verfuegbar -= anzahl;
        const ausleihe = { ausleihe_id: ++zaehler.ausleihe, nummer, person, anzahl, offen: true };
        state.ausleihen.push(ausleihe);
        return { ausleihe };
      },
    },
    {
      name: 'ausleihe_beenden',
      description: 'Bucht die Rückgabe einer offenen Ausleihe; die Stücke sind danach wieder verfügbar.',
      inputSchema: object({ ausleihe_id: { type: 'integer' } }, 'ausleihe_id'),
      /** @param {{ ausleihe_id: number }} args */
      run({ ausleihe_id }) {
        const ausleihe = state.ausleihen.find((a) => a.ausleihe_id === ausleihe_id);
        if (!ausleihe) return refuse(`Ausleihe ${ausleihe_id} gibt es nicht.`);
        if (!ausleihe.offen && !bug('return-twice')) refuse(`Ausleihe ${ausleihe_id} ist bereits beendet.`);
        ausleihe.offen = false;
        hole(ausleihe.nummer).verfuegbar += ausleihe.anzahl;
        return { ausleihe };
      },
    },
    {
      name: 'ausleihen_auflisten',
      description: 'Listet Ausleihen auf, wahlweise nur die eines Werkzeugs oder nur die offenen.',
      inputSchema: object({ nummer, nur_offene: { type: 'boolean', default: false } }),
      /** @param {{ nummer?: string, nur_offene?: boolean }} args */
      run({ nummer, nur_offene }) {
        if (nummer !== undefined) hole(nummer);
        return {
          ausleihen: state.ausleihen.filter((a) => (!nummer || a.nummer === nummer) && (!nur_offene || a.offen)),
        };
      },
    },
  ],
});
