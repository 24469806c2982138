/** What comes along with text from a chat or a web page. A parser's own errors do not name it. */
const PASTED: [sign: RegExp, what: string, fix: string][] = [
  [/^```/, 'a Markdown code fence', 'Remove the ``` lines.'],
  [/^\u00a0/, 'a no-break space', 'Replace each one with an ordinary space.'],
  [/^[“”„‘’]/, 'a curly quote', 'Use straight ones: "like this".'],
];

/** What `text` starts with, if that is one of those. */
export function pastedAtStart(text: string): { what: string; fix: string } | undefined {
  const [, what, fix] = PASTED.find(([sign]) => sign.test(text)) ?? [];
  return what && fix ? { what, fix } : undefined;
}
