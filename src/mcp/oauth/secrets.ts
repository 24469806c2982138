const CARRY_SECRETS: unknown[] = ['tokens', 'saveTokens', 'clientInformation', 'saveClientInformation'];
const SECRET_FIELDS = ['access_token', 'refresh_token', 'id_token', 'client_secret'];

/** Adds the tokens or the client's secret in `carrier` to `secrets`, and hands it back. */
export function collectSecrets<T>(carrier: T, secrets: string[]): T {
  for (const name of SECRET_FIELDS) {
    const value: unknown = Object(carrier)[name];
    if (typeof value === 'string' && value !== '' && !secrets.includes(value)) secrets.push(value);
  }
  return carrier;
}

/** The same OAuth provider, except that each token which passes through it is added to `secrets`. */
export function collectingSecrets<P extends object>(provider: P, secrets: string[]): P {
  const collect = <T>(carrier: T): T => collectSecrets(carrier, secrets);
  // An empty target, since a proxy may not wrap the methods of a frozen object.
  return new Proxy({} as P, {
    has: (_, key) => key in provider,
    get(_, key) {
      const member: unknown = Reflect.get(provider, key);
      if (typeof member !== 'function') return member;
      if (!CARRY_SECRETS.includes(key)) return member.bind(provider);
      return async (...args: unknown[]) => collect(await member.apply(provider, args.map(collect)));
    },
  });
}
