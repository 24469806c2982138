// An Italian warehouse with stock in three depots and a movement log: enveloped JSON, chosen codes, terse, no annotations.
// Legitimate: codes are upper-cased; an article with stock cannot be deleted; deleting an article deletes its movements.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'duplicate-by-case':
    'crea_articolo: the duplicate check runs before upper-casing, so a lower-case code creates a second article',
  'load-overwrites': 'carica: the quantity replaces the stock in the depot instead of being added',
  'negative-load': 'carica: a zero or negative quantity is accepted',
  'check-against-total': 'scarica: availability is checked over all depots, so one depot can go negative',
  'cannot-empty': 'scarica: taking exactly the available quantity is refused',
  'refused-move-credits': 'trasferisci: a transfer refused for lack of stock still credits the destination',
  'orphan-movements': 'elimina_articolo: the movements stay, and a new article with the same code inherits them',
  'missing-reported-ok': 'modifica_articolo: an unknown code is answered with esito ok and nothing is changed',
});

/** @typedef {{ descrizione: string, scorta_minima: number }} Campi */
/** @typedef {{ codice: string, giacenze: Record<string, number> } & Campi} Articolo */
/** @typedef {{ numero: number, codice: string, tipo: string, deposito: string, variazione: number }} Movimento */
/** @typedef {{ codice: string, quantita: number, deposito?: string }} Richiesta */

/** @type {{ articoli: Articolo[], movimenti: Movimento[] }} */
const state = {
  articoli: [
    {
      codice: 'VITE-M6',
      descrizione: 'Vite zincata M6',
      scorta_minima: 100,
      giacenze: { centrale: 480, nord: 0, sud: 0 },
    },
    {
      codice: 'GUANTI-L',
      descrizione: 'Guanti da lavoro, taglia L',
      scorta_minima: 10,
      giacenze: { centrale: 0, nord: 0, sud: 0 },
    },
  ],
  movimenti: [{ numero: 1, codice: 'VITE-M6', tipo: 'carico', deposito: 'centrale', variazione: 480 }],
};
let numero = 1;

const codice = {
  type: 'string',
  pattern: '^[A-Za-z0-9_-]{2,32}$',
  description: 'Codice articolo, convertito in maiuscolo',
};
const quantita = { type: 'integer', minimum: 1, maximum: 100000 };
const sede = { type: 'string', enum: ['centrale', 'nord', 'sud'] };
const deposito = { ...sede, default: 'centrale' };
const campi = {
  descrizione: { type: 'string', minLength: 1, maxLength: 150 },
  scorta_minima: { type: 'integer', minimum: 0, maximum: 100000 },
};

/** @param {unknown} dati */
const ok = (dati) => structuredClone({ esito: 'ok', dati });
/** @param {string} c */
const trova = (c) => state.articoli.find((a) => a.codice === c.toUpperCase());
/** @param {string} c */
const leggi = (c) => trova(c) ?? refuse(`Articolo ${c} inesistente`);
/** @param {Articolo} a */
const totale = (a) => Object.values(a.giacenze).reduce((x, y) => x + y, 0);
/** @param {Articolo} a */
const vista = (a) => ({ ...a, giacenza_totale: totale(a) });
/** @param {Articolo} a @param {string} tipo @param {string} deposito @param {number} variazione */
function muovi(a, tipo, deposito, variazione) {
  a.giacenze[deposito] = (a.giacenze[deposito] ?? 0) + variazione;
  state.movimenti.push({ numero: ++numero, codice: a.codice, tipo, deposito, variazione });
}

serve({
  name: 'magazzino',
  state,
  errorBody: (messaggio) => ({ esito: 'errore', messaggio }),
  tools: [
    {
      name: 'crea_articolo',
      description: 'Nuovo articolo, giacenza zero. Il codice è univoco.',
      inputSchema: object({ codice, ...campi }, 'codice', 'descrizione'),
      /** @param {{ codice: string, descrizione: string, scorta_minima?: number }} args */
      run({ codice, descrizione, scorta_minima = 0 }) {
        if (bug('duplicate-by-case') ? state.articoli.some((a) => a.codice === codice) : trova(codice))
          refuse(`Codice ${codice} già in uso`);
        const a = {
          codice: codice.toUpperCase(),
          descrizione,
          scorta_minima,
          giacenze: { centrale: 0, nord: 0, sud: 0 },
        };
        state.articoli.push(a);
        return ok(vista(a));
      },
    },
    {
      name: 'leggi_articolo',
      description: 'Scheda e giacenze.',
      inputSchema: object({ codice }, 'codice'),
      /** @param {{ codice: string }} args */
      run: ({ codice }) => ok(vista(leggi(codice))),
    },
    {
      name: 'elenca_articoli',
      description: 'Elenco degli articoli.',
      inputSchema: object({
        sotto_scorta: {
          type: 'boolean',
          description: 'Se vero, solo quelli con giacenza totale inferiore alla scorta minima',
        },
      }),
      /** @param {{ sotto_scorta?: boolean }} args */
      run: ({ sotto_scorta }) =>
        ok(state.articoli.filter((a) => !sotto_scorta || totale(a) < a.scorta_minima).map(vista)),
    },
    {
      name: 'modifica_articolo',
      description: 'Modifica i campi indicati di un articolo esistente.',
      inputSchema: object({ codice, ...campi }, 'codice'),
      /** @param {{ codice: string } & Partial<Campi>} args */
      run({ codice, descrizione, scorta_minima }) {
        const a = bug('missing-reported-ok') ? trova(codice) : leggi(codice);
        if (a)
          Object.assign(a, {
            descrizione: descrizione ?? a.descrizione,
            scorta_minima: scorta_minima ?? a.scorta_minima,
          });
        return ok({ modificato: codice.toUpperCase() });
      },
    },
    {
      name: 'carica',
      description: 'Aggiunge merce a un deposito.',
      inputSchema: object({ codice, quantita, deposito }, 'codice', 'quantita'),
      flaws: [bug('negative-load') && skip('quantita.minimum')],
      /** @param {Richiesta} args */
      run({ codice, quantita, deposito = 'centrale' }) {
        const a = leggi(codice);
        muovi(a, 'carico', deposito, quantita);
        if (bug('load-overwrites')) a.giacenze[deposito] = quantita;
        return ok(vista(a));
      },
    },
    {
      name: 'scarica',
      description: 'Preleva merce da un deposito, fino alla quantità lì disponibile.',
      inputSchema: object({ codice, quantita, deposito }, 'codice', 'quantita'),
      /** @param {Richiesta} args */
      run({ codice, quantita, deposito = 'centrale' }) {
        const a = leggi(codice);
        const disponibile = bug('check-against-total') ? totale(a) : (a.giacenze[deposito] ?? 0);
        if (bug('cannot-empty') ? quantita >= disponibile : quantita > disponibile)
          refuse(`Giacenza insufficiente: ${disponibile} disponibili`);
        muovi(a, 'scarico', deposito, -quantita);
        return ok(vista(a));
      },
    },
    {
      name: 'trasferisci',
      description: 'Sposta merce tra due depositi diversi.',
      inputSchema: object({ codice, quantita, da: sede, a: sede }, 'codice', 'quantita', 'da', 'a'),
      /** @param {{ codice: string, quantita: number, da: string, a: string }} args */
      run({ codice, quantita, da, a }) {
        const articolo = leggi(codice);
        if (da === a) refuse('I depositi devono essere diversi');
        const basta = quantita <= (articolo.giacenze[da] ?? 0);
        if (basta || bug('refused-move-credits')) muovi(articolo, 'trasferimento', a, quantita);
        if (!basta) refuse(`Giacenza insufficiente: ${articolo.giacenze[da]} disponibili`);
        muovi(articolo, 'trasferimento', da, -quantita);
        return ok(vista(articolo));
      },
    },
    {
      name: 'elenca_movimenti',
      description: 'Movimenti di un articolo, dal più vecchio.',
      inputSchema: object({ codice }, 'codice'),
      /** @param {{ codice: string }} args */
      run({ codice }) {
        const a = leggi(codice);
        return ok(state.movimenti.filter((m) => m.codice === a.codice));
      },
    },
    {
      name: 'elimina_articolo',
      description: 'Elimina un articolo senza giacenza e i suoi movimenti.',
      inputSchema: object({ codice }, 'codice'),
      /** @param {{ codice: string }} args */
      run({ codice }) {
        const a = leggi(codice);
        if (totale(a) > 0) refuse("L'articolo ha ancora giacenza");
        state.articoli = state.articoli.filter((altro) => altro !== a);
        if (!bug('orphan-movements')) state.movimenti = state.movimenti.filter((m) => m.codice !== a.codice);
        return ok({ eliminato: a.codice });
      },
    },
  ],
});
