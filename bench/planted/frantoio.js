// Workflow: an olive mill's lots, weighed, pressed and handed back. Italian, JSON in { esito, risultato }, annotated.
// Legitimate: weights are rounded to 0.1 kg; a cancelled lot stays on file.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'cultivar-free': 'apri_lotto: a cultivar outside the enum is accepted and stored',
  'note-wiped': 'modifica_lotto: leaving out the note empties it',
  'tare-not-checked': 'aggiungi_pesata: a tare above the gross weight is accepted, giving a negative net weight',
  'weighing-id-reused': 'aggiungi_pesata: after a removal, a new weighing gets the number of one that still exists',
  'remove-after-pressing': 'elimina_pesata: a weighing can be removed from a lot that has been pressed',
  'refused-but-pressed': 'registra_molitura: refused for more oil than olives, the lot becomes molito all the same',
  'cost-on-gross': 'leggi_lotto: the cost is worked out on the gross weight, in every view of a lot',
  'summary-prefix': 'riepilogo_produttore: lots of producers whose name only starts with the given one are counted',
});

/** @typedef {{ numero: number, lordo_kg: number, tara_kg: number, netto_kg: number }} Pesata */
/** @typedef {{ produttore: string, cultivar: string, tariffa_cent_kg: number, nota: string }} Dati */
/** @typedef {{ id_lotto: string, stato: string, pesate: Pesata[], olio_kg: number } & Dati} Lotto */

/** @type {{ lotti: Lotto[] }} */
const state = {
  lotti: [
    {
      id_lotto: 'L25-017',
      produttore: 'Podere Le Querce',
      cultivar: 'leccino',
      tariffa_cent_kg: 18,
      nota: 'Estrazione a freddo',
      stato: 'molito',
      pesate: [{ numero: 1, lordo_kg: 412, tara_kg: 32, netto_kg: 380 }],
      olio_kg: 54.5,
    },
    {
      id_lotto: 'L25-018',
      produttore: 'Cooperativa Colle Alto',
      cultivar: 'mista',
      tariffa_cent_kg: 16,
      nota: '',
      stato: 'aperto',
      pesate: [{ numero: 1, lordo_kg: 250.5, tara_kg: 20, netto_kg: 230.5 }],
      olio_kg: 0,
    },
  ],
};
let ultimo = 18;
/** The last weighing number given out in each lot. @type {Map<string, number>} */
const contatori = new Map(state.lotti.map((l) => [l.id_lotto, l.pesate.length]));

const LEGGE = { readOnlyHint: true, openWorldHint: false };
const SCRIVE = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };
const ELIMINA = { ...SCRIVE, destructiveHint: true };
const id_lotto = { type: 'string', description: 'Codice del lotto, restituito da apri_lotto' };
const produttore = { type: 'string', minLength: 1, maxLength: 80 };
const cultivar = { type: 'string', enum: ['leccino', 'moraiolo', 'coratina', 'mista'] };
const tariffa_cent_kg = { type: 'integer', minimum: 0, maximum: 100, description: 'Centesimi per kg netto di olive' };
const nota = { type: 'string', maxLength: 200 };
const perId = object({ id_lotto }, 'id_lotto');

/** @param {unknown} risultato */
const ok = (risultato) => ({ esito: 'ok', risultato });
/** @param {number} kg */
const decimi = (kg) => Math.round(kg * 10) / 10;
/** @param {number[]} valori */
const somma = (valori) => decimi(valori.reduce((a, b) => a + b, 0));

/** @param {Lotto} lotto */
function vista(lotto) {
  const olive_kg = somma(lotto.pesate.map((p) => p.netto_kg));
  const base = bug('cost-on-gross') ? somma(lotto.pesate.map((p) => p.lordo_kg)) : olive_kg;
  return { ...lotto, olive_kg, costo_cent: Math.round((Math.round(base * 10) * lotto.tariffa_cent_kg) / 10) };
}

/** @param {string} id @param {string[]} ammessi The statuses that the lot may have; any if none is given. */
function carica(id, ...ammessi) {
  const lotto = state.lotti.find((l) => l.id_lotto === id) ?? refuse(`Lotto ${id} non trovato.`);
  if (ammessi.length > 0 && !ammessi.includes(lotto.stato)) refuse(`Non consentito: il lotto è ${lotto.stato}.`);
  return lotto;
}

serve({
  name: 'frantoio',
  state,
  errorBody: (messaggio) => ({ esito: 'errore', messaggio }),
  tools: [
    {
      name: 'apri_lotto',
      description: 'Apre un lotto di olive per un produttore. La tariffa predefinita è di 18 centesimi al kg.',
      inputSchema: object({ produttore, cultivar, tariffa_cent_kg, nota }, 'produttore', 'cultivar'),
      annotations: SCRIVE,
      flaws: [bug('cultivar-free') && skip('cultivar.enum')],
      /** @param {{ produttore: string, cultivar: string } & Partial<Dati>} args */
      run({ produttore, cultivar, tariffa_cent_kg = 18, nota = '' }) {
        const id_lotto = `L25-${String(++ultimo).padStart(3, '0')}`;
        const dati = { produttore, cultivar, tariffa_cent_kg, nota };
        const lotto = { id_lotto, ...dati, stato: 'aperto', pesate: [], olio_kg: 0 };
        state.lotti.push(lotto);
        return ok(vista(lotto));
      },
    },
    {
      name: 'leggi_lotto',
      description: 'Restituisce un lotto. olive_kg è la somma dei pesi netti; il costo è olive_kg per la tariffa.',
      inputSchema: perId,
      annotations: LEGGE,
      /** @param {{ id_lotto: string }} args */
      run: ({ id_lotto }) => ok(vista(carica(id_lotto))),
    },
    {
      name: 'elenca_lotti',
      description: 'Elenca i lotti, eventualmente solo quelli in un dato stato.',
      inputSchema: object({ stato: { type: 'string', enum: ['aperto', 'molito', 'ritirato', 'annullato'] } }),
      annotations: LEGGE,
      /** @param {{ stato?: string }} args */
      run: ({ stato }) => ok(state.lotti.filter((l) => !stato || l.stato === stato).map(vista)),
    },
    {
      name: 'modifica_lotto',
      description: 'Modifica cultivar, tariffa o nota di un lotto aperto. I campi omessi restano invariati.',
      inputSchema: object({ id_lotto, cultivar, tariffa_cent_kg, nota }, 'id_lotto'),
      annotations: { ...SCRIVE, idempotentHint: true },
      /** @param {{ id_lotto: string } & Partial<Dati>} args */
      run({ id_lotto, cultivar, tariffa_cent_kg, nota }) {
        const lotto = carica(id_lotto, 'aperto');
        lotto.cultivar = cultivar ?? lotto.cultivar;
        lotto.tariffa_cent_kg = tariffa_cent_kg ?? lotto.tariffa_cent_kg;
        lotto.nota = nota ?? (bug('note-wiped') ? '' : lotto.nota);
        return ok(vista(lotto));
      },
    },
    {
      name: 'aggiungi_pesata',
      description: 'Aggiunge una pesata a un lotto aperto. Pesi arrotondati a 0,1 kg; la tara è inferiore al lordo.',
      inputSchema: object(
        {
          id_lotto,
          lordo_kg: { type: 'number', minimum: 1, maximum: 5000 },
          tara_kg: { type: 'number', minimum: 0, maximum: 500, default: 0 },
        },
        'id_lotto',
        'lordo_kg',
      ),
      annotations: SCRIVE,
      /** @param {{ id_lotto: string, lordo_kg: number, tara_kg?: number }} args */
      run(args) {
        const lotto = carica(args.id_lotto, 'aperto');
        const lordo_kg = decimi(args.lordo_kg);
        const tara_kg = decimi(args.tara_kg ?? 0);
        if (tara_kg >= lordo_kg && !bug('tare-not-checked')) refuse('La tara deve essere inferiore al peso lordo.');
        const numero = (bug('weighing-id-reused') ? lotto.pesate.length : (contatori.get(lotto.id_lotto) ?? 0)) + 1;
        contatori.set(lotto.id_lotto, numero);
        const pesata = { numero, lordo_kg, tara_kg, netto_kg: decimi(lordo_kg - tara_kg) };
        lotto.pesate.push(pesata);
        return ok({ pesata, lotto: vista(lotto) });
      },
    },
    {
      name: 'elimina_pesata',
      description: 'Elimina una pesata, indicata dal suo numero (univoco nel lotto). Solo finché il lotto è aperto.',
      inputSchema: object({ id_lotto, numero: { type: 'integer', minimum: 1 } }, 'id_lotto', 'numero'),
      annotations: ELIMINA,
      /** @param {{ id_lotto: string, numero: number }} args */
      run({ id_lotto, numero }) {
        const lotto = bug('remove-after-pressing') ? carica(id_lotto, 'aperto', 'molito') : carica(id_lotto, 'aperto');
        const pesata = lotto.pesate.find((p) => p.numero === numero) ?? refuse(`Pesata ${numero} non trovata.`);
        lotto.pesate = lotto.pesate.filter((p) => p !== pesata);
        return ok(vista(lotto));
      },
    },
    {
      name: 'registra_molitura',
      description: "Porta a molito un lotto aperto con almeno una pesata. L'olio (a 0,1 kg) non può superare le olive.",
      inputSchema: object({ id_lotto, olio_kg: { type: 'number', minimum: 0.1 } }, 'id_lotto', 'olio_kg'),
      annotations: SCRIVE,
      /** @param {{ id_lotto: string, olio_kg: number }} args */
      run({ id_lotto, olio_kg }) {
        const lotto = carica(id_lotto, 'aperto');
        if (lotto.pesate.length === 0) refuse('Il lotto non ha pesate.');
        if (bug('refused-but-pressed')) lotto.stato = 'molito';
        if (olio_kg > vista(lotto).olive_kg) refuse("L'olio non può pesare più delle olive.");
        return ok(vista(Object.assign(lotto, { stato: 'molito', olio_kg: decimi(olio_kg) })));
      },
    },
    {
      name: 'ritira_olio',
      description: "Il produttore paga e ritira l'olio: il lotto passa da molito a ritirato. Definitivo.",
      inputSchema: perId,
      annotations: SCRIVE,
      /** @param {{ id_lotto: string }} args */
      run: ({ id_lotto }) => ok(vista(Object.assign(carica(id_lotto, 'molito'), { stato: 'ritirato' }))),
    },
    {
      name: 'annulla_lotto',
      description: 'Annulla un lotto aperto. Resta in archivio con lo stato annullato.',
      inputSchema: perId,
      annotations: ELIMINA,
      /** @param {{ id_lotto: string }} args */
      run: ({ id_lotto }) => ok(vista(Object.assign(carica(id_lotto, 'aperto'), { stato: 'annullato' }))),
    },
    {
      name: 'riepilogo_produttore',
      description: 'Totali di un produttore (nome esatto), senza i lotti annullati. Da pagare: i lotti moliti.',
      inputSchema: object({ produttore }, 'produttore'),
      annotations: LEGGE,
      /** @param {{ produttore: string }} args */
      run({ produttore }) {
        const lotti = state.lotti
          .filter((l) => (bug('summary-prefix') ? l.produttore.startsWith(produttore) : l.produttore === produttore))
          .filter((l) => l.stato !== 'annullato')
          .map(vista);
        return ok({
          produttore,
          numero_lotti: lotti.length,
          olive_kg: somma(lotti.map((l) => l.olive_kg)),
          olio_kg: somma(lotti.map((l) => l.olio_kg)),
          da_pagare_cent: somma(lotti.filter((l) => l.stato === 'molito').map((l) => l.costo_cent)),
        });
      },
    },
  ],
});
