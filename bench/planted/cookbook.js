// One tool does everything, chosen by `action`, and another must be called first. Ids are slugs made from the name.
// Legitimate oddity: which fields are required depends on the action.
import { enforce, object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'minutes-dropped': 'create does not store minutes',
  'method-cut': 'the method is cut to 500 characters, although 4000 are allowed',
  'name-mojibake': 'the name is decoded with the wrong encoding',
  'false-ignored': 'update ignores vegetarian: false',
  'update-replaces': 'update resets the fields that are not given',
  'delete-stays-listed': 'a deleted recipe stays in the list',
  'unknown-gives-first': 'get returns the first recipe for a slug that does not exist',
  'one-serving-refused': 'servings: 1, the declared minimum, is refused',
  'servings-unbounded': 'the most servings is not enforced',
  'limit-off-by-one': 'list returns one recipe more than limit',
  'cuisine-filter-inverted': 'list returns the recipes of every other cuisine',
  'nan-conversion': 'convert_measure answers NaN for a unit that it does not know',
});

/**
 * @typedef {{ name: string, method: string, servings: number, minutes: number, cuisine: string, vegetarian: boolean }} Fields
 * @typedef {{ slug: string } & Fields} Recipe
 * @typedef {Partial<Recipe> & { limit?: number }} Args
 */

const BLANK = { method: '', servings: 2, minutes: 0, cuisine: 'other', vegetarian: false };
const MILLILITRES = new Map(Object.entries({ ml: 1, l: 1000, tsp: 5, tbsp: 15, cup: 240 }));

/** @type {Recipe[]} */
const recipes = [
  {
    slug: 'dal',
    name: 'Dal',
    method: 'Simmer the lentils.',
    servings: 4,
    minutes: 40,
    cuisine: 'indian',
    vegetarian: true,
  },
  {
    slug: 'ragu',
    name: 'Ragu',
    method: 'Brown, then stew.',
    servings: 6,
    minutes: 180,
    cuisine: 'italian',
    vegetarian: false,
  },
];
/** @type {Recipe[]} */
const staleIndex = [];
let isOpen = false;

/** @param {string | undefined} slug */
function find(slug) {
  if (slug === undefined) refuse('slug is required for this action');
  return recipes.find((recipe) => recipe.slug === slug) ?? refuse(`No recipe "${slug}"`);
}

/** @param {string} name */
function freeSlug(name) {
  const base = (name.toLowerCase().match(/[a-z0-9]+/g) ?? ['recipe']).join('-');
  let slug = base;
  for (let n = 2; recipes.some((recipe) => recipe.slug === slug); n++) slug = `${base}-${n}`;
  return slug;
}

/** The fields that were given, as they are stored. @param {Args} args @returns {Partial<Fields>} */
function given({ name, method, servings, minutes, cuisine, vegetarian }) {
  if (bug('method-cut')) method = method?.slice(0, 500);
  if (bug('name-mojibake')) name &&= Buffer.from(name).toString('latin1');
  const fields = Object.entries({ name, method, servings, minutes, cuisine, vegetarian });
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
}

/** @satisfies {Record<string, (args: Args) => unknown>} */
const actions = {
  create(args) {
    const name = args.name ?? refuse('name is required for the create action');
    const recipe = { slug: freeSlug(name), name, ...BLANK, ...given(args) };
    recipes.push(bug('minutes-dropped') ? { ...recipe, minutes: 0 } : recipe);
    return { status: 'created', slug: recipe.slug };
  },
  get({ slug }) {
    const unknown = slug !== undefined && !recipes.some((recipe) => recipe.slug === slug);
    return unknown && bug('unknown-gives-first') ? recipes[0] : find(slug);
  },
  list({ cuisine, limit = 100 }) {
    const matching = [...recipes, ...staleIndex].filter(
      (recipe) => !cuisine || (recipe.cuisine === cuisine) !== bug('cuisine-filter-inverted'),
    );
    return { recipes: matching.slice(0, bug('limit-off-by-one') ? limit + 1 : limit) };
  },
  update(args) {
    const changes = given(args);
    if (bug('false-ignored') && !changes.vegetarian) delete changes.vegetarian;
    Object.assign(find(args.slug), bug('update-replaces') ? BLANK : {}, changes);
    return { status: 'updated', slug: args.slug };
  },
  delete({ slug }) {
    const removed = recipes.splice(recipes.indexOf(find(slug)), 1);
    if (bug('delete-stays-listed')) staleIndex.push(...removed);
    return { status: 'deleted', slug };
  },
};

/** @param {string} unit */
const millilitres = (unit) =>
  MILLILITRES.get(unit) ??
  (bug('nan-conversion')
    ? Number.NaN
    : refuse(`Unknown unit "${unit}". Use one of: ${[...MILLILITRES.keys()].join(', ')}`));

const unit = { type: 'string', description: 'A unit: ml, l, tsp, tbsp or cup' };

serve({
  name: 'cookbook',
  state: { recipes },
  tools: [
    {
      name: 'open_cookbook',
      description: 'Open the cookbook for this session. Call this before manage_recipes.',
      inputSchema: object({}),
      run() {
        isOpen = true;
        return { status: 'open', recipe_count: recipes.length };
      },
    },
    {
      name: 'manage_recipes',
      description:
        'Work with recipes. create needs name, and returns the slug. get, update and delete need slug. ' +
        'update changes only the given fields. list takes cuisine and limit.',
      inputSchema: object(
        {
          action: { type: 'string', enum: Object.keys(actions) },
          slug: { type: 'string', description: 'Identifies the recipe (get, update, delete)' },
          name: { type: 'string', minLength: 1, maxLength: 100 },
          method: { type: 'string', maxLength: 4000, description: 'How to cook it' },
          servings: { type: 'integer', minimum: 1, maximum: 24 },
          minutes: { type: 'integer', minimum: 0, description: 'Cooking time' },
          cuisine: { type: 'string', enum: ['indian', 'italian', 'mexican', 'other'] },
          vegetarian: { type: 'boolean' },
          limit: { type: 'integer', minimum: 1, default: 100, description: 'The most recipes to return (list)' },
        },
        'action',
      ),
      flaws: [
        bug('one-serving-refused') && enforce('servings.minimum', 2),
        bug('servings-unbounded') && skip('servings.maximum'),
      ],
      /** @param {Args & { action: keyof typeof actions }} args */
      run: (args) =>
        isOpen ? actions[args.action](args) : refuse('The cookbook is closed. Call open_cookbook first.'),
    },
    {
      name: 'convert_measure',
      description: 'Convert an amount between kitchen units of volume.',
      inputSchema: object(
        { amount: { type: 'number', minimum: 0, maximum: 100000 }, from: unit, to: unit },
        'amount',
        'from',
        'to',
      ),
      annotations: { readOnlyHint: true },
      /** @param {{ amount: number, from: string, to: string }} args */
      run: ({ amount, from, to }) => ({ result: `${(amount * millilitres(from)) / millilitres(to)} ${to}` }),
    },
  ],
});
