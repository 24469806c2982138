// Travel-expense claims: noun-first names, "Label: value" text, one tool for all moves, annotations.
// Legitimate: only OPEN claims can be edited or discarded; paying the whole balance settles a claim.
import { object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'cents-lost': 'claim_item_add: the claimed total grows by the whole euros of the amount only',
  'add-when-accepted': 'claim_item_add: items can be added to an ACCEPTED claim',
  'drop-stale': 'claim_item_drop: the claimed total still includes the dropped item',
  'denied-accepted': 'claim_transition: a DENIED claim can be moved straight to ACCEPTED',
  'reopen-not-saved': 'claim_transition: the move from DENIED to OPEN is reported but not stored',
  'refile-doubles': 'claim_transition: filing a claim a second time adds its items to the claimed total again',
  'pay-unaccepted': 'claim_reimburse: a claim that is only FILED can be paid',
  'overpay-in-parts': 'claim_reimburse: the amount is checked against the claimed total instead of the balance',
  'refused-payment-booked': 'claim_reimburse: a payment over the balance is refused, but has already been booked',
  'paid-overwritten': 'claim_reimburse: a second payment replaces the reimbursed total instead of adding to it',
  'discard-any': 'claim_discard: claims that are no longer OPEN can be discarded',
});

/** @typedef {{ no: number, label: string, cents: number }} Item */
/** @typedef {{ ref: string, traveller: string, trip: string, stage: string, items: Item[], claimed: number, paid: number, filings: number }} Claim */

/** @type {{ claims: Claim[] }} */
const state = {
  claims: [
    {
      ref: 'TC-310',
      traveller: 'Ines Duarte',
      trip: 'Lyon trade fair',
      stage: 'ACCEPTED',
      items: [{ no: 1, label: 'Hotel', cents: 38400 }],
      claimed: 38400,
      paid: 10000,
      filings: 1,
    },
    {
      ref: 'TC-311',
      traveller: 'Tom Berg',
      trip: 'Oslo audit',
      stage: 'OPEN',
      items: [],
      claimed: 0,
      paid: 0,
      filings: 0,
    },
  ],
};
let lastClaim = 311;
let lastItem = 1;

/** @type {Record<string, string[]>} */
const MOVES = {
  OPEN: ['FILED'],
  FILED: ['OPEN', 'ACCEPTED', 'DENIED'],
  ACCEPTED: [],
  DENIED: bug('denied-accepted') ? ['OPEN', 'ACCEPTED'] : ['OPEN'],
  SETTLED: [],
};
const claimRef = { type: 'string', description: 'Reference of the claim, as given by claim_open' };
const text = { type: 'string', minLength: 1, maxLength: 100, pattern: '^[^\\r\\n]*$' };
const amount = { type: 'number', minimum: 0.01, maximum: 50000, description: 'EUR, rounded to the cent' };

/** @param {number} cents */
const eur = (cents) => `${(cents / 100).toFixed(2)} EUR`;
/** @param {string} ref */
const claimOf = (ref) => state.claims.find((claim) => claim.ref === ref) ?? refuse(`unknown claim ${ref}`);

/** @param {Claim} claim @param {string} stage */
function demand(claim, stage) {
  if (claim.stage !== stage) refuse(`${claim.ref} is ${claim.stage}, must be ${stage}`);
}

/** @param {Claim} claim */
const sheet = (claim) =>
  [
    `Claim: ${claim.ref}`,
    `Traveller: ${claim.traveller}`,
    `Trip: ${claim.trip}`,
    `Stage: ${claim.stage}`,
    `Items: ${claim.items.length}`,
    ...claim.items.map((item) => `  #${item.no} ${item.label}: ${eur(item.cents)}`),
    `Claimed: ${eur(claim.claimed)}`,
    `Reimbursed: ${eur(claim.paid)}`,
    `Balance: ${eur(claim.claimed - claim.paid)}`,
  ].join('\n');

serve({
  name: 'claims',
  state,
  errorBody: (message) => `Refused: ${message}`,
  tools: [
    {
      name: 'claim_open',
      description: 'Starts a travel-expense claim, in stage OPEN and without items.',
      inputSchema: object({ traveller: text, trip: text }, 'traveller', 'trip'),
      annotations: { readOnlyHint: false, destructiveHint: false },
      /** @param {{ traveller: string, trip: string }} args */
      run({ traveller, trip }) {
        const ref = `TC-${++lastClaim}`;
        state.claims.push({ ref, traveller, trip, stage: 'OPEN', items: [], claimed: 0, paid: 0, filings: 0 });
        return sheet(claimOf(ref));
      },
    },
    {
      name: 'claim_view',
      description: 'Shows a claim. Claimed is the sum of its items; Balance is Claimed less Reimbursed.',
      inputSchema: object({ claimRef }, 'claimRef'),
      annotations: { readOnlyHint: true },
      /** @param {{ claimRef: string }} args */
      run: ({ claimRef }) => sheet(claimOf(claimRef)),
    },
    {
      name: 'claim_index',
      description: 'Shows all claims, or those in one stage.',
      inputSchema: object({ stage: { type: 'string', enum: Object.keys(MOVES) } }),
      annotations: { readOnlyHint: true },
      /** @param {{ stage?: string }} args */
      run({ stage }) {
        const claims = state.claims.filter((claim) => !stage || claim.stage === stage);
        return [`Claims: ${claims.length}`, ...claims.map(sheet)].join('\n\n');
      },
    },
    {
      name: 'claim_item_add',
      description: 'Puts an expense on a claim. OPEN claims only.',
      inputSchema: object({ claimRef, label: text, amount }, 'claimRef', 'label', 'amount'),
      annotations: { readOnlyHint: false, destructiveHint: false },
      /** @param {{ claimRef: string, label: string, amount: number }} args */
      run({ claimRef, label, amount }) {
        const claim = claimOf(claimRef);
        if (!(bug('add-when-accepted') && claim.stage === 'ACCEPTED')) demand(claim, 'OPEN');
        const cents = Math.round(amount * 100);
        claim.items.push({ no: ++lastItem, label, cents });
        claim.claimed += bug('cents-lost') ? Math.trunc(amount) * 100 : cents;
        return `Added item: #${lastItem}\n${sheet(claim)}`;
      },
    },
    {
      name: 'claim_item_drop',
      description: 'Takes an expense off a claim. OPEN claims only.',
      inputSchema: object(
        { claimRef, itemNo: { type: 'integer', description: 'The number after #' } },
        'claimRef',
        'itemNo',
      ),
      annotations: { readOnlyHint: false, destructiveHint: true },
      /** @param {{ claimRef: string, itemNo: number }} args */
      run({ claimRef, itemNo }) {
        const claim = claimOf(claimRef);
        demand(claim, 'OPEN');
        const item = claim.items.find(({ no }) => no === itemNo) ?? refuse(`${claimRef} has no item #${itemNo}`);
        claim.items.splice(claim.items.indexOf(item), 1);
        if (!bug('drop-stale')) claim.claimed -= item.cents;
        return sheet(claim);
      },
    },
    {
      name: 'claim_transition',
      description:
        'Moves a claim to another stage. Allowed: OPEN -> FILED (needs an item); FILED -> ACCEPTED, DENIED or OPEN; DENIED -> OPEN. Anything else is refused.',
      inputSchema: object(
        { claimRef, to: { type: 'string', enum: ['OPEN', 'FILED', 'ACCEPTED', 'DENIED'] } },
        'claimRef',
        'to',
      ),
      annotations: { readOnlyHint: false, destructiveHint: true },
      /** @param {{ claimRef: string, to: string }} args */
      run({ claimRef, to }) {
        const claim = claimOf(claimRef);
        if (!MOVES[claim.stage]?.includes(to)) refuse(`${claimRef} cannot go from ${claim.stage} to ${to}`);
        if (to === 'FILED') {
          if (claim.items.length === 0) refuse(`${claimRef} has no items`);
          if (++claim.filings > 1 && bug('refile-doubles')) for (const item of claim.items) claim.claimed += item.cents;
        }
        if (!(bug('reopen-not-saved') && claim.stage === 'DENIED')) claim.stage = to;
        return sheet({ ...claim, stage: to });
      },
    },
    {
      name: 'claim_reimburse',
      description:
        'Books a full or partial payment on an ACCEPTED claim, up to its balance. At balance 0 the claim is SETTLED.',
      inputSchema: object({ claimRef, amount }, 'claimRef', 'amount'),
      annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: false },
      /** @param {{ claimRef: string, amount: number }} args */
      run({ claimRef, amount }) {
        const claim = claimOf(claimRef);
        if (!(bug('pay-unaccepted') && claim.stage === 'FILED')) demand(claim, 'ACCEPTED');
        const cents = Math.round(amount * 100);
        const balance = claim.claimed - claim.paid;
        if (cents > (bug('overpay-in-parts') ? claim.claimed : balance)) {
          if (bug('refused-payment-booked')) claim.paid += cents;
          refuse(`${eur(cents)} is more than the balance of ${eur(balance)}`);
        }
        claim.paid = bug('paid-overwritten') ? cents : claim.paid + cents;
        if (claim.paid >= claim.claimed) claim.stage = 'SETTLED';
        return sheet(claim);
      },
    },
    {
      name: 'claim_discard',
      description: 'Deletes a claim for good. OPEN claims only; all others are kept for the audit.',
      inputSchema: object({ claimRef }, 'claimRef'),
      annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: true },
      /** @param {{ claimRef: string }} args */
      run({ claimRef }) {
        const claim = claimOf(claimRef);
        if (!bug('discard-any')) demand(claim, 'OPEN');
        state.claims.splice(state.claims.indexOf(claim), 1);
        return `Discarded: ${claimRef}`;
      },
    },
  ],
});
