import { isFractional, isQuantity } from '../../../../contract/draft/names.js';
import type { Call } from '../../../../contract/types.js';
import { callsOf } from '../../../../contract/types.js';
import { fits } from '../../../../schema/fits.js';
import { castFor } from '../../scripts/changes.js';
import { addTwice, gaugesOf } from '../../scripts/gauges.js';
import { quantitiesOf } from '../../scripts/quantities.js';
import type { Script } from '../../scripts/script.js';
import { LENIENT } from '../../scripts/sketch.js';
import type { Law } from '../law.js';
import { promised } from '../law.js';

/** Sums and products of these are inexact in binary, as are a fifth or a tenth of them. */
const INEXACT = [0.1, 0.2, 1.1, 19.99, 8.05];
const NO_NOISE = String.raw`Output does not match /\d\.\d*(0{8}|9{8})\d/`;

/** A total that is said to be rounded is, and grows with the quantity of a part. */
export const prices: Law = {
  phase: 'Workflows',
  wordings: {
    rounding: { fault: '{tool} shows an amount that is not rounded', because: 'money has cents', rank: 'broad' },
    quantity: { fault: '{tool} leaves {subject} out of the total', because: 'a total matches its parts' },
  },
  ofCall(call, scenario, model) {
    if (!call.amounts) return;
    const labels = quantitiesOf(model, call);
    const [price] = model.op(call).parameters.filter((each) => labels.includes(each.label) && isFractional(each));
    if (price && INEXACT.every((value) => fits(price.item, value)))
      scenario('rounds', (script) => rounds(script, call, price.label));
    const [only, other] = model.op(call).parameters.filter(({ label }) => labels.includes(label));
    if (only && !other && isQuantity(only.name) && fits(only.item, 1) && fits(only.item, 3))
      scenario(`counts its ${only.name}`, (script) => counts(script, call, only.label));
  },
};

function rounds(script: Script, call: Call, label: string): void {
  const cast = castFor(script, call);
  const [gauge] = gaugesOf(script, call, cast);
  if (!gauge) return void script.drop();
  const promise = callsOf(gauge.fixture.resource).find(({ promises }) => promises?.rounds !== undefined);
  const owed = promised(promise ?? gauge.view, 'rounds', [NO_NOISE], `Should ${gauge.field} be rounded`);
  for (const value of INEXACT) {
    const write = script.send(call, { ...cast.how, values: { [label]: value } }, LENIENT);
    const test = { law: 'rounding', subject: '', name: 'shows rounded amounts', if_accepted: write };
    script.send(gauge.view, { on: gauge.fixture }, { ...test, ...owed });
  }
}

/** What is added at a price that the call does not give adds more for three than for one. */
function counts(script: Script, call: Call, label: string): void {
  addTwice(script, call, { [label]: 1 }, { [label]: 3 }, (path, start, doubled) => ({
    law: 'quantity',
    subject: label,
    name: 'shows more for three',
    pass_criteria: [`${path} does not equal ${doubled} or ${path} equals ${start}`],
  }));
}
