import { strToU8, zipSync } from 'fflate';
import { stringify } from 'yaml';
import { serve } from './loopback.js';

export const part = (name: string, type: string, formulas = {}, children = []) => ({ name, type, formulas, children });

/** An app for orders, with a screen behind a condition and one that nothing leads to. */
export const ORDERS = [
  part('HomeScreen', 'screen', {}, [
    part('Heading', 'label', { Text: '"Our ""open"" orders"' }),
    part('SearchBox', 'text', { HintText: '"Find an order"' }),
    part(
      'Gallery1',
      'gallery',
      { Items: 'Search(Orders, SearchBox.Text, Title)', OnSelect: "Navigate('Order Details')" },
      [
        part('Bin', 'icon', { OnSelect: "Remove(Orders, ThisItem); Navigate('Order Details')" }),
        part('Title1', 'label', { Text: 'ThisItem.Title', OnSelect: 'Select(Parent)' }),
      ],
    ),
    part('AdminButton', 'button', { Text: '"Admin"', OnSelect: 'If(isAdmin, Navigate(AdminScreen))' }),
    part('Help', 'button', { OnSelect: '// Navigate(Attic)\nNotify("Navigate(Attic) ""Back()"""); /* Back() */' }),
  ]),
  part('Order Details', 'screen', {}, [
    part('DetailsHeading', 'label', { Text: '"Order"' }),
    part('Form1', 'form', { OnSuccess: 'Back()' }, [part('NoteInput', 'text')]),
    part('Status', 'dropdown'),
    part('IconAccept', 'icon', { OnSelect: 'SubmitForm(Form1)' }),
    part('BackArrow', 'icon', { OnSelect: 'Back()' }),
  ]),
  part('AdminScreen', 'screen', {}, [part('AdminHeading', 'label', { Text: '"Settings"' })]),
  part('Attic', 'screen'),
];

const SOURCES = [
  { Name: 'Orders', Type: 'ConnectedDataSourceInfo', ApiId: '/providers/microsoft.powerapps/apis/shared_sql' },
  { Name: 'Colours', Type: 'OptionSetInfo' },
  { Name: 'Active', Type: 'ViewInfo' },
  { Name: 'Sample', Type: 'StaticDataSourceInfo', IsSampleData: true },
];

/** An `.msapp` as Studio writes it: with backslashes, and with file names that do not follow the order of screens. */
export function msapp(screens = ORDERS, appFormulas = {}) {
  const control = ({ name, type, formulas, children }, Index) => ({
    Name: name,
    Index,
    Template: { Name: type },
    Rules: Object.entries(formulas).map(([Property, InvariantScript]) => ({ Property, InvariantScript })),
    Children: children.map(control),
  });
  const tops = [...screens, part('App', 'appinfo', appFormulas)].map(control).reverse();
  const files = [
    ...tops.map((TopParent, at) => [`Controls\\${at}.json`, { TopParent }]),
    ['References\\DataSources.json', { DataSources: SOURCES }],
  ];
  return zipSync(Object.fromEntries(files.map(([name, json]) => [name, strToU8(`\ufeff${JSON.stringify(json)}`)])));
}

export function paYaml({ name, formulas, children }) {
  const properties = (all) => Object.fromEntries(Object.entries(all).map(([key, formula]) => [key, `=${formula}`]));
  const control = (one) => ({
    [one.name]: {
      Control: one.type === 'text' ? 'Classic/TextInput@2.3.2' : `${one.type}@1.0.0`,
      Properties: properties(one.formulas),
      Children: one.children.map(control),
    },
  });
  return stringify({ Screens: { [name]: { Properties: properties(formulas), Children: children.map(control) } } });
}

const SCREENS = `<script>
  const show = (name) => { for (const one of document.body.children) one.hidden = one.dataset.controlName !== name; };
  fetch('/apim/sql/1/items');
  setTimeout(() => document.body.innerHTML = document.querySelector('template').innerHTML, 200);
</script><template>
<div data-control-name="HomeScreen">
  <div data-control-name="Heading">Our "open" orders</div>
  <div data-control-name="SearchBox"><input placeholder="Find an order"></div>
  <div data-control-name="Gallery1">${['Pens', 'Ink'].map((title) => `<div><div data-control-name="Title1" onclick="show('Order Details')">${title}</div></div>`).join('')}</div>
  <div data-control-name="AdminButton"><button onclick="fetch('/write')">Admin</button></div>
</div>
<div data-control-name="Order Details" hidden>
  <div data-control-name="DetailsHeading">Order</div>
  <div data-control-name="Form1"><div data-control-name="NoteInput"><textarea></textarea></div></div>
  <div data-control-name="Status"><button aria-haspopup="listbox" onclick="choices.hidden = false">Open</button></div>
  <div id="choices" role="listbox" hidden><div role="option" onclick="choices.hidden = true">Won't ship</div></div>
  <div data-control-name="IconAccept" onclick="fetch('/write').then(() => show('HomeScreen'))">✓</div>
  <div data-control-name="BackArrow" onclick="show('HomeScreen')">←</div>
</div></template>`;

/** {@link ORDERS} on a page built to the player's conventions. `/private` wants the cookie `session=open-sesame`. */
export function playerPage(path: string, cookie = ''): string {
  if (path === '/screens')
    return `<!doctype html><meta charset="utf-8"><style>button { width: 100% }</style><body>${SCREENS}`;
  if (path === '/private' && cookie !== 'session=open-sesame') return '<h1>Sign in</h1><input name="loginfmt">';
  if (path === '/plain') return '<h1>Not an app</h1>';
  return '<iframe name="fullscreen-app-host" src="/screens" width="900" height="600"></iframe>';
}

export async function player() {
  const asked: string[] = [];
  const { url } = await serve((request, response) => {
    asked.push(request.url);
    response.writeHead(200, { 'content-type': 'text/html' }).end(playerPage(request.url, request.headers.cookie));
  });
  return { url, asked };
}
