import { UatError } from '../core/errors.js';
import { compact, type Json, type JsonObject } from '../core/json.js';
import { asText } from '../core/json-text.js';
import { REDACTED, Redactor } from '../core/secrets/redaction.js';
import { withParts } from '../core/secrets/values.js';
import { referencesIn, variableName } from '../core/template.js';
import type { ToolServer } from '../mcp/types.js';
import type { Phase, Plan } from '../plan/types.js';
import { isCleanup, testsIn, variablesUsed } from '../plan/wiring.js';
import { howToGive, secretsInVariables } from '../plan/withheld.js';
import type { JournalHeader } from '../results/files/journal.js';
import type { RunOptions } from './options.js';

/** What a run is given, and what it may say of that. */
export interface Given {
  /** Every real value, by name. */
  values: Record<string, Json>;
  /** The variables that the plan has a use for, without their secrets. */
  recorded: Record<string, Json>;
  redactor: Redactor;
}

/** `withheld` are the secrets that the planner kept out of the plan. What the user gives comes before them. */
export function givenTo(plan: Plan, server: ToolServer, options: RunOptions, withheld: JsonObject = {}): Given {
  const { variables = {}, secrets = {} } = options;
  const open = { ...withheld, ...compact(variables) };
  const isGiven = Object.keys(open).length > 0;
  const sent = isGiven ? testsIn(plan).map(({ parameters, together = [] }) => [parameters, together as Json]) : [];
  const declared = withParts(Object.values(secrets));
  const own = [...declared, ...secretsInVariables(open, sent), ...Object.values(withheld).map(asText)];
  const redactor = new Redactor(() => (own.length > 0 ? own.concat(server.secrets) : server.secrets), declared);
  const used = isGiven ? usedIn(plan.phases) : new Set();
  const recorded = Object.entries(open).filter(([name]) => used.has(name) && !Object.hasOwn(secrets, name));
  return {
    values: { ...open, ...secrets },
    recorded: Object.fromEntries(recorded.map(([name, value]) => [name, withoutSecrets(value, redactor)])),
    redactor,
  };
}

/** A hidden number does not become text, since text and numbers are given again in different ways. */
function withoutSecrets(value: Json, redactor: Redactor): Json {
  const clean = redactor.data(value);
  return typeof clean === typeof value ? clean : { number: REDACTED };
}

/** Refuses to go on from a journal without a secret that is needed, before a test is spent on finding that out. */
export function checkGivenAgain(header: JournalHeader, { values }: Given, phases: Phase[], onlyCleanup = false): void {
  const hidden = Object.keys(header.variables).filter((name) =>
    asText(header.variables[name] ?? '').includes(REDACTED),
  );
  const used = hidden.length > 0 ? usedIn(onlyCleanup ? phases.filter(isCleanup) : phases) : new Set();
  const needed = [...header.secrets, ...hidden.filter((name) => used.has(name))];
  const missing = needed.find((name) => !Object.hasOwn(values, name));
  if (missing === undefined) return;
  throw new UatError('CANNOT_RESUME', `This run needs the secret ${missing}, which no journal keeps.`, {
    suggestion: `To give it again, ${howToGive(missing, header.variables[missing] ?? '')}.`,
  });
}

function usedIn(phases: Phase[]): Set<string> {
  return new Set(
    testsIn({ phases }).flatMap((test) => [
      ...variablesUsed(test),
      ...referencesIn([test.creates ?? {}, test.deletes ?? {}]).map(variableName),
    ]),
  );
}
