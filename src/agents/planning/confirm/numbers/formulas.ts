/** The amounts and the lists of one record. */
export interface Row {
  numbers: Map<string, number>;
  lists: Map<string, Map<string, number>[]>;
}

/** A way to work a number out from the other values of a record. */
export interface Formula {
  text: string;
  /** The plain numbers that it uses. */
  uses: string[];
  /** It may have been rounded. */
  rounds?: boolean;
  value(row: Row): number;
}

export const MOST_NUMBERS = 10;

/** A number that prose has after two words is no bare name. */
export const spelt = (where: string) => (where.startsWith('[') ? `response${where}` : where);

const plain = (name: string): Formula => ({
  text: spelt(name),
  uses: [name],
  value: ({ numbers }) => numbers.get(name) ?? Number.NaN,
});

const SIGNS = {
  '+': (a: number, b: number) => a + b,
  '-': (a: number, b: number) => a - b,
  '*': (a: number, b: number) => a * b,
};

const joined = (a: Formula, sign: keyof typeof SIGNS, b: Formula): Formula => ({
  text: `${sign === '*' && / [-+] /.test(a.text) ? `(${a.text})` : a.text} ${sign} ${b.text}`,
  uses: [...a.uses, ...b.uses],
  rounds: sign === '*' || a.rounds,
  value: (row) => SIGNS[sign](a.value(row), b.value(row)),
});

function percent(whole: Formula, rate: Formula): Formula {
  const { text, uses, value } = joined(whole, '*', rate);
  return { text: `${text} / 100`, uses, rounds: true, value: (row) => value(row) / 100 };
}

/** The sums and counts of lists, sums of two or three numbers, products, and percentages. */
export function formulasOver(rows: readonly Row[], names: readonly string[]): Formula[] {
  const terms = names.map(plain);
  const besides = ({ uses }: Formula) => terms.filter((term) => !uses.includes(term.uses[0] ?? ''));
  const later = (term: Formula) => terms.slice(terms.indexOf(term) + 1);
  const gathered = ofLists(rows);
  const sums = gathered.filter(({ text }) => text.startsWith('the sum'));
  const less = terms.flatMap((a) => besides(a).map((b) => joined(a, '-', b)));
  const more = terms.flatMap((a) => later(a).map((b) => joined(a, '+', b)));
  return [
    ...gathered,
    ...less,
    ...more,
    ...terms.flatMap((a) => later(a).map((b) => joined(a, '*', b))),
    ...less.flatMap((two) => besides(two).flatMap((c) => [joined(two, '+', c), joined(two, '-', c)])),
    ...more.flatMap((two) => besides(two).map((c) => joined(two, '+', c))),
    ...sums.flatMap((sum) => terms.flatMap((term) => [joined(sum, '+', term), joined(sum, '-', term)])),
    ...[...terms, ...less].flatMap((whole) => besides(whole).map((rate) => percent(whole, rate))),
  ];
}

function ofLists(rows: readonly Row[]): Formula[] {
  return [...new Set(rows.flatMap(({ lists }) => [...lists.keys()]))].flatMap((list) => {
    const itemsOf = ({ lists }: Row) => lists.get(list) ?? [];
    const parts = [...new Set(rows.flatMap(itemsOf).flatMap((item) => [...item.keys()]))].slice(0, MOST_NUMBERS);
    const productOf = (item: Map<string, number>, names: string[]) =>
      names.reduce((product, name) => product * (item.get(name) ?? Number.NaN), 1);
    const sum = (names: string[]): Formula => ({
      text: `the sum of ${names.map((name) => `${list}[*].${name}`).join(' * ')}`,
      uses: [],
      rounds: names.length > 1,
      value: (row) => itemsOf(row).reduce((total, item) => total + productOf(item, names), 0),
    });
    return [
      ...parts.flatMap((a, i) => parts.slice(i + 1).map((b) => sum([a, b]))),
      ...parts.map((name) => sum([name])),
      { text: `the count of ${list}`, uses: [], value: (row: Row) => itemsOf(row).length },
    ];
  });
}
