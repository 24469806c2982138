// Pages to change. These attributes are for the benchmark alone, and are taken off before anything is recorded:
// `intent` marks a target, `reword` lists other wordings, and `row` holds the text that names a row or a card.

/** @type {<T>(items: T[], draw: (item: T, index: number) => string) => string} */
export const each = (items, draw) => items.map(draw).join('');

const shop = `
<header class="site-header"><a href="/" class="logo">Northwind</a>
  <nav aria-label="Main"><ul><li><a href="/new" intent="click the New arrivals link" reword="Just arrived|New in">New arrivals</a></li>
    <li><a href="/sale" intent="click the Sale link" reword="Offers|Winter sale">Sale</a></li><li><a href="/help">Help</a></li></ul></nav>
  <form role="search"><input type="search" name="q" id="search" placeholder="Search products" intent="type into the search field" reword="What are you looking for?|Search the shop">
    <button class="btn search-btn" intent="click the search button" reword="Go|Find">Search</button></form>
  <a href="/cart" data-testid="cart-link" intent="open the cart" reword="Basket (2)|Cart (3)">Cart (2)</a></header>
<main><h1>Kitchen</h1>
  <aside><h2>Filters</h2>${each(['In stock', 'Free shipping', 'On sale'], (name) => `<label><input type="checkbox" name="filter" value="${name.toLowerCase()}" intent="check ${name}" reword="${name} only"> ${name}</label>`)}
    <label for="sort">Sort by</label><select id="sort" name="sort" intent="choose from the sort dropdown" reword="Order by|Sort"><option>Price</option><option>Rating</option></select></aside>
  <div class="products">${each(
    ['Steel kettle', 'Steel kettle XL', 'Chef knife', 'Oak board', 'Tea towels', 'Pepper mill'],
    (name, at) => `
    <div class="card" row="${name}"><h3>${name}</h3><p class="price">$${19 + at * 7}.00</p>
      <button class="btn btn-primary add" data-testid="add-to-cart" intent="click Add to cart for ${name}" reword="Add to basket|Add">Add to cart</button>
      <button class="btn wish" aria-label="Add to wishlist" ${at % 2 ? `intent="click the wishlist button for ${name}"` : ''} reword="Save to wishlist|Wishlist">♡</button></div>`,
  )}</div>
  <div class="summary"><span>Subtotal</span> <strong id="subtotal" class="amount" intent="read the subtotal">$104.50</strong>
    <button id="checkout" class="btn btn-primary" intent="click the checkout button" reword="Go to checkout|Buy now">Checkout</button></div></main>
<footer><a href="/help" intent="click the Help link in the footer" reword="Help centre|Support">Help</a> <a href="/returns" intent="click the Returns link" reword="Returns and refunds|Send it back">Returns</a></footer>`;

/** @type {(kind: string) => string} */
const address = (kind) =>
  `<fieldset><legend reword="${kind} details">${kind} address</legend>${each(
    [
      ['Street', 'Street address|Address line 1'],
      ['City', 'Town|City or town'],
      ['Postcode', 'ZIP code|Postal code'],
    ],
    ([name, others]) => `
  <div class="field"><label for="${kind}-${name}">${name}</label><input id="${kind}-${name}" name="${kind}${name}" class="input" intent="fill the ${name} field in ${kind} address" reword="${others}"></div>`,
  )}</fieldset>`;

const settings = `
<header><nav><a href="/home">Home</a> <a href="/logout" intent="click Sign out" reword="Log out|Leave">Sign out</a></nav></header>
<main><h1>Account settings</h1><form id="account">
  <section><h2 reword="About you">Profile</h2>
    <div class="field"><label for="first">First name</label><input id="first" name="first_name" class="input" intent="fill the first name field" reword="Given name|Your first name"></div>
    <div class="field"><label for="last">Last name</label><input id="last" name="last_name" class="input" intent="fill the last name field" reword="Surname|Family name"></div>
    <div class="field"><label for=":r3:">Email</label><input id=":r3:" type="email" class="input" intent="fill the email field" reword="Email address|Work e-mail"></div>
    <div class="field"><label for="bio">Bio</label><textarea id="bio" name="bio" intent="fill the bio field" reword="About me|Short bio"></textarea></div></section>
  ${address('Billing')}${address('Shipping')}
  <section><h2>Notifications</h2>${each(
    [
      ['Weekly digest', 'Weekly summary'],
      ['Product news', 'News about the product'],
      ['Security alerts', 'Security notices'],
    ],
    ([name, other], at) => `
    <div class="field"><label><input type="checkbox" name="notify${at}" intent="check ${name}" reword="${other}"> ${name}</label></div>`,
  )}</section>
  <div class="actions"><button type="button" class="btn" intent="click the cancel button" reword="Discard|Discard changes">Cancel</button>
    <button type="submit" class="btn btn-primary" data-testid="save" intent="click the save button" reword="Save|Update profile|Apply">Save changes</button></div></form>
  <section><h2>Danger zone</h2><button class="btn btn-danger" intent="click Delete account" reword="Remove my account|Close account">Delete account</button></section></main>`;

const admin = `
<aside><nav>${each(
  [
    ['Users', 'Members'],
    ['Teams', 'Groups'],
    ['Audit log', 'Activity log'],
  ],
  ([name, other]) =>
    `<a href="/admin/${name?.slice(0, 5)}" class="nav-link" intent="click the ${name} link" reword="${other}">${name}</a> `,
)}</nav></aside>
<main><h1>Users</h1><div class="toolbar"><input placeholder="Filter users" class="filter" intent="fill the filter field" reword="Filter by name|Search users">
  <button id="invite" class="btn" intent="click Invite user" reword="Invite|Add member">Invite user</button> <button class="btn" intent="click Export CSV" reword="Download CSV|Export">Export CSV</button></div>
<table><thead><tr><th></th><th>Name</th><th>Role</th><th>Seen</th><th></th></tr></thead><tbody>${each(
  ['Ann Lee', 'Ann Leeson', 'Bob Ray', 'Cy Dunn', 'Di Ray', 'Eve Moss'],
  (name, at) => `
  <tr id="row-${at}" row="${name}"><td><input type="checkbox" class="pick" ${at % 2 ? `intent="check the checkbox in ${name}'s row"` : ''}></td><td>${name}</td><td>${at ? 'Editor' : 'Owner'}</td><td>${at + 2} days ago</td>
    <td><button class="btn edit" intent="click the edit button in ${name}'s row" reword="Modify|Edit user">Edit</button> <button class="btn delete" intent="click the delete button in ${name}'s row" reword="Remove|Delete user">Delete</button></td></tr>`,
)}</tbody></table>
<nav aria-label="Pages"><button intent="click Previous" reword="Back|Previous page">Previous</button> <button>1</button> <button intent="click the 2 button">2</button> <button>3</button> <button intent="click Next" reword="Next page|Older">Next</button></nav></main>`;

const dashboard = `
<header><h1 intent="read the Overview heading" reword="Sales overview">Overview</h1>
  <button aria-label="Notifications" class="icon bell" intent="click the notifications button" reword="Alerts|Show notifications">🔔</button>
  <button aria-label="Settings" class="icon cog" data-testid="open-settings" intent="click the settings button" reword="Preferences|Open settings">⚙</button></header>
<main><div role="tablist">${each(
  [
    ['Last 7 days', 'Past 7 days'],
    ['Last 30 days', 'Past 30 days'],
    ['This year', 'Year to date'],
  ],
  ([name, other]) => `<button role="tab" class="tab" intent="click the ${name} tab" reword="${other}">${name}</button>`,
)}</div>
<div class="tiles">${each(
  ['Revenue', 'Refunds', 'Active trials', 'Open tickets'],
  (name, at) => `
  <section class="tile" row="${name}"><h2>${name}</h2><div class="figure" intent="read the figure in ${name}">$${1200 + at * 317}</div>
    <a href="/reports/${name}" intent="click View report in ${name}" reword="See report|Details">View report</a> <button class="refresh" intent="click Refresh in ${name}" reword="Reload|Refresh data">Refresh</button></section>`,
)}</div>
<h2>Tasks</h2><ul class="tasks">${each(
  ['Renew the domain', 'Renew the certificate', 'Call the bank'],
  (name) => `
  <li row="${name}"><span>${name}</span> <button class="done" aria-label="Complete ${name}" intent="click Complete ${name}" reword="Finish ${name}">✓</button></li>`,
)}</ul></main>`;

const signIn = `
<main><section class="panel"><h1 reword="Welcome back">Sign in</h1><form id="login" class="auth">
  <div><label for="mui-1">Email</label><input id="mui-1" name="email" type="email" autocomplete="username" intent="fill the email field in the sign in form" reword="Email address|Username or email"></div>
  <div><label for="mui-2">Password</label><input id="mui-2" name="password" type="password" intent="fill the password field" reword="Your password|Passphrase">
    <button type="button" class="reveal" aria-label="Show password" intent="click Show password" reword="Reveal password">👁</button></div>
  <label><input type="checkbox" name="remember" intent="check Remember me" reword="Keep me signed in|Remember this device"> Remember me</label>
  <button type="submit" class="css-1x2y3z" data-testid="login-submit" intent="click the sign in button" reword="Log in|Continue">Sign in</button>
  <a href="/reset" intent="click the forgot password link" reword="Reset password|Trouble signing in?">Forgot password?</a></form>
  <div class="social">${each(['Google', 'GitHub', 'Apple'], (name) => `<button class="oauth" intent="click Continue with ${name}" reword="Sign in with ${name}|${name}">Continue with ${name}</button>`)}</div>
  <p>No account? <a href="/join" intent="click the sign up link" reword="Create account|Get started">Sign up</a></p></section></main>
<footer><form class="newsletter"><h2>Newsletter</h2><label>Email <input type="email" name="subscriber" intent="fill the email field in Newsletter" reword="Your email"></label>
  <button intent="click Subscribe" reword="Subscribe now|Keep me posted">Subscribe</button></form>
  <a href="/terms" intent="click the Terms link" reword="Terms of use|Legal">Terms</a> <a href="/privacy" intent="click the Privacy link" reword="Privacy policy">Privacy</a></footer>`;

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

/** The pages that the healer was tuned on. */
export const TUNING_PAGES = { shop, settings, admin, dashboard, 'sign-in': signIn, booking, 'help-desk': helpDesk };
