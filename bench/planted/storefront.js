// A shop's product catalogue with collections: enveloped JSON, dotted names, chosen slugs, full annotations.
// Legitimate: new products are unpublished; handles never change; deleting a collection keeps its products.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'price-sorted-as-text': 'products.list: sort=price compares prices as strings, so 1000 comes before 200',
  'total-is-page-size': 'products.list: meta.total is the size of the page, not the number of matches',
  'false-filter-ignored': 'products.list: published=false is treated as no filter',
  'update-unpublishes': 'products.update: an update that leaves out published resets it to false',
  'negative-price': 'products.update: a negative priceCents is accepted',
  'collection-stale-copy': 'collections.get: products are shown as they were when added, not as they are now',
  'cascade-products': 'collections.delete: the products in the collection are deleted too',
  'partial-batch': 'collections.addProducts: when one handle is unknown, those before it are added despite the error',
});

/** @typedef {{ title: string, description: string, priceCents: number, published: boolean }} Fields */
/** @typedef {{ handle: string } & Fields} Product */
/** @typedef {{ slug: string, name: string, members: string[] }} Collection */

/** @type {{ products: Product[], collections: Collection[] }} */
const state = {
  products: [
    {
      handle: 'linen-apron',
      title: 'Linen apron',
      description: 'Stonewashed, one size.',
      priceCents: 3400,
      published: true,
    },
    {
      handle: 'oak-board',
      title: 'Oak serving board',
      description: 'Oiled by hand.',
      priceCents: 5200,
      published: true,
    },
  ],
  collections: [{ slug: 'kitchen', name: 'Kitchen', members: ['linen-apron'] }],
};
/** @type {Map<string, Product>} */
const snapshots = new Map();

const READ = { readOnlyHint: true, destructiveHint: false, openWorldHint: false };
const WRITE = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };
const DELETE = { ...WRITE, destructiveHint: true };
const slug = {
  type: 'string',
  pattern: '^[a-z0-9]+(-[a-z0-9]+)*$',
  maxLength: 60,
  description: 'URL-safe key, unique among collections',
};
const handle = { ...slug, description: 'URL-safe key, unique among products' };
const fields = {
  title: { type: 'string', minLength: 1, maxLength: 120 },
  description: { type: 'string', maxLength: 2000 },
  priceCents: { type: 'integer', minimum: 0, maximum: 10000000 },
  published: { type: 'boolean' },
};

/** @param {unknown} data @param {object} [meta] */
const ok = (data, meta) => structuredClone({ success: true, data, meta });
/** @param {string} key */
const product = (key) => state.products.find((p) => p.handle === key) ?? refuse(`No product with handle "${key}"`);
/** @param {string} key */
const collection = (key) => state.collections.find((c) => c.slug === key) ?? refuse(`No collection with slug "${key}"`);
/** @param {Collection} c */
const summary = (c) => ({ slug: c.slug, name: c.name, productCount: c.members.length });
/** @param {string} key */
function drop(key) {
  state.products = state.products.filter((p) => p.handle !== key);
  for (const c of state.collections) c.members = c.members.filter((m) => m !== key);
}

serve({
  name: 'storefront',
  state,
  errorBody: (message) => ({ success: false, error: { message } }),
  tools: [
    {
      name: 'products.create',
      description:
        'Add a product to the catalogue under a handle of your choice. It stays unpublished unless you say otherwise.',
      inputSchema: object({ handle, ...fields }, 'handle', 'title', 'priceCents'),
      annotations: WRITE,
      /** @param {{ handle: string, title: string, priceCents: number } & Partial<Fields>} args */
      run({ handle, title, description = '', priceCents, published = false }) {
        if (state.products.some((p) => p.handle === handle)) refuse(`Handle "${handle}" is taken`);
        state.products.push({ handle, title, description, priceCents, published });
        return ok(product(handle));
      },
    },
    {
      name: 'products.get',
      description: 'Fetch a product by handle.',
      inputSchema: object({ handle }, 'handle'),
      annotations: READ,
      /** @param {{ handle: string }} args */
      run: ({ handle }) => ok(product(handle)),
    },
    {
      name: 'products.list',
      description: 'Page through the catalogue, sorted ascending. meta.total counts the matches on all pages.',
      inputSchema: object({
        published: { type: 'boolean', description: 'true: only published products; false: only unpublished ones' },
        sort: { type: 'string', enum: ['handle', 'price'], default: 'handle' },
        page: { type: 'integer', minimum: 1, default: 1 },
        perPage: { type: 'integer', minimum: 1, maximum: 100, default: 20 },
      }),
      annotations: READ,
      /** @param {{ published?: boolean, sort?: string, page?: number, perPage?: number }} args */
      run({ published, sort = 'handle', page = 1, perPage = 20 }) {
        const any = bug('false-filter-ignored') ? !published : published === undefined;
        const all = state.products
          .filter((p) => any || p.published === published)
          .sort((a, b) => (a.handle < b.handle ? -1 : 1));
        if (sort === 'price')
          all.sort((a, b) =>
            bug('price-sorted-as-text')
              ? `${a.priceCents}`.localeCompare(`${b.priceCents}`)
              : a.priceCents - b.priceCents,
          );
        const items = all.slice((page - 1) * perPage, page * perPage);
        return ok(items, { page, perPage, total: (bug('total-is-page-size') ? items : all).length });
      },
    },
    {
      name: 'products.update',
      description: 'Patch a product. Fields that you omit keep their values.',
      inputSchema: object({ handle, ...fields }, 'handle'),
      annotations: { ...WRITE, idempotentHint: true },
      flaws: [bug('negative-price') && skip('priceCents.minimum')],
      /** @param {{ handle: string } & Partial<Fields>} args */
      run(args) {
        const p = product(args.handle);
        const { title = p.title, description = p.description, priceCents = p.priceCents } = args;
        const published = args.published ?? (bug('update-unpublishes') ? false : p.published);
        return ok(Object.assign(p, { title, description, priceCents, published }));
      },
    },
    {
      name: 'products.delete',
      description: 'Delete a product and take it out of every collection.',
      inputSchema: object({ handle }, 'handle'),
      annotations: DELETE,
      /** @param {{ handle: string }} args */
      run({ handle }) {
        drop(product(handle).handle);
        return ok({ deleted: handle });
      },
    },
    {
      name: 'collections.create',
      description: 'Create an empty collection.',
      inputSchema: object({ slug, name: fields.title }, 'slug', 'name'),
      annotations: WRITE,
      /** @param {{ slug: string, name: string }} args */
      run({ slug, name }) {
        if (state.collections.some((c) => c.slug === slug)) refuse(`Slug "${slug}" is taken`);
        state.collections.push({ slug, name, members: [] });
        return ok(summary(collection(slug)));
      },
    },
    {
      name: 'collections.list',
      description: 'List all collections.',
      inputSchema: object({}),
      annotations: READ,
      run: () => ok(state.collections.map(summary)),
    },
    {
      name: 'collections.get',
      description: 'Fetch a collection with the current details of its products.',
      inputSchema: object({ slug }, 'slug'),
      annotations: READ,
      /** @param {{ slug: string }} args */
      run({ slug }) {
        const c = collection(slug);
        return ok({
          ...summary(c),
          products: c.members.map((m) => (bug('collection-stale-copy') && snapshots.get(`${slug}/${m}`)) || product(m)),
        });
      },
    },
    {
      name: 'collections.addProducts',
      description:
        'Put products in a collection; those already in it are skipped. All or nothing: an unknown handle fails the whole call.',
      inputSchema: object(
        { slug, handles: { type: 'array', minItems: 1, maxItems: 50, items: handle } },
        'slug',
        'handles',
      ),
      annotations: { ...WRITE, idempotentHint: true },
      /** @param {{ slug: string, handles: string[] }} args */
      run({ slug, handles }) {
        const c = collection(slug);
        if (!bug('partial-batch')) handles.forEach(product);
        for (const h of handles) {
          if (c.members.includes(h)) continue;
          snapshots.set(`${slug}/${h}`, { ...product(h) });
          c.members.push(h);
        }
        return ok(summary(c));
      },
    },
    {
      name: 'collections.delete',
      description: 'Delete a collection. Its products stay in the catalogue.',
      inputSchema: object({ slug }, 'slug'),
      annotations: DELETE,
      /** @param {{ slug: string }} args */
      run({ slug }) {
        const c = collection(slug);
        state.collections = state.collections.filter((other) => other !== c);
        if (bug('cascade-products')) c.members.forEach(drop);
        return ok({ deleted: slug });
      },
    },
  ],
});
