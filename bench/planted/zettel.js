// A German slip box with folders and links: Markdown replies, paths as keys, chatty, full annotations.
// Legitimate: folders exist only through their notes; linking twice changes nothing; deleting a note removes links to it.
import { object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'create-overwrites': 'zettel_anlegen: an existing path is silently overwritten',
  'move-breaks-links': 'zettel_verschieben: links from other notes still point to the old path',
  'move-clobbers': 'zettel_verschieben: a note already at the target path is destroyed',
  'folder-prefix': 'ordner_auflisten: the folder is matched as a bare prefix, so "ab" also lists "abc/…"',
  'dollar-in-replacement': 'text_ersetzen: $& and $$ in the new text are expanded as replacement patterns',
  'empty-content-ignored': 'zettel_aendern: an empty inhalt is ignored although success is reported',
  'delete-leaves-links': 'zettel_loeschen: links to the deleted note remain',
  'search-case': 'zettel_suchen: the query is not lower-cased, so a query with capitals finds nothing',
});

/** @typedef {{ pfad: string, titel: string, inhalt: string, verweise: string[] }} Zettel */

/** @type {{ zettel: Zettel[] }} */
const state = {
  zettel: [
    {
      pfad: 'theorie/autopoiesis.md',
      titel: 'Autopoiesis',
      inhalt: 'Systeme erzeugen ihre Elemente selbst.',
      verweise: [],
    },
    {
      pfad: 'theorie/kommunikation.md',
      titel: 'Kommunikation',
      inhalt: 'Information, Mitteilung, Verstehen.',
      verweise: ['theorie/autopoiesis.md'],
    },
    { pfad: 'eingang.md', titel: 'Eingangskorb', inhalt: 'Aufsatz über Gedächtnis lesen.', verweise: [] },
  ],
};

const LESEN = { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false };
const NEU = { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: false };
const AENDERN = { ...NEU, destructiveHint: true };
const pfad = {
  type: 'string',
  pattern: '^([a-z0-9_-]+/)*[a-z0-9_-]+\\.md$',
  maxLength: 160,
  description: 'Pfad im Zettelkasten, z. B. "ideen/garten.md"',
};
const titel = { type: 'string', minLength: 1, maxLength: 150 };
const inhalt = { type: 'string', maxLength: 20000, description: 'Text in Markdown' };

/** @param {string} p */
const finde = (p) => state.zettel.find((z) => z.pfad === p);
/** @param {string} p */
const lade = (p) => finde(p) ?? refuse(`Unter ${p} liegt kein Zettel.`);
/** @param {Zettel[]} zettel */
const liste = (zettel) =>
  `**${zettel.length} Zettel**\n${zettel.map((z) => `\n- \`${z.pfad}\` – ${z.titel}`).join('')}`;
/** @param {string[]} pfade */
const reihe = (pfade) => pfade.map((p) => `\`${p}\``).join(', ') || 'keine';

serve({
  name: 'zettel',
  state,
  errorBody: (text) => `Fehler: ${text}`,
  tools: [
    {
      name: 'zettel_anlegen',
      description:
        'Legt einen neuen Zettel an. Ordner entstehen von selbst. Ist der Pfad schon belegt, gibt es einen Fehler.',
      inputSchema: object({ pfad, titel, inhalt }, 'pfad', 'titel'),
      annotations: NEU,
      /** @param {{ pfad: string, titel: string, inhalt?: string }} args */
      run({ pfad, titel, inhalt = '' }) {
        if (finde(pfad) && !bug('create-overwrites')) refuse(`${pfad} gibt es bereits.`);
        state.zettel = [...state.zettel.filter((z) => z.pfad !== pfad), { pfad, titel, inhalt, verweise: [] }];
        return `Zettel \`${pfad}\` angelegt.`;
      },
    },
    {
      name: 'zettel_lesen',
      description: 'Zeigt einen Zettel vollständig, samt seinen Verweisen und den Zetteln, die auf ihn verweisen.',
      inputSchema: object({ pfad }, 'pfad'),
      annotations: LESEN,
      /** @param {{ pfad: string }} args */
      run({ pfad }) {
        const z = lade(pfad);
        const zurueck = state.zettel.filter((a) => a.verweise.includes(pfad)).map((a) => a.pfad);
        return `# ${z.titel}\n\n- Pfad: \`${pfad}\`\n- Verweise: ${reihe(z.verweise)}\n- Rückverweise: ${reihe(zurueck)}\n\n${z.inhalt}`;
      },
    },
    {
      name: 'zettel_aendern',
      description:
        'Ersetzt Titel und/oder Inhalt. Was du weglässt, bleibt, wie es ist; ein leerer Inhalt leert den Zettel.',
      inputSchema: object({ pfad, titel, inhalt }, 'pfad'),
      annotations: { ...AENDERN, idempotentHint: true },
      /** @param {{ pfad: string, titel?: string, inhalt?: string }} args */
      run({ pfad, titel, inhalt }) {
        const z = lade(pfad);
        z.titel = titel ?? z.titel;
        z.inhalt = bug('empty-content-ignored') ? inhalt || z.inhalt : (inhalt ?? z.inhalt);
        return `Zettel \`${pfad}\` gespeichert.`;
      },
    },
    {
      name: 'text_ersetzen',
      description:
        'Ersetzt das erste Vorkommen von "alt" im Inhalt wörtlich durch "neu". Kommt "alt" nicht vor, gibt es einen Fehler.',
      inputSchema: object(
        { pfad, alt: { type: 'string', minLength: 1 }, neu: { type: 'string', maxLength: 5000 } },
        'pfad',
        'alt',
        'neu',
      ),
      annotations: AENDERN,
      /** @param {{ pfad: string, alt: string, neu: string }} args */
      run({ pfad, alt, neu }) {
        const z = lade(pfad);
        if (!z.inhalt.includes(alt)) refuse('Die Textstelle kommt im Zettel nicht vor.');
        const text = bug('dollar-in-replacement') ? z.inhalt.replace(alt, neu) : z.inhalt.replace(alt, () => neu);
        if ([...text].length > 20000) refuse('Der Zettel würde länger als 20000 Zeichen.');
        z.inhalt = text;
        return `Eine Stelle in \`${pfad}\` ersetzt.`;
      },
    },
    {
      name: 'zettel_verschieben',
      description:
        'Verschiebt einen Zettel an einen freien Pfad oder benennt ihn um. Alle Verweise auf ihn werden nachgeführt.',
      inputSchema: object({ pfad, neuer_pfad: pfad }, 'pfad', 'neuer_pfad'),
      annotations: NEU,
      /** @param {{ pfad: string, neuer_pfad: string }} args */
      run({ pfad, neuer_pfad }) {
        const z = lade(pfad);
        if (finde(neuer_pfad) && !bug('move-clobbers')) refuse(`${neuer_pfad} gibt es bereits.`);
        state.zettel = state.zettel.filter((a) => a === z || a.pfad !== neuer_pfad);
        z.pfad = neuer_pfad;
        if (!bug('move-breaks-links'))
          for (const a of state.zettel) a.verweise = a.verweise.map((v) => (v === pfad ? neuer_pfad : v));
        return `Der Zettel liegt jetzt unter \`${neuer_pfad}\`.`;
      },
    },
    {
      name: 'verweis_setzen',
      description: 'Setzt einen Verweis von einem Zettel auf einen anderen. Beide müssen vorhanden sein.',
      inputSchema: object({ von: pfad, nach: pfad }, 'von', 'nach'),
      annotations: { ...NEU, idempotentHint: true },
      /** @param {{ von: string, nach: string }} args */
      run({ von, nach }) {
        const z = lade(von);
        if (lade(nach) === z) refuse('Ein Zettel kann nicht auf sich selbst verweisen.');
        if (!z.verweise.includes(nach)) z.verweise.push(nach);
        return `\`${von}\` verweist auf \`${nach}\`.`;
      },
    },
    {
      name: 'ordner_auflisten',
      description:
        'Listet die Zettel eines Ordners und seiner Unterordner, nach Pfad sortiert. Ohne Ordner: den ganzen Kasten.',
      inputSchema: object({ ordner: { type: 'string', maxLength: 160, description: 'z. B. "ideen"' } }),
      annotations: LESEN,
      /** @param {{ ordner?: string }} args */
      run({ ordner = '' }) {
        const name = ordner.replace(/\/+$/, '');
        const anfang = name && !bug('folder-prefix') ? `${name}/` : name;
        return liste(state.zettel.filter((z) => z.pfad.startsWith(anfang)).sort((a, b) => (a.pfad < b.pfad ? -1 : 1)));
      },
    },
    {
      name: 'zettel_suchen',
      description: 'Sucht einen Text in Titel und Inhalt aller Zettel. Groß- und Kleinschreibung spielt keine Rolle.',
      inputSchema: object({ suchtext: { type: 'string', minLength: 1, maxLength: 200 } }, 'suchtext'),
      annotations: LESEN,
      /** @param {{ suchtext: string }} args */
      run({ suchtext }) {
        const q = bug('search-case') ? suchtext : suchtext.toLowerCase();
        return liste(state.zettel.filter((z) => [z.titel, z.inhalt].some((t) => t.toLowerCase().includes(q))));
      },
    },
    {
      name: 'zettel_loeschen',
      description: 'Löscht einen Zettel endgültig und entfernt alle Verweise auf ihn.',
      inputSchema: object({ pfad }, 'pfad'),
      annotations: { ...AENDERN, idempotentHint: true },
      /** @param {{ pfad: string }} args */
      run({ pfad }) {
        state.zettel.splice(state.zettel.indexOf(lade(pfad)), 1);
        if (!bug('delete-leaves-links'))
          for (const a of state.zettel) a.verweise = a.verweise.filter((v) => v !== pfad);
        return `Zettel \`${pfad}\` gelöscht.`;
      },
    },
  ],
});
