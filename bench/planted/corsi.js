// Courses and their ordered lessons: Italian names and descriptions, JSON, ids like C12 and L40, annotations.
// Legitimate: lessons are renumbered from 1 without gaps; a published course needs a lesson and cannot be deleted.
import { enforce, object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'level-dropped': 'crea_corso: livello is ignored and every course is "base"',
  'price-order-reversed': 'elenca_corsi: ordina_per prezzo gives the dearest first',
  'free-ignored': 'modifica_corso: a prezzo of 0 is ignored',
  'cannot-withdraw': 'pubblica_corso: pubblicato=false reports success and the course stays published',
  'duration-bound': 'aggiungi_lezione: one minute more than the longest allowed duration is accepted',
  'edit-hits-first': 'modifica_lezione: the first lesson of the course is changed instead of the one named',
  'move-swaps': 'sposta_lezione: two lessons swap places instead of the others shifting',
  'positions-gap': 'elimina_lezione: the remaining lessons are not renumbered',
});

/** @typedef {{ titolo: string, docente: string, livello: string, prezzo: number }} Scheda */
/** @typedef {{ id: string, pubblicato: boolean } & Scheda} Corso */
/** @typedef {{ id: string, id_corso: string, titolo: string, durata_minuti: number, posizione: number }} Lezione */

/** @type {{ corsi: Corso[], lezioni: Lezione[] }} */
const state = {
  corsi: [
    { id: 'C10', titolo: 'Acquerello', docente: 'Marta Bellini', livello: 'base', prezzo: 120, pubblicato: true },
    { id: 'C11', titolo: 'Liuteria', docente: 'Nicolò Ferri', livello: 'avanzato', prezzo: 89.5, pubblicato: false },
  ],
  lezioni: [
    { id: 'L38', id_corso: 'C10', titolo: 'Carta e pennelli', durata_minuti: 60, posizione: 1 },
    { id: 'L39', id_corso: 'C10', titolo: 'Velature', durata_minuti: 90, posizione: 2 },
  ],
};
const ultimo = { corso: 11, lezione: 39 };

const LETTURA = { readOnlyHint: true };
const SCRITTURA = { readOnlyHint: false, destructiveHint: false };
const ELIMINA = { readOnlyHint: false, destructiveHint: true };
const id_corso = { type: 'string', description: 'Identificativo del corso' };
const id_lezione = { type: 'string', description: 'Identificativo della lezione' };
const titolo = { type: 'string', minLength: 1, maxLength: 90 };
const livello = { type: 'string', enum: ['base', 'intermedio', 'avanzato'] };
const durata_minuti = { type: 'integer', minimum: 5, maximum: 240 };
const scheda = {
  titolo,
  docente: { type: 'string', minLength: 1, maxLength: 60 },
  livello,
  prezzo: { type: 'number', minimum: 0, maximum: 5000, description: 'In euro; 0 se gratuito' },
};

/** @param {string} id */
const corsoDi = (id) => state.corsi.find((c) => c.id === id) ?? refuse(`Corso ${id} non trovato`);
/** @param {string} id */
const lezioneDi = (id) => state.lezioni.find((l) => l.id === id) ?? refuse(`Lezione ${id} non trovata`);
/** @param {string} id */
const programma = (id) => state.lezioni.filter((l) => l.id_corso === id).sort((a, b) => a.posizione - b.posizione);

/** @param {Lezione[]} lezioni */
function rinumera(lezioni) {
  for (const [indice, lezione] of lezioni.entries()) lezione.posizione = indice + 1;
}

/** @param {Corso} corso */
function riepilogo(corso) {
  const lezioni = programma(corso.id);
  return { ...corso, numero_lezioni: lezioni.length, durata_totale: lezioni.reduce((n, l) => n + l.durata_minuti, 0) };
}

serve({
  name: 'corsi',
  state,
  errorBody: (messaggio) => ({ esito: 'errore', messaggio }),
  tools: [
    {
      name: 'crea_corso',
      description: 'Crea un corso non ancora pubblicato. Se non indicati, il livello è base e il prezzo è 0.',
      inputSchema: object(scheda, 'titolo', 'docente'),
      annotations: SCRITTURA,
      /** @param {{ titolo: string, docente: string } & Partial<Scheda>} args */
      run({ titolo, docente, livello = 'base', prezzo = 0 }) {
        const corso = { id: `C${++ultimo.corso}`, titolo, docente, livello, prezzo, pubblicato: false };
        state.corsi.push(bug('level-dropped') ? { ...corso, livello: 'base' } : corso);
        return riepilogo(corso);
      },
    },
    {
      name: 'leggi_corso',
      description: 'Restituisce un corso con le sue lezioni in ordine.',
      inputSchema: object({ id_corso }, 'id_corso'),
      annotations: LETTURA,
      /** @param {{ id_corso: string }} args */
      run: ({ id_corso }) => ({ ...riepilogo(corsoDi(id_corso)), lezioni: programma(id_corso) }),
    },
    {
      name: 'elenca_corsi',
      description: 'Elenca i corsi in ordine crescente di titolo o di prezzo.',
      inputSchema: object({
        livello,
        pubblicato: { type: 'boolean' },
        ordina_per: { type: 'string', enum: ['titolo', 'prezzo'], default: 'titolo' },
      }),
      annotations: LETTURA,
      /** @param {{ livello?: string, pubblicato?: boolean, ordina_per?: string }} args */
      run({ livello, pubblicato, ordina_per }) {
        const verso = bug('price-order-reversed') ? -1 : 1;
        return state.corsi
          .filter((c) => (!livello || c.livello === livello) && c.pubblicato === (pubblicato ?? c.pubblicato))
          .sort((a, b) =>
            ordina_per === 'prezzo' ? verso * (a.prezzo - b.prezzo) : a.titolo.localeCompare(b.titolo, 'it'),
          )
          .map(riepilogo);
      },
    },
    {
      name: 'modifica_corso',
      description: 'Aggiorna solo i campi indicati di un corso.',
      inputSchema: object({ id_corso, ...scheda }, 'id_corso'),
      annotations: { ...SCRITTURA, idempotentHint: true },
      /** @param {{ id_corso: string } & Partial<Scheda>} args */
      run({ id_corso, titolo, docente, livello, prezzo }) {
        const corso = corsoDi(id_corso);
        corso.titolo = titolo ?? corso.titolo;
        corso.docente = docente ?? corso.docente;
        corso.livello = livello ?? corso.livello;
        corso.prezzo = bug('free-ignored') ? prezzo || corso.prezzo : (prezzo ?? corso.prezzo);
        return riepilogo(corso);
      },
    },
    {
      name: 'pubblica_corso',
      description: 'Pubblica un corso che ha almeno una lezione, oppure lo ritira con pubblicato=false.',
      inputSchema: object({ id_corso, pubblicato: { type: 'boolean', default: true } }, 'id_corso'),
      annotations: { ...SCRITTURA, idempotentHint: true },
      /** @param {{ id_corso: string, pubblicato?: boolean }} args */
      run({ id_corso, pubblicato = true }) {
        const corso = corsoDi(id_corso);
        if (pubblicato && programma(id_corso).length === 0) refuse('Serve almeno una lezione per pubblicare');
        if (pubblicato || !bug('cannot-withdraw')) corso.pubblicato = pubblicato;
        return { esito: 'ok', id_corso, pubblicato };
      },
    },
    {
      name: 'elimina_corso',
      description: 'Elimina un corso non pubblicato e tutte le sue lezioni.',
      inputSchema: object({ id_corso }, 'id_corso'),
      annotations: ELIMINA,
      /** @param {{ id_corso: string }} args */
      run({ id_corso }) {
        if (corsoDi(id_corso).pubblicato) refuse('Il corso è pubblicato: va prima ritirato');
        state.corsi = state.corsi.filter((c) => c.id !== id_corso);
        state.lezioni = state.lezioni.filter((l) => l.id_corso !== id_corso);
        return { esito: 'ok' };
      },
    },
    {
      name: 'aggiungi_lezione',
      description: 'Aggiunge una lezione in fondo al corso.',
      inputSchema: object({ id_corso, titolo, durata_minuti }, 'id_corso', 'titolo', 'durata_minuti'),
      annotations: SCRITTURA,
      flaws: [bug('duration-bound') && enforce('durata_minuti.maximum', 241)],
      /** @param {{ id_corso: string, titolo: string, durata_minuti: number }} args */
      run({ id_corso, titolo, durata_minuti }) {
        const posizione = programma(corsoDi(id_corso).id).length + 1;
        const lezione = { id: `L${++ultimo.lezione}`, id_corso, titolo, durata_minuti, posizione };
        state.lezioni.push(lezione);
        return lezione;
      },
    },
    {
      name: 'modifica_lezione',
      description: 'Cambia il titolo o la durata di una lezione.',
      inputSchema: object({ id_lezione, titolo, durata_minuti }, 'id_lezione'),
      annotations: { ...SCRITTURA, idempotentHint: true },
      /** @param {{ id_lezione: string, titolo?: string, durata_minuti?: number }} args */
      run({ id_lezione, titolo, durata_minuti }) {
        const scelta = lezioneDi(id_lezione);
        const lezione = (bug('edit-hits-first') && programma(scelta.id_corso)[0]) || scelta;
        lezione.titolo = titolo ?? lezione.titolo;
        lezione.durata_minuti = durata_minuti ?? lezione.durata_minuti;
        return { esito: 'ok', id_lezione };
      },
    },
    {
      name: 'sposta_lezione',
      description: 'Porta una lezione in una posizione esistente; le altre scorrono e mantengono il loro ordine.',
      inputSchema: object({ id_lezione, posizione: { type: 'integer', minimum: 1 } }, 'id_lezione', 'posizione'),
      annotations: { ...SCRITTURA, idempotentHint: true },
      /** @param {{ id_lezione: string, posizione: number }} args */
      run({ id_lezione, posizione }) {
        const lezione = lezioneDi(id_lezione);
        const tutte = programma(lezione.id_corso);
        const altra = tutte[posizione - 1] ?? refuse(`Posizione non valida: le lezioni sono ${tutte.length}`);
        if (bug('move-swaps')) [altra.posizione, lezione.posizione] = [lezione.posizione, posizione];
        else rinumera(tutte.filter((l) => l !== lezione).toSpliced(posizione - 1, 0, lezione));
        return { esito: 'ok', lezioni: programma(lezione.id_corso) };
      },
    },
    {
      name: 'elimina_lezione',
      description: "Elimina una lezione e rinumera le altre da 1. Non si elimina l'unica di un corso pubblicato.",
      inputSchema: object({ id_lezione }, 'id_lezione'),
      annotations: ELIMINA,
      /** @param {{ id_lezione: string }} args */
      run({ id_lezione }) {
        const { id_corso } = lezioneDi(id_lezione);
        const sola = programma(id_corso).length === 1;
        if (sola && corsoDi(id_corso).pubblicato) refuse('Un corso pubblicato deve avere almeno una lezione');
        state.lezioni = state.lezioni.filter((l) => l.id !== id_lezione);
        if (!bug('positions-gap')) rinumera(programma(id_corso));
        return { esito: 'ok' };
      },
    },
  ],
});
