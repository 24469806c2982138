// A restaurant's table bookings, in Italian: prose replies, returned numbers.
// Legitimate: names are trimmed; each sitting has 40 seats.
import { enforce, object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'overbook-on-edit': 'modifica_prenotazione: the seats of the sitting are not checked, so it can be overbooked',
  'edit-wipes-note': 'modifica_prenotazione: the note is erased when it is left out',
  'date-a-day-early': 'crea_prenotazione: the booking is stored for the day before',
  'cancel-unknown-ok': 'elimina_prenotazione: success is reported for a number that does not exist',
  'search-case': 'cerca_prenotazioni: the search is case-sensitive',
  'seats-count-bookings': 'posti_liberi: it subtracts the number of bookings instead of the number of guests',
  'max-party-refused': 'crea_prenotazione: a party of 20, the declared maximum, is refused',
});

/** @typedef {{ nome: string, data: string, turno: string, coperti: number, nota: string }} Campi */
/** @typedef {{ numero: number } & Campi} Prenotazione */

/** @type {{ prenotazioni: Prenotazione[] }} */
const state = {
  prenotazioni: [
    { numero: 211, nome: 'Bianchi', data: '2025-05-10', turno: 'cena', coperti: 4, nota: 'Seggiolone' },
    { numero: 212, nome: 'Coro del Borgo', data: '2025-05-10', turno: 'cena', coperti: 18, nota: '' },
    { numero: 213, nome: 'Greco', data: '2025-05-11', turno: 'pranzo', coperti: 2, nota: 'Senza glutine' },
  ],
};
let ultimo = 213;

const POSTI = 40;
const LEGGE = { readOnlyHint: true };
const SCRIVE = { readOnlyHint: false, destructiveHint: false };
const numero = { type: 'integer', description: 'Numero della prenotazione' };
const campi = {
  nome: { type: 'string', minLength: 1, maxLength: 80, pattern: '\\S', description: 'Senza spazi iniziali e finali' },
  data: { type: 'string', format: 'date' },
  turno: { type: 'string', enum: ['pranzo', 'cena'] },
  coperti: { type: 'integer', minimum: 1, maximum: 20, description: 'Numero di persone' },
  nota: { type: 'string', maxLength: 200 },
};

/** @param {Prenotazione} p */
const frase = (p) =>
  `n. ${p.numero} a nome "${p.nome}", il ${p.data} a ${p.turno}, coperti: ${p.coperti}.` +
  (p.nota ? ` Nota: ${p.nota}` : '');
/** @param {Prenotazione[]} righe */
const elenco = (righe) =>
  righe.length === 0
    ? 'Nessuna prenotazione trovata.'
    : [`Prenotazioni trovate: ${righe.length}`, ...righe.map((p) => `- ${frase(p)}`)].join('\n');
/** @param {number} n */
const carica = (n) => state.prenotazioni.find((p) => p.numero === n) ?? refuse(`La prenotazione n. ${n} non esiste.`);
/** @param {string} data @param {string} turno */
const delTurno = (data, turno) => state.prenotazioni.filter((p) => p.data === data && p.turno === turno);
/** @param {Prenotazione[]} righe */
const occupati = (righe) => righe.reduce((somma, p) => somma + p.coperti, 0);

/** @param {Campi} richiesta @param {Prenotazione} [esclusa] */
function verifica({ data, turno, coperti }, esclusa) {
  const liberi = POSTI - occupati(delTurno(data, turno).filter((p) => p !== esclusa));
  if (coperti > liberi) refuse(`Posti insufficienti: ne restano ${liberi}.`);
}

serve({
  name: 'trattoria',
  state,
  errorBody: (messaggio) => `Errore: ${messaggio}`,
  tools: [
    {
      name: 'crea_prenotazione',
      description: 'Prenota un tavolo. Ogni turno ha 40 posti: se non bastano, la richiesta è rifiutata.',
      inputSchema: object(campi, 'nome', 'data', 'turno', 'coperti'),
      annotations: SCRIVE,
      flaws: [bug('max-party-refused') && enforce('coperti.maximum', 19)],
      /** @param {Omit<Campi, 'nota'> & { nota?: string }} args */
      run({ nome, data, turno, coperti, nota = '' }) {
        if (bug('date-a-day-early')) data = new Date(`${data}T00:00:00+01:00`).toISOString().slice(0, 10);
        const richiesta = { nome: nome.trim(), data, turno, coperti, nota };
        verifica(richiesta);
        state.prenotazioni.push({ numero: ++ultimo, ...richiesta });
        return `Fatto! Ho registrato la prenotazione n. ${ultimo}.`;
      },
    },
    {
      name: 'mostra_prenotazione',
      description: 'Mostra i dettagli di una prenotazione.',
      inputSchema: object({ numero }, 'numero'),
      annotations: LEGGE,
      /** @param {{ numero: number }} args */
      run: ({ numero }) => `Prenotazione ${frase(carica(numero))}`,
    },
    {
      name: 'elenca_prenotazioni',
      description: 'Elenca le prenotazioni, tutte oppure filtrate per data e turno.',
      inputSchema: object({ data: campi.data, turno: campi.turno }),
      annotations: LEGGE,
      /** @param {Partial<Campi>} args */
      run: ({ data, turno }) =>
        elenco(state.prenotazioni.filter((p) => (!data || p.data === data) && (!turno || p.turno === turno))),
    },
    {
      name: 'cerca_prenotazioni',
      description: 'Cerca le prenotazioni il cui nome contiene il testo, senza distinguere maiuscole e minuscole.',
      inputSchema: object({ testo: { type: 'string', minLength: 1, maxLength: 80 } }, 'testo'),
      annotations: LEGGE,
      /** @param {{ testo: string }} args */
      run({ testo }) {
        /** @param {string} s */
        const piega = (s) => (bug('search-case') ? s : s.toLowerCase());
        return elenco(state.prenotazioni.filter((p) => piega(p.nome).includes(piega(testo))));
      },
    },
    {
      name: 'modifica_prenotazione',
      description: 'Cambia solo i campi indicati. Vale sempre il limite di 40 posti per turno.',
      inputSchema: object({ numero, ...campi }, 'numero'),
      annotations: { ...SCRIVE, idempotentHint: true },
      /** @param {{ numero: number } & Partial<Campi>} args */
      run(args) {
        const p = carica(args.numero);
        const { nome = p.nome, data = p.data, turno = p.turno, coperti = p.coperti } = args;
        const nota = args.nota ?? (bug('edit-wipes-note') ? '' : p.nota);
        const nuova = { nome: nome.trim(), data, turno, coperti, nota };
        if (!bug('overbook-on-edit')) verifica(nuova, p);
        Object.assign(p, nuova);
        return `Ho aggiornato la prenotazione n. ${p.numero}.`;
      },
    },
    {
      name: 'elimina_prenotazione',
      description: 'Elimina una prenotazione e ne libera i posti. Dà errore se il numero non esiste.',
      inputSchema: object({ numero }, 'numero'),
      annotations: { readOnlyHint: false, destructiveHint: true },
      /** @param {{ numero: number }} args */
      run({ numero }) {
        if (!bug('cancel-unknown-ok')) carica(numero);
        state.prenotazioni = state.prenotazioni.filter((p) => p.numero !== numero);
        return `Ho eliminato la prenotazione n. ${numero}.`;
      },
    },
    {
      name: 'posti_liberi',
      description: 'Dice quanti posti restano in un turno: 40 meno i coperti prenotati.',
      inputSchema: object({ data: campi.data, turno: campi.turno }, 'data', 'turno'),
      annotations: LEGGE,
      /** @param {{ data: string, turno: string }} args */
      run({ data, turno }) {
        const righe = delTurno(data, turno);
        const liberi = POSTI - (bug('seats-count-bookings') ? righe.length : occupati(righe));
        return `Il ${data} a ${turno} restano ${liberi} posti liberi su ${POSTI}.`;
      },
    },
  ],
});
