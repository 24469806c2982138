import { each } from './pages.js';

const booking = `
<header><a href="/">Skyway</a> <a href="/trips" intent="click the My trips link" reword="Your bookings|Trips">My trips</a>
  <select aria-label="Currency" name="currency" intent="choose from the currency dropdown" reword="Display currency|Prices in"><option>EUR</option></select></header>
<main><h1>Lisbon to Oslo</h1><form id="trip">
  <div class="field"><label for="depart">Departure date</label><input id="depart" type="date" intent="fill the departure date field" reword="Leaving on|Date of departure"></div>
  <div class="field"><label for="return">Return date</label><input id="return" type="date" intent="fill the return date field" reword="Returning on|Date of return"></div>
  ${each(
    [
      ['Economy', 'Economy class'],
      ['Premium economy', 'Premium'],
      ['Business', 'Business class'],
    ],
    ([name, other]) =>
      `<label><input type="radio" name="cabin" value="${name}" intent="check ${name}" reword="${other}"> ${name}</label>`,
  )}
  <button data-testid="find-flights" intent="click Find flights" reword="Search flights|Show results">Find flights</button></form>
<ol class="flights">${each(
  ['SK 4702', 'SK 4720', 'TP 764', 'DY 1787'],
  (name, at) => `
  <li class="flight" row="${name}"><b>${name}</b> <span>Direct</span> <span class="fare">€${140 + at * 23}</span>
    <button class="choose" intent="click Select for ${name}" reword="Choose|Select flight">Select</button>
    <a href="#" class="rules" intent="click Fare rules for ${name}" reword="Fare conditions|Rules">Fare rules</a></li>`,
)}</ol>
<p>Total <strong data-testid="total" intent="read the total">€326</strong></p>
<button class="hold" intent="click Hold this price" reword="Lock this price|Hold price">Hold this price</button>
<button id="book" intent="click Book now" reword="Book|Reserve">Book now</button></main>`;

const helpDesk = `
<nav aria-label="Queues">${each(
  [
    ['Unassigned', 'Not assigned'],
    ['Assigned to me', 'Mine'],
    ['Solved', 'Resolved'],
  ],
  ([name, other], at) =>
    `<a href="/queue/${at}" class="Nav_link__x81Kd" intent="click the ${name} link" reword="${other}">${name}</a> `,
)}</nav>
<main><h1 intent="read the Printer is offline heading">Printer is offline</h1>
<div class="thread">${each(
  ['Mia Holt', 'Raj Patel', 'Tom Weir'],
  (name, at) => `
  <article row="${name}"><header><strong>${name}</strong> <time>${at + 1} hours ago</time></header><p>Tried restarting it ${at + 2} times.</p>
    <button intent="click Quote in ${name}'s comment" reword="Quote reply|Quote this">Quote</button>
    <button aria-label="More actions" class="kebab" intent="click More actions in ${name}'s comment" reword="More|Actions">⋮</button></article>`,
)}</div>
<form class="composer"><textarea name="body" placeholder="Write a reply" intent="fill the reply field" reword="Type your reply|Add a comment"></textarea>
  <label><input type="checkbox" id="ember311" intent="check Internal note" reword="Private note|Internal only"> Internal note</label>
  <button type="button" class="attach" intent="click Attach file" reword="Upload a file|Add attachment">Attach file</button>
  <button type="button" intent="click Save draft" reword="Save as draft|Keep for later">Save draft</button>
  <button data-testid="send-reply" intent="click Send reply" reword="Send|Post reply">Send reply</button></form></main>
<aside><h2>Details</h2><div class="field"><label for="priority">Priority</label><select id="priority" intent="choose from the priority dropdown" reword="Urgency|Ticket priority"><option>Low</option></select></div>
  <div class="field"><label for="react-select-2">Assignee</label><input id="react-select-2" intent="fill the assignee field" reword="Assigned to|Owner"></div>
  <button class="sc-gsTCUz" intent="click Close ticket" reword="Close|Resolve ticket">Close ticket</button> <button class="sc-gsTCUz" intent="click Merge ticket" reword="Merge|Merge with another">Merge ticket</button></aside>`;

/** Pages written after the tuning. Once the healer is changed to suit one, it belongs with the others. */
export const UNSEEN_PAGES = { booking, 'help-desk': helpDesk };
