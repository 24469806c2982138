import { claimsOf, refusedIn, unlistedMoves } from '../../contract/draft/claims.js';
import { readMoves } from '../../contract/notation.js';
import type { Call } from '../../contract/types.js';
import { ROLES } from '../../contract/types.js';
import { asText } from '../../core/json-text.js';
import { changesOf } from './changes.js';
import type { Model } from './model.js';

/** Adds to each call what its description promises. Nothing here comes from how the server behaved. */
export function addClaims(model: Model): void {
  for (const resource of model.resources.values()) {
    const fields = [...model.fieldsOf(resource).values()];
    for (const role of ROLES) for (const call of resource[role]) promise(call, claimsOf(model.op(call), role, fields));
    const moves = readMoves(resource.states);
    const states = [...new Set([asText(resource.states?.start ?? ''), ...moves.map(({ to }) => to)])];
    for (const { call, name } of resource.states ? changesOf(model, resource) : []) {
      const target = moves.find((move) => move.call === name && move.from !== move.to)?.to;
      const refused = !call.name
        ? refusedIn(model.op(call), states, target)
        : target
          ? unlistedMoves(model.op(call), states, target)
          : [];
      const refusals = [...refused].map(([state, words]) => [`refused when ${state}`, words]);
      promise(call, Object.fromEntries(refusals));
    }
  }
}

function promise(call: Call, claims: NonNullable<Call['promises']>): void {
  if (Object.keys(claims).length > 0) call.promises = { ...claims, ...call.promises };
}
