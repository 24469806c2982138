// A beekeepers' register of hives and harvests, in French: JSON in { succes, donnees }, returned string ids.
// Legitimate: weights are rounded to 100 g; deleting a hive deletes its harvests.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'id-reused': 'creer_ruche: the id comes from the number of hives, so after a deletion two hives share one',
  'orphan-harvests': 'supprimer_ruche: the harvests of the hive remain',
  'unknown-hive': 'ajouter_recolte: a harvest is accepted for a hive that does not exist',
  'end-date-exclusive': 'lister_recoltes: harvests on the end date are left out',
  'false-ignored': 'modifier_ruche: reine_marquee cannot be set to false',
  'bad-date': 'ajouter_recolte: any text is accepted as the date',
  'batch-partial': 'deplacer_ruches: when an id is unknown the call fails, but the hives before it have moved',
});

/** @typedef {{ nom: string, emplacement: string, cadres: number, reine_marquee: boolean }} Champs */
/** @typedef {{ id: string } & Champs} Ruche */
/** @typedef {{ id: string, ruche_id: string, date: string, poids_kg: number }} Recolte */

/** @type {{ ruches: Ruche[], recoltes: Recolte[] }} */
const state = {
  ruches: [
    { id: 'RU-001', nom: 'La Dorée', emplacement: 'Verger', cadres: 10, reine_marquee: true },
    { id: 'RU-002', nom: 'Tilleul', emplacement: 'Lisière', cadres: 12, reine_marquee: false },
  ],
  recoltes: [
    { id: 'RE-001', ruche_id: 'RU-001', date: '2024-06-15', poids_kg: 14.2 },
    { id: 'RE-002', ruche_id: 'RU-002', date: '2024-08-03', poids_kg: 9.5 },
  ],
};
let derniereRuche = 2;
let derniereRecolte = 2;

const LIRE = { readOnlyHint: true };
const ECRIRE = { readOnlyHint: false, destructiveHint: false };
const DETRUIRE = { readOnlyHint: false, destructiveHint: true };
const ruche_id = { type: 'string', description: 'Identifiant renvoyé par creer_ruche' };
const date = { type: 'string', format: 'date' };
const champs = {
  nom: { type: 'string', minLength: 1, maxLength: 60 },
  emplacement: { type: 'string', minLength: 1, maxLength: 80 },
  cadres: { type: 'integer', minimum: 1, maximum: 24, description: 'Nombre de cadres' },
  reine_marquee: { type: 'boolean' },
};

/** @param {unknown} donnees */
const ok = (donnees) => ({ succes: true, donnees: structuredClone(donnees) });
/** @param {number} n */
const numero = (n) => String(n).padStart(3, '0');
/** @param {number} kg */
const arrondi = (kg) => Math.round(kg * 10) / 10;
/** @param {string} id */
const charger = (id) => state.ruches.find((r) => r.id === id) ?? refuse(`Ruche introuvable : ${id}`);

serve({
  name: 'ruches',
  state,
  errorBody: (erreur) => ({ succes: false, erreur }),
  tools: [
    {
      name: 'creer_ruche',
      description: 'Enregistre une ruche. Par défaut : 10 cadres, reine non marquée.',
      inputSchema: object(champs, 'nom', 'emplacement'),
      annotations: ECRIRE,
      /** @param {{ nom: string, emplacement: string } & Partial<Champs>} args */
      run({ nom, emplacement, cadres = 10, reine_marquee = false }) {
        const id = `RU-${numero(bug('id-reused') ? state.ruches.length + 1 : ++derniereRuche)}`;
        const ruche = { id, nom, emplacement, cadres, reine_marquee };
        state.ruches.push(ruche);
        return ok(ruche);
      },
    },
    {
      name: 'consulter_ruche',
      description: 'Renvoie une ruche et le poids total de ses récoltes.',
      inputSchema: object({ ruche_id }, 'ruche_id'),
      annotations: LIRE,
      /** @param {{ ruche_id: string }} args */
      run({ ruche_id }) {
        const total = state.recoltes.filter((r) => r.ruche_id === ruche_id).reduce((s, r) => s + r.poids_kg, 0);
        return ok({ ...charger(ruche_id), total_recolte_kg: arrondi(total) });
      },
    },
    {
      name: 'lister_ruches',
      description: "Liste toutes les ruches, ou celles d'un emplacement.",
      inputSchema: object({ emplacement: champs.emplacement }),
      annotations: LIRE,
      /** @param {{ emplacement?: string }} args */
      run: ({ emplacement }) => ok(state.ruches.filter((r) => !emplacement || r.emplacement === emplacement)),
    },
    {
      name: 'modifier_ruche',
      description: 'Modifie les champs fournis. Les autres restent inchangés.',
      inputSchema: object({ ruche_id, ...champs }, 'ruche_id'),
      annotations: { ...ECRIRE, idempotentHint: true },
      /** @param {{ ruche_id: string } & Partial<Champs>} args */
      run({ ruche_id, nom, emplacement, cadres, reine_marquee }) {
        const ruche = charger(ruche_id);
        ruche.nom = nom ?? ruche.nom;
        ruche.emplacement = emplacement ?? ruche.emplacement;
        ruche.cadres = cadres ?? ruche.cadres;
        if (reine_marquee || !bug('false-ignored')) ruche.reine_marquee = reine_marquee ?? ruche.reine_marquee;
        return ok(ruche);
      },
    },
    {
      name: 'deplacer_ruches',
      description: 'Déplace plusieurs ruches. Tout ou rien : si un identifiant est inconnu, aucune ne bouge.',
      inputSchema: object(
        { ruche_ids: { type: 'array', items: ruche_id, minItems: 1, maxItems: 20 }, emplacement: champs.emplacement },
        'ruche_ids',
        'emplacement',
      ),
      annotations: { ...ECRIRE, idempotentHint: true },
      /** @param {{ ruche_ids: string[], emplacement: string }} args */
      run({ ruche_ids, emplacement }) {
        if (!bug('batch-partial')) ruche_ids.forEach(charger);
        return ok([...new Set(ruche_ids)].map((id) => Object.assign(charger(id), { emplacement })));
      },
    },
    {
      name: 'supprimer_ruche',
      description: 'Supprime définitivement une ruche ainsi que toutes ses récoltes.',
      inputSchema: object({ ruche_id }, 'ruche_id'),
      annotations: DETRUIRE,
      /** @param {{ ruche_id: string }} args */
      run({ ruche_id }) {
        state.ruches.splice(state.ruches.indexOf(charger(ruche_id)), 1);
        if (!bug('orphan-harvests')) state.recoltes = state.recoltes.filter((r) => r.ruche_id !== ruche_id);
        return ok({ supprimee: ruche_id });
      },
    },
    {
      name: 'ajouter_recolte',
      description: 'Note une récolte de miel pour une ruche existante. Le poids est arrondi à 0,1 kg.',
      inputSchema: object(
        { ruche_id, date, poids_kg: { type: 'number', minimum: 0.1, maximum: 200 } },
        'ruche_id',
        'date',
        'poids_kg',
      ),
      annotations: ECRIRE,
      flaws: [bug('bad-date') && skip('date.format')],
      /** @param {Omit<Recolte, 'id'>} args */
      run({ ruche_id, date, poids_kg }) {
        if (!bug('unknown-hive')) charger(ruche_id);
        const recolte = { id: `RE-${numero(++derniereRecolte)}`, ruche_id, date, poids_kg: arrondi(poids_kg) };
        state.recoltes.push(recolte);
        return ok(recolte);
      },
    },
    {
      name: 'lister_recoltes',
      description: 'Liste les récoltes, au besoin pour une ruche ou entre deux dates (bornes incluses).',
      inputSchema: object({ ruche_id, du: date, au: date }),
      annotations: LIRE,
      /** @param {{ ruche_id?: string, du?: string, au?: string }} args */
      run({ ruche_id, du, au }) {
        const liste = state.recoltes
          .filter((r) => (ruche_id === undefined || r.ruche_id === ruche_id) && (!du || r.date >= du))
          .filter((r) => !au || (bug('end-date-exclusive') ? r.date < au : r.date <= au));
        return ok(liste);
      },
    },
    {
      name: 'supprimer_recolte',
      description: 'Supprime une récolte saisie par erreur.',
      inputSchema: object({ recolte_id: { type: 'string' } }, 'recolte_id'),
      annotations: DETRUIRE,
      /** @param {{ recolte_id: string }} args */
      run({ recolte_id }) {
        const recolte = state.recoltes.find((r) => r.id === recolte_id) ?? refuse('Récolte introuvable');
        state.recoltes = state.recoltes.filter((r) => r !== recolte);
        return ok({ supprimee: recolte_id });
      },
    },
  ],
});
