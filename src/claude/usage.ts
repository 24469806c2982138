import { compact } from '../core/json.js';

/** Model tokens, and what they cost. */
export interface Usage {
  requests: number;
  /** Without the cached ones. */
  input_tokens: number;
  output_tokens: number;
  cache_read_tokens?: number;
  cache_write_tokens?: number;
  /** An estimate in US dollars. Absent when the model's prices are not known. */
  cost_usd?: number;
}

/** US dollars for a million tokens. */
export interface Prices {
  input: number;
  output: number;
  /** The prices of a whole request whose prompt, cached tokens included, is longer than `tokens`. */
  above?: { tokens: number; input: number; output: number };
}

const LIST_PRICES: Record<string, Prices> = {
  'claude-haiku-5-5': { input: 0.1, output: 0.5, above: { tokens: 100_000, input: 0.5, output: 2.5 } },
  'claude-sonnet-5-6': { input: 2, output: 10 },
};
/** What a cached token costs, as a share of an ordinary one. */
const CACHE = { read: 0.1, write: 1.25 };

/** The list prices of a model, also under a provider's prefix or a dated name. */
export function pricesOf(model: string): Prices | undefined {
  return Object.entries(LIST_PRICES).find(([id]) => model.includes(id))?.[1];
}

export function costOf(usage: Omit<Usage, 'requests'>, prices: Prices): number {
  const { input_tokens, output_tokens, cache_read_tokens = 0, cache_write_tokens = 0 } = usage;
  const prompt = input_tokens + cache_read_tokens + cache_write_tokens;
  const { input, output } = prices.above && prompt > prices.above.tokens ? prices.above : prices;
  const inputs = input_tokens + cache_read_tokens * CACHE.read + cache_write_tokens * CACHE.write;
  return rounded((inputs * input + output_tokens * output) / 1e6);
}

export function addUsage(a: Usage | undefined, b: Usage | undefined): Usage | undefined {
  if (!a || !b) return a ?? b;
  const sum = (key: keyof Usage) => (a[key] ?? 0) + (b[key] ?? 0);
  return compact({
    requests: sum('requests'),
    input_tokens: sum('input_tokens'),
    output_tokens: sum('output_tokens'),
    cache_read_tokens: sum('cache_read_tokens') || undefined,
    cache_write_tokens: sum('cache_write_tokens') || undefined,
    cost_usd: (a.cost_usd ?? b.cost_usd) === undefined ? undefined : rounded(sum('cost_usd')),
  });
}

const rounded = (dollars: number) => Number(dollars.toFixed(9));
