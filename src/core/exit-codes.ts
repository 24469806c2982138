/** What the command's exit code says. Only `failed` blames the server. */
export const EXIT = { passed: 0, failed: 1, misused: 2, undecided: 3, interrupted: 130 } as const;
