// Restaurants, reviews, helpful votes and moderation: JSON, kebab-case tools, short hex ids, no annotations.
// Legitimate: one review per author and place; one vote per voter, never the author's; hidden reviews don't count.
import { createHash } from 'node:crypto';
import { enforce, object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'hidden-in-average': 'get-restaurant: hidden reviews count towards avg_stars and review_count, there and in lists',
  'min-stars-exclusive': 'find-restaurants: a restaurant whose average equals min_stars is left out',
  'six-stars': 'post-review: 6 stars are accepted',
  'edit-drops-votes': 'edit-review: the helpful votes are lost',
  'helpful-ascending': 'get-reviews: sort=helpful puts the least helpful first',
  'double-vote': 'vote-helpful: the same voter is counted again',
  'unhide-noop': 'unhide-review: reports success but the review stays hidden',
  'delete-by-author': "delete-review: the author's reviews of other restaurants go too",
});

/** @typedef {{ id: string, name: string, city: string, cuisine: string }} Restaurant */
/** @typedef {{ restaurant_id: string, author: string, stars: number, text: string }} Post */
/** @typedef {{ id: string, hidden: boolean, voters: string[] } & Post} Review */

/** @type {{ restaurants: Restaurant[], reviews: Review[] }} */
const state = {
  restaurants: [
    { id: '9f3a61c2', name: 'Saffron House', city: 'Leeds', cuisine: 'indian' },
    { id: 'c07be514', name: 'Da Peppe', city: 'York', cuisine: 'italian' },
  ],
  reviews: [
    {
      id: 'e41d77a0',
      restaurant_id: '9f3a61c2',
      author: 'kim_eats',
      stars: 5,
      text: 'Best dal in town',
      hidden: false,
      voters: ['raj', 'lou'],
    },
    { id: 'b25c08f9', restaurant_id: 'c07be514', author: 'lou', stars: 3, text: 'Slow', hidden: false, voters: [] },
  ],
};

let made = 0;
const newId = () => createHash('sha1').update(`row ${++made}`).digest('hex').slice(0, 8);

const id = { type: 'string' };
const word = { type: 'string', minLength: 1, maxLength: 60 };
const cuisine = { type: 'string', enum: ['italian', 'indian', 'japanese', 'mexican', 'other'] };
const stars = { type: 'integer', minimum: 1, maximum: 5 };
const text = { type: 'string', maxLength: 2000 };

/** @param {string} id */
const restaurant = (id) => state.restaurants.find((r) => r.id === id) ?? refuse('restaurant not found');
/** @param {string} id */
const review = (id) => state.reviews.find((r) => r.id === id) ?? refuse('review not found');
/** @param {Review} row */
const shown = ({ voters, ...rest }) => ({ ...rest, helpful: voters.length });

/** @param {Restaurant} place */
function rated(place) {
  const rows = state.reviews.filter((r) => r.restaurant_id === place.id && (!r.hidden || bug('hidden-in-average')));
  const sum = rows.reduce((n, r) => n + r.stars, 0);
  const avg_stars = rows.length > 0 ? Math.round((sum * 10) / rows.length) / 10 : null;
  return { ...place, review_count: rows.length, avg_stars };
}

serve({
  name: 'tablenotes',
  state,
  errorBody: (reason) => ({ success: false, reason }),
  tools: [
    {
      name: 'add-restaurant',
      description: 'add a restaurant so people can review it',
      inputSchema: object({ name: word, city: word, cuisine }, 'name', 'city'),
      /** @param {{ name: string, city: string, cuisine?: string }} args */
      run({ name, city, cuisine = 'other' }) {
        const place = { id: newId(), name, city, cuisine };
        state.restaurants.push(place);
        return { success: true, restaurant: rated(place) };
      },
    },
    {
      name: 'get-restaurant',
      description: 'one restaurant, with the count and average (1 decimal, null if none) of its visible reviews',
      inputSchema: object({ restaurant_id: id }, 'restaurant_id'),
      /** @param {{ restaurant_id: string }} args */
      run: ({ restaurant_id }) => rated(restaurant(restaurant_id)),
    },
    {
      name: 'find-restaurants',
      description: 'restaurants by city (any case), cuisine, or avg_stars of at least min_stars. no filters = all',
      inputSchema: object({ city: word, cuisine, min_stars: { type: 'number', minimum: 1, maximum: 5 } }),
      /** @param {{ city?: string, cuisine?: string, min_stars?: number }} args */
      run({ city, cuisine, min_stars }) {
        const results = state.restaurants
          .filter((r) => (!city || r.city.toLowerCase() === city.toLowerCase()) && (!cuisine || r.cuisine === cuisine))
          .map(rated)
          .filter((r) => !min_stars || (r.avg_stars ?? 0) >= min_stars)
          .filter((r) => !bug('min-stars-exclusive') || r.avg_stars !== min_stars);
        return { results };
      },
    },
    {
      name: 'remove-restaurant',
      description: 'remove a restaurant along with all its reviews',
      inputSchema: object({ restaurant_id: id }, 'restaurant_id'),
      /** @param {{ restaurant_id: string }} args */
      run({ restaurant_id }) {
        state.restaurants.splice(state.restaurants.indexOf(restaurant(restaurant_id)), 1);
        state.reviews = state.reviews.filter((r) => r.restaurant_id !== restaurant_id);
        return { success: true };
      },
    },
    {
      name: 'post-review',
      description: 'review a restaurant. each author gets one review per restaurant',
      inputSchema: object({ restaurant_id: id, author: word, stars, text }, 'restaurant_id', 'author', 'stars'),
      flaws: [bug('six-stars') && enforce('stars.maximum', 6)],
      /** @param {Omit<Post, 'text'> & Partial<Post>} args */
      run({ restaurant_id, author, stars, text = '' }) {
        restaurant(restaurant_id);
        const again = state.reviews.some((r) => r.restaurant_id === restaurant_id && r.author === author);
        if (again) refuse('this author already reviewed it, use edit-review');
        const row = { id: newId(), restaurant_id, author, stars, text, hidden: false, voters: [] };
        state.reviews.push(row);
        return { success: true, review: shown(row) };
      },
    },
    {
      name: 'get-reviews',
      description: "a restaurant's reviews, newest or most helpful first. hidden ones only with include_hidden",
      inputSchema: object(
        {
          restaurant_id: id,
          sort: { type: 'string', enum: ['newest', 'helpful'], default: 'newest' },
          include_hidden: { type: 'boolean', default: false },
        },
        'restaurant_id',
      ),
      /** @param {{ restaurant_id: string, sort?: string, include_hidden?: boolean }} args */
      run({ restaurant_id, sort, include_hidden }) {
        restaurant(restaurant_id);
        const rows = state.reviews.filter((r) => r.restaurant_id === restaurant_id && (include_hidden || !r.hidden));
        const results = rows.map(shown).reverse();
        if (sort === 'helpful') results.sort((a, b) => (b.helpful - a.helpful) * (bug('helpful-ascending') ? -1 : 1));
        return { results };
      },
    },
    {
      name: 'edit-review',
      description: 'change stars and/or text. everything else stays',
      inputSchema: object({ review_id: id, stars, text }, 'review_id'),
      /** @param {{ review_id: string, stars?: number, text?: string }} args */
      run({ review_id, stars, text }) {
        const row = review(review_id);
        row.stars = stars ?? row.stars;
        row.text = text ?? row.text;
        if (bug('edit-drops-votes')) row.voters = [];
        return { success: true, review: shown(row) };
      },
    },
    {
      name: 'vote-helpful',
      description: "mark someone else's visible review as helpful. repeat votes by the same voter change nothing",
      inputSchema: object({ review_id: id, voter: word }, 'review_id', 'voter'),
      /** @param {{ review_id: string, voter: string }} args */
      run({ review_id, voter }) {
        const row = review(review_id);
        if (row.hidden) refuse("can't vote on a hidden review");
        if (row.author === voter) refuse("can't vote on your own review");
        if (!row.voters.includes(voter) || bug('double-vote')) row.voters.push(voter);
        return { success: true, helpful: row.voters.length };
      },
    },
    {
      name: 'hide-review',
      description: 'moderation: keep a review out of listings and ratings, without deleting it',
      inputSchema: object({ review_id: id }, 'review_id'),
      /** @param {{ review_id: string }} args */
      run({ review_id }) {
        review(review_id).hidden = true;
        return { success: true };
      },
    },
    {
      name: 'unhide-review',
      description: 'moderation: make a review visible again',
      inputSchema: object({ review_id: id }, 'review_id'),
      /** @param {{ review_id: string }} args */
      run({ review_id }) {
        const row = review(review_id);
        if (!bug('unhide-noop')) row.hidden = false;
        return { success: true };
      },
    },
    {
      name: 'delete-review',
      description: 'delete one review for good',
      inputSchema: object({ review_id: id }, 'review_id'),
      /** @param {{ review_id: string }} args */
      run({ review_id }) {
        const row = review(review_id);
        state.reviews = state.reviews.filter((r) => (bug('delete-by-author') ? r.author !== row.author : r !== row));
        return { success: true };
      },
    },
  ],
});
