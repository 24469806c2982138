import { each } from './pages.js';

const bank = `
<header><nav aria-label="Bank">${each(
  [
    ['Accounts', 'My accounts'],
    ['Statements', 'Documents'],
    ['Cards', 'Your cards'],
  ],
  ([name, other]) => `<a href="/${name}" intent="click the ${name} link" reword="${other}">${name}</a> `,
)}</nav>
  <button id="leave" intent="click Log out" reword="Sign out|Log off">Log out</button></header>
<main><h1>Payments</h1><p>Balance <b id="balance" intent="read the balance">$2140</b></p>
<form id="transfer"><h2>New transfer</h2>
  <div class="field"><label for="iban">IBAN</label><input id="iban" name="iban" intent="fill the IBAN field" reword="Account number|Recipient IBAN"></div>
  <div class="field"><label for="input-41">Amount</label><input id="input-41" name="amount" type="number" intent="fill the amount field" reword="Amount to send|How much?"></div>
  <div class="field"><label for="input-42">Reference</label><input id="input-42" intent="fill the reference field" reword="Payment reference|Note"></div>
  <label><input type="checkbox" name="repeat" intent="check Repeat monthly" reword="Repeat every month|Standing order"> Repeat monthly</label>
  <button type="reset" intent="click Clear" reword="Reset|Clear form">Clear</button>
  <button data-testid="review" intent="click Review transfer" reword="Review|Continue">Review transfer</button></form>
<h2>Scheduled</h2><table><tbody>${each(
  ['City Water', 'City Power', 'Hill Gym', 'Rent'],
  (name, at) => `
  <tr row="${name}"><th>${name}</th><td>$${40 + at * 35}</td><td><button class="pause" intent="click Pause in the ${name} row" reword="Pause payment|Stop">Pause</button>
    <a href="/payments/${name}" intent="click Change in the ${name} row" reword="Edit|Change payment">Change</a></td></tr>`,
)}</tbody></table></main>`;

/** Pages written after the tuning. Once the healer is changed to suit one, it belongs with the others. */
export const UNSEEN_PAGES = { bank };
