// A German caterer's orders: JSON with German keys, euros as decimals, workflow and totals.
// Legitimate: delivery is free from 200 euros; cancelling an order twice succeeds.
import { enforce, object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'menge-alte-summe': 'position_aendern: the line amount and the totals keep the old quantity',
  'kopie-teilt-positionen':
    'auftrag_kopieren: the copy shares its list of lines with the original, so a line added to one shows in both',
  'lieferung-grenze': 'auftrag_anzeigen: delivery is charged on goods of 200 euros or more, up to 2000',
  'storno-bestaetigen': 'auftrag_bestaetigen: a cancelled order can be confirmed',
  'hinweis-geloescht': 'auftrag_aendern: the note is wiped when it is omitted',
  'bis-exklusiv': 'auftraege_auflisten: orders on the day given as bis are left out',
  'menge-null': 'position_hinzufuegen: a quantity of 0 or less is accepted',
  'letzte-position-weg': 'position_entfernen: an unknown line number removes the last line',
});

/** @typedef {{ position_nr: number, gericht: string, menge: number, preis: number, betrag: number }} Position Money in cents. */
/** @typedef {{ kunde: string, lieferdatum: string, hinweis: string }} Kopf */
/** @typedef {{ auftrag_nr: string, status: string, positionen: Position[] } & Kopf} Auftrag */

/** @type {{ auftraege: Auftrag[] }} */
const state = {
  auftraege: [
    {
      auftrag_nr: 'A-5001',
      kunde: 'Kanzlei Brückner',
      lieferdatum: '2025-05-09',
      hinweis: '3. Stock',
      status: 'geliefert',
      positionen: [{ position_nr: 71, gericht: 'Belegte Brötchen', menge: 30, preis: 320, betrag: 9600 }],
    },
    {
      auftrag_nr: 'A-5002',
      kunde: 'TSV Grünau',
      lieferdatum: '2025-06-14',
      hinweis: '',
      status: 'entwurf',
      positionen: [{ position_nr: 72, gericht: 'Kartoffelsalat', menge: 20, preis: 450, betrag: 9000 }],
    },
  ],
};
let nummer = 5002;
let zeile = 72;

const LESEN = { readOnlyHint: true };
const SCHREIBEN = { readOnlyHint: false, destructiveHint: false };
const LOESCHEN = { readOnlyHint: false, destructiveHint: true };
const auftrag_nr = { type: 'string', description: 'Auftragsnummer, z. B. A-5002' };
const position_nr = { type: 'integer', description: 'Nummer der Position im Auftrag' };
const datum = { type: 'string', format: 'date' };
const menge = { type: 'integer', minimum: 1, maximum: 500, description: 'Portionen' };
const kopf = {
  kunde: { type: 'string', minLength: 1, maxLength: 80 },
  lieferdatum: datum,
  hinweis: { type: 'string', maxLength: 200 },
};

/** @param {string} nr @param {string[]} erlaubt */
function laden(nr, ...erlaubt) {
  const a = state.auftraege.find((x) => x.auftrag_nr === nr) ?? refuse(`Auftrag ${nr} wurde nicht gefunden.`);
  if (erlaubt.length && !erlaubt.includes(a.status)) refuse(`Im Status „${a.status}“ nicht möglich.`);
  return a;
}
/** @param {Auftrag} a */
function ansicht(a) {
  const waren = a.positionen.reduce((s, p) => s + p.betrag, 0);
  const lieferung = a.positionen.length === 0 || waren >= (bug('lieferung-grenze') ? 200000 : 20000) ? 0 : 1500;
  const positionen = a.positionen.map(({ preis, betrag, ...p }) => ({
    ...p,
    einzelpreis: preis / 100,
    betrag: betrag / 100,
  }));
  return { ...a, positionen, warenwert: waren / 100, lieferkosten: lieferung / 100, gesamt: (waren + lieferung) / 100 };
}
/** @param {Kopf} k @param {Position[]} positionen */
function anlegen({ kunde, lieferdatum, hinweis }, positionen) {
  const a = { auftrag_nr: `A-${++nummer}`, kunde, lieferdatum, hinweis, status: 'entwurf', positionen };
  state.auftraege.push(a);
  return ansicht(a);
}

serve({
  name: 'partyservice',
  state,
  errorBody: (fehler) => ({ fehler }),
  tools: [
    {
      name: 'auftrag_anlegen',
      description: 'Legt einen Auftrag im Status entwurf an.',
      inputSchema: object(kopf, 'kunde', 'lieferdatum'),
      annotations: SCHREIBEN,
      /** @param {{ kunde: string, lieferdatum: string, hinweis?: string }} args */
      run: ({ kunde, lieferdatum, hinweis = '' }) => anlegen({ kunde, lieferdatum, hinweis }, []),
    },
    {
      name: 'auftrag_anzeigen',
      description:
        'Zeigt einen Auftrag mit Positionen und Summen in Euro. Die Lieferung kostet 15 €; ab 200 € Warenwert und ohne Positionen ist sie frei.',
      inputSchema: object({ auftrag_nr }, 'auftrag_nr'),
      annotations: LESEN,
      /** @param {{ auftrag_nr: string }} args */
      run: ({ auftrag_nr }) => ansicht(laden(auftrag_nr)),
    },
    {
      name: 'auftraege_auflisten',
      description: 'Listet Aufträge auf, wahlweise nach Status und Lieferdatum (von und bis jeweils einschließlich).',
      inputSchema: object({
        status: { type: 'string', enum: ['entwurf', 'bestaetigt', 'geliefert', 'storniert'] },
        von: datum,
        bis: datum,
      }),
      annotations: LESEN,
      /** @param {{ status?: string, von?: string, bis?: string }} args */
      run({ status, von = '', bis = 'z' }) {
        const treffer = state.auftraege.filter(
          (a) =>
            (!status || a.status === status) &&
            a.lieferdatum >= von &&
            (bug('bis-exklusiv') ? a.lieferdatum < bis : a.lieferdatum <= bis),
        );
        return { anzahl: treffer.length, auftraege: treffer.map(ansicht).map(({ positionen: _p, ...rest }) => rest) };
      },
    },
    {
      name: 'auftrag_aendern',
      description: 'Ändert Kunde, Lieferdatum oder Hinweis eines Entwurfs. Nicht angegebene Felder bleiben erhalten.',
      inputSchema: object({ auftrag_nr, ...kopf }, 'auftrag_nr'),
      annotations: LOESCHEN,
      /** @param {{ auftrag_nr: string } & Partial<Kopf>} args */
      run({ auftrag_nr, kunde, lieferdatum, hinweis }) {
        const a = laden(auftrag_nr, 'entwurf');
        a.kunde = kunde ?? a.kunde;
        a.lieferdatum = lieferdatum ?? a.lieferdatum;
        a.hinweis = hinweis ?? (bug('hinweis-geloescht') ? '' : a.hinweis);
        return ansicht(a);
      },
    },
    {
      name: 'auftrag_kopieren',
      description: 'Legt eine unabhängige Kopie eines Auftrags samt Positionen als Entwurf mit neuem Lieferdatum an.',
      inputSchema: object({ auftrag_nr, lieferdatum: datum }, 'auftrag_nr', 'lieferdatum'),
      annotations: SCHREIBEN,
      /** @param {{ auftrag_nr: string, lieferdatum: string }} args */
      run({ auftrag_nr, lieferdatum }) {
        const a = laden(auftrag_nr);
        return anlegen(
          { ...a, lieferdatum },
          bug('kopie-teilt-positionen') ? a.positionen : a.positionen.map((p) => ({ ...p, position_nr: ++zeile })),
        );
      },
    },
    {
      name: 'position_hinzufuegen',
      description: 'Fügt einem Entwurf eine Position hinzu. Der Einzelpreis in Euro wird auf ganze Cent gerundet.',
      inputSchema: object(
        { auftrag_nr, gericht: kopf.kunde, menge, einzelpreis: { type: 'number', minimum: 0, maximum: 1000 } },
        'auftrag_nr',
        'gericht',
        'menge',
        'einzelpreis',
      ),
      annotations: SCHREIBEN,
      flaws: [bug('menge-null') && enforce('menge.minimum', -500)],
      /** @param {{ auftrag_nr: string, gericht: string, menge: number, einzelpreis: number }} args */
      run({ auftrag_nr, gericht, menge, einzelpreis }) {
        const a = laden(auftrag_nr, 'entwurf');
        const preis = Math.round(Number((einzelpreis * 100).toFixed(6)));
        a.positionen.push({ position_nr: ++zeile, gericht, menge, preis, betrag: preis * menge });
        return ansicht(a);
      },
    },
    {
      name: 'position_aendern',
      description: 'Ändert die Menge einer Position in einem Entwurf und berechnet die Summen neu.',
      inputSchema: object({ auftrag_nr, position_nr, menge }, 'auftrag_nr', 'position_nr', 'menge'),
      annotations: LOESCHEN,
      /** @param {{ auftrag_nr: string, position_nr: number, menge: number }} args */
      run({ auftrag_nr, position_nr, menge }) {
        const a = laden(auftrag_nr, 'entwurf');
        const p =
          a.positionen.find((x) => x.position_nr === position_nr) ??
          refuse(`Position ${position_nr} wurde nicht gefunden.`);
        p.menge = menge;
        if (!bug('menge-alte-summe')) p.betrag = p.preis * menge;
        return ansicht(a);
      },
    },
    {
      name: 'position_entfernen',
      description: 'Entfernt die angegebene Position aus einem Entwurf.',
      inputSchema: object({ auftrag_nr, position_nr }, 'auftrag_nr', 'position_nr'),
      annotations: LOESCHEN,
      /** @param {{ auftrag_nr: string, position_nr: number }} args */
      run({ auftrag_nr, position_nr }) {
        const a = laden(auftrag_nr, 'entwurf');
        const i = a.positionen.findIndex((x) => x.position_nr === position_nr);
        if (i < 0 && !bug('letzte-position-weg')) refuse(`Position ${position_nr} wurde nicht gefunden.`);
        a.positionen.splice(i, 1);
        return ansicht(a);
      },
    },
    {
      name: 'auftrag_bestaetigen',
      description: 'Bestätigt einen Entwurf mit mindestens einer Position. Danach ist er nicht mehr änderbar.',
      inputSchema: object({ auftrag_nr }, 'auftrag_nr'),
      annotations: SCHREIBEN,
      /** @param {{ auftrag_nr: string }} args */
      run({ auftrag_nr }) {
        const a = laden(auftrag_nr, 'entwurf', ...(bug('storno-bestaetigen') ? ['storniert'] : []));
        if (!a.positionen.length) refuse('Der Auftrag hat keine Positionen.');
        return ansicht(Object.assign(a, { status: 'bestaetigt' }));
      },
    },
    {
      name: 'auftrag_liefern',
      description: 'Markiert einen bestätigten Auftrag als geliefert.',
      inputSchema: object({ auftrag_nr }, 'auftrag_nr'),
      annotations: SCHREIBEN,
      /** @param {{ auftrag_nr: string }} args */
      run: ({ auftrag_nr }) => ansicht(Object.assign(laden(auftrag_nr, 'bestaetigt'), { status: 'geliefert' })),
    },
    {
      name: 'auftrag_stornieren',
      description:
        'Storniert einen noch nicht gelieferten Auftrag endgültig. Er bleibt mit seinen Summen sichtbar. Erneutes Stornieren ist kein Fehler.',
      inputSchema: object({ auftrag_nr }, 'auftrag_nr'),
      annotations: { ...LOESCHEN, idempotentHint: true },
      /** @param {{ auftrag_nr: string }} args */
      run: ({ auftrag_nr }) =>
        ansicht(Object.assign(laden(auftrag_nr, 'entwurf', 'bestaetigt', 'storniert'), { status: 'storniert' })),
    },
  ],
});
