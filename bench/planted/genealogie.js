// A family tree, in French: { succes, resultat } envelopes, camelCase, GEDCOM-like ids.
// Legitimate: surnames are stored in capitals; linking a parent twice changes nothing.
import { object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'cycle-indirect':
    'lierParent: only direct cycles are refused, so a grandchild can become a parent of its grandparent',
  'trois-parents': 'lierParent: a third parent is accepted',
  'lien-orphelin': 'supprimerPersonne: the deleted person stays among the parents of their children',
  'delier-tous': 'delierParent: both parents are unlinked',
  'deces-avant-naissance':
    'modifierPersonne: the years are only compared when both are sent, so death can precede birth',
  'null-ignore': 'modifierPersonne: an anneeDeces of null does not clear the year',
  'accents-perdus': 'creerPersonne: accented letters in the first name are stored garbled',
  'generation-en-trop': 'listerAncetres: one generation more than asked for is returned',
});

/** @typedef {{ prenom: string, nom: string, anneeNaissance: number, anneeDeces: number | null }} Etat */
/** @typedef {{ id: string, parents: string[] } & Etat} Personne */

/** @type {{ personnes: Personne[] }} */
const state = {
  personnes: [
    { id: 'I0001', prenom: 'Émile', nom: 'ROCHAT', anneeNaissance: 1902, anneeDeces: 1979, parents: [] },
    { id: 'I0002', prenom: 'Louise', nom: 'FAVRE', anneeNaissance: 1906, anneeDeces: 1991, parents: [] },
    {
      id: 'I0003',
      prenom: 'Hélène',
      nom: 'ROCHAT',
      anneeNaissance: 1934,
      anneeDeces: null,
      parents: ['I0001', 'I0002'],
    },
    { id: 'I0004', prenom: 'Marc', nom: 'BESSON', anneeNaissance: 1961, anneeDeces: null, parents: ['I0003'] },
  ],
};
let serie = 4;

const LIRE = { readOnlyHint: true };
const ECRIRE = { readOnlyHint: false, destructiveHint: false };
const EFFACER = { readOnlyHint: false, destructiveHint: true };
const id = { type: 'string', description: 'Identifiant de la personne, par ex. I0003' };
const texte = { type: 'string', minLength: 1, maxLength: 60 };
const annee = { type: 'integer', minimum: 1000, maximum: 2100 };
const etat = { prenom: texte, nom: texte, anneeNaissance: annee, anneeDeces: { ...annee, type: ['integer', 'null'] } };
const lien = object({ enfantId: id, parentId: id }, 'enfantId', 'parentId');

/** @param {unknown} resultat */
const ok = (resultat) => ({ succes: true, resultat });
/** @param {string} cle */
const personne = (cle) => state.personnes.find((p) => p.id === cle) ?? refuse(`Personne introuvable : ${cle}`);
/** @param {number | undefined} naissance @param {number | null | undefined} deces */
const verifier = (naissance, deces) =>
  naissance && deces && deces < naissance && refuse('Le décès ne peut pas précéder la naissance.');
/** @param {Personne} depart @param {number} generations */
function ancetres(depart, generations) {
  /** @type {Set<Personne>} */
  const vus = new Set();
  for (let rang = [depart]; rang.length && generations-- > 0; ) {
    const ids = rang.flatMap((p) => p.parents);
    rang = state.personnes.filter((p) => ids.includes(p.id) && !vus.has(p));
    for (const p of rang) vus.add(p);
  }
  return [...vus];
}

serve({
  name: 'genealogie',
  state,
  errorBody: (erreur) => ({ succes: false, erreur }),
  tools: [
    {
      name: 'creerPersonne',
      description:
        'Ajoute une personne. Le nom de famille est enregistré en majuscules. Le décès ne peut pas précéder la naissance.',
      inputSchema: object(etat, 'prenom', 'nom', 'anneeNaissance'),
      annotations: ECRIRE,
      /** @param {Etat} args */
      run({ prenom, nom, anneeNaissance, anneeDeces = null }) {
        verifier(anneeNaissance, anneeDeces);
        if (bug('accents-perdus')) prenom = Buffer.from(prenom).toString('latin1');
        const p = {
          id: `I${String(++serie).padStart(4, '0')}`,
          prenom,
          nom: nom.toUpperCase(),
          anneeNaissance,
          anneeDeces,
          parents: [],
        };
        state.personnes.push(p);
        return ok(p);
      },
    },
    {
      name: 'lirePersonne',
      description: "Renvoie la fiche d'une personne avec les identifiants de ses parents.",
      inputSchema: object({ id }, 'id'),
      annotations: LIRE,
      /** @param {{ id: string }} args */
      run: ({ id }) => ok(personne(id)),
    },
    {
      name: 'chercherPersonnes',
      description:
        'Cherche un texte dans le prénom ou le nom, sans tenir compte de la casse. Sans texte, renvoie tout le monde.',
      inputSchema: object({ texte }),
      annotations: LIRE,
      /** @param {{ texte?: string }} args */
      run: ({ texte = '' }) =>
        ok(state.personnes.filter((p) => [p.prenom, p.nom].some((n) => n.toUpperCase().includes(texte.toUpperCase())))),
    },
    {
      name: 'modifierPersonne',
      description:
        "Modifie les champs fournis (le nom passe en majuscules). anneeDeces à null efface l'année. Le décès ne peut pas précéder la naissance.",
      inputSchema: object({ id, ...etat }, 'id'),
      annotations: EFFACER,
      /** @param {{ id: string } & Partial<Etat>} args */
      run({ id, prenom, nom, anneeNaissance, anneeDeces }) {
        const p = personne(id);
        const naissance = anneeNaissance ?? p.anneeNaissance;
        const deces =
          anneeDeces === undefined || (anneeDeces === null && bug('null-ignore')) ? p.anneeDeces : anneeDeces;
        if (bug('deces-avant-naissance')) verifier(anneeNaissance, anneeDeces);
        else verifier(naissance, deces);
        return ok(
          Object.assign(p, {
            prenom: prenom ?? p.prenom,
            nom: nom?.toUpperCase() ?? p.nom,
            anneeNaissance: naissance,
            anneeDeces: deces,
          }),
        );
      },
    },
    {
      name: 'supprimerPersonne',
      description: 'Supprime une personne et tous ses liens de parenté. Ses enfants sont conservés.',
      inputSchema: object({ id }, 'id'),
      annotations: EFFACER,
      /** @param {{ id: string }} args */
      run({ id }) {
        state.personnes.splice(state.personnes.indexOf(personne(id)), 1);
        if (!bug('lien-orphelin')) for (const p of state.personnes) p.parents = p.parents.filter((x) => x !== id);
        return ok({ supprime: id });
      },
    },
    {
      name: 'lierParent',
      description:
        'Déclare un parent. Deux parents au plus, et nul ne peut être son propre ancêtre. Les années ne sont pas comparées. Un lien déjà présent ne change rien.',
      inputSchema: lien,
      annotations: { ...ECRIRE, idempotentHint: true },
      /** @param {{ enfantId: string, parentId: string }} args */
      run({ enfantId, parentId }) {
        const [enfant, parent] = [personne(enfantId), personne(parentId)];
        if (enfant.parents.includes(parentId)) return ok(enfant);
        if (enfant === parent || ancetres(parent, bug('cycle-indirect') ? 1 : Infinity).includes(enfant))
          refuse('Ce lien créerait un cycle.');
        if (enfant.parents.length >= (bug('trois-parents') ? 3 : 2)) refuse('Cette personne a déjà deux parents.');
        enfant.parents.push(parentId);
        return ok(enfant);
      },
    },
    {
      name: 'delierParent',
      description: "Retire le lien entre un enfant et l'un de ses parents.",
      inputSchema: lien,
      annotations: EFFACER,
      /** @param {{ enfantId: string, parentId: string }} args */
      run({ enfantId, parentId }) {
        const enfant = personne(enfantId);
        if (!enfant.parents.includes(parentId)) refuse("Ce lien n'existe pas.");
        enfant.parents = bug('delier-tous') ? [] : enfant.parents.filter((x) => x !== parentId);
        return ok(enfant);
      },
    },
    {
      name: 'listerEnfants',
      description: "Liste les enfants d'une personne.",
      inputSchema: object({ id }, 'id'),
      annotations: LIRE,
      /** @param {{ id: string }} args */
      run({ id }) {
        personne(id);
        return ok(state.personnes.filter((p) => p.parents.includes(id)));
      },
    },
    {
      name: 'listerAncetres',
      description: 'Liste les ancêtres sur le nombre de générations demandé (1 = les parents).',
      inputSchema: object({ id, generations: { type: 'integer', minimum: 1, maximum: 20, default: 3 } }, 'id'),
      annotations: LIRE,
      /** @param {{ id: string, generations?: number }} args */
      run: ({ id, generations = 3 }) => ok(ancetres(personne(id), generations + (bug('generation-en-trop') ? 1 : 0))),
    },
  ],
});
