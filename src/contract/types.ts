export const CONTRACT_VERSION = 1;
export const CONTRACT_FILE = 'uat.contract.yaml';

export const TOOL_RULES = ['reads', 'never', 'unsure'] as const;
/** `reads`: it changes nothing. `never`: no call that we choose goes to it. `unsure`: as if unlisted, but nobody is asked again. */
export type ToolRule = (typeof TOOL_RULES)[number];

/** What the user says about a server. */
export interface Contract {
  contract?: number;
  tools?: Record<string, ToolRule>;
  /** Optional booleans and enums that may be set although they are no fields, as `TOOL.PARAMETER`. */
  switches?: string[];
}

/** The tools that have this rule. */
export function toolsThat(rule: ToolRule, contract: Contract | undefined): string[] {
  return Object.entries(contract?.tools ?? {}).flatMap(([tool, own]) => (own === rule ? tool : []));
}

/** The flag that lists tools under `reads`. */
export const ACCEPT_READS = '--accept-reads';

/** Whether an untested tool needs only that flag. */
export const awaitsAcceptance = ({ fix }: { fix?: string }) => fix?.startsWith(`${ACCEPT_READS} `) === true;
