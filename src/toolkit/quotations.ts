/** The text with what is inside quotes blanked, so that a pattern finds no keyword there. Every position is the same. */
export const blankQuotes = (text: string, quotation = /"[^"]*"/g) =>
  text.replace(quotation, (quote) => `"${'_'.repeat(quote.length - 2)}"`);

/** The parts of a text between the separators that are outside quotes. */
export function splitOutsideQuotes(text: string, separator: RegExp, quotation?: RegExp): string[] {
  const breaks = [...blankQuotes(text, quotation).matchAll(new RegExp(separator.source, `${separator.flags}g`))];
  const starts = [0, ...breaks.map((found) => found.index + found[0].length)];
  return starts.map((start, at) => text.slice(start, breaks[at]?.index).trim()).filter(Boolean);
}
