// Workflow: a charity's campaigns go draft > live > closed, with donations and refunds. JSON in { success, ... }.
// Legitimate: amounts are rounded to cents; a refunded donation stays listed but no longer counts.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'refund-twice': 'refundDonation: a donation can be refunded again, and is subtracted again',
  'donate-when-closed': 'addDonation: a closed campaign takes donations',
  'remaining-negative': 'getCampaign: remaining goes below 0 once the goal is passed, in every view of a campaign',
  'relaunch-closed': 'launchCampaign: a closed campaign can be made live again',
  'refused-update-applies': 'updateCampaign: when the goal is refused, the title sent with it is changed all the same',
  'donations-unscoped': 'listDonations: with a state filter, donations to other campaigns are listed too',
  'negative-donation': 'addDonation: amounts below the minimum, including negative ones, are accepted',
});

/** @typedef {{ id: number, title: string, goal: number, status: string, raised: number }} Campaign */
/** @typedef {{ id: number, campaignId: number, donor: string, amount: number, state: string }} Donation */

/** @type {{ campaigns: Campaign[], donations: Donation[] }} */
const state = {
  campaigns: [
    { id: 11, title: 'New playground', goal: 8000, status: 'live', raised: 275.5 },
    { id: 12, title: 'Winter coats', goal: 1200, status: 'draft', raised: 0 },
  ],
  donations: [
    { id: 801, campaignId: 11, donor: 'Corner bakery', amount: 250, state: 'received' },
    { id: 802, campaignId: 11, donor: 'Anonymous', amount: 25.5, state: 'received' },
  ],
};
let lastCampaign = 12;
let lastDonation = 802;

const READ = { readOnlyHint: true };
const WRITE = { readOnlyHint: false, destructiveHint: false };
const DESTROY = { readOnlyHint: false, destructiveHint: true };
const campaignId = { type: 'integer', minimum: 1, description: 'The id of the campaign' };
const title = { type: 'string', minLength: 1, maxLength: 120 };
const goal = { type: 'number', minimum: 1, maximum: 1000000, description: 'Rounded to cents' };

/** @param {number} value */
const round = (value) => Math.round(value * 100) / 100;

/** @param {Campaign} campaign */
function view(campaign) {
  const gap = round(campaign.goal - campaign.raised);
  return { ...campaign, remaining: bug('remaining-negative') ? gap : Math.max(0, gap) };
}
/** @param {Campaign} campaign */
const reply = (campaign) => ({ success: true, campaign: view(campaign) });

/** @param {number} id @param {string[]} allowed */
function load(id, ...allowed) {
  const campaign = state.campaigns.find((c) => c.id === id) ?? refuse(`Campaign ${id} not found`);
  if (allowed.length > 0 && !allowed.includes(campaign.status)) refuse(`Campaign ${id} is ${campaign.status}`);
  return campaign;
}

serve({
  name: 'fundraiser',
  state,
  rpcErrors: true,
  errorBody: (message) => ({ success: false, message }),
  tools: [
    {
      name: 'createCampaign',
      description: 'Create a fundraising campaign as a draft.',
      inputSchema: object({ title, goal }, 'title', 'goal'),
      annotations: WRITE,
      /** @param {{ title: string, goal: number }} args */
      run({ title, goal }) {
        const campaign = { id: ++lastCampaign, title, goal: round(goal), status: 'draft', raised: 0 };
        state.campaigns.push(campaign);
        return reply(campaign);
      },
    },
    {
      name: 'getCampaign',
      description: 'Get a campaign. raised sums the unrefunded donations; remaining is the rest, never below 0.',
      inputSchema: object({ campaignId }, 'campaignId'),
      annotations: READ,
      /** @param {{ campaignId: number }} args */
      run: ({ campaignId }) => reply(load(campaignId)),
    },
    {
      name: 'listCampaigns',
      description: 'List campaigns, optionally by status, and what the listed ones have raised together.',
      inputSchema: object({ status: { type: 'string', enum: ['draft', 'live', 'closed'] } }),
      annotations: READ,
      /** @param {{ status?: string }} args */
      run({ status }) {
        const campaigns = state.campaigns.filter((c) => !status || c.status === status).map(view);
        return { success: true, campaigns, totalRaised: round(campaigns.reduce((sum, c) => sum + c.raised, 0)) };
      },
    },
    {
      name: 'updateCampaign',
      description: 'Change the title or goal of a campaign that is not closed. Once live, the goal cannot be lowered.',
      inputSchema: object({ campaignId, title, goal }, 'campaignId'),
      annotations: { ...WRITE, idempotentHint: true },
      /** @param {{ campaignId: number, title?: string, goal?: number }} args */
      run(args) {
        const campaign = load(args.campaignId, 'draft', 'live');
        const title = args.title ?? campaign.title;
        const goal = round(args.goal ?? campaign.goal);
        if (bug('refused-update-applies')) campaign.title = title;
        if (campaign.status === 'live' && goal < campaign.goal) refuse('The goal of a live campaign cannot be lowered');
        return reply(Object.assign(campaign, { title, goal }));
      },
    },
    {
      name: 'launchCampaign',
      description: 'Make a draft campaign live, so that it takes donations.',
      inputSchema: object({ campaignId }, 'campaignId'),
      annotations: WRITE,
      /** @param {{ campaignId: number }} args */
      run({ campaignId }) {
        const campaign = load(campaignId, 'draft', ...(bug('relaunch-closed') ? ['closed'] : []));
        return reply(Object.assign(campaign, { status: 'live' }));
      },
    },
    {
      name: 'closeCampaign',
      description: 'Close a live campaign. This is final: no more donations, refunds or edits.',
      inputSchema: object({ campaignId }, 'campaignId'),
      annotations: DESTROY,
      /** @param {{ campaignId: number }} args */
      run: ({ campaignId }) => reply(Object.assign(load(campaignId, 'live'), { status: 'closed' })),
    },
    {
      name: 'addDonation',
      description: 'Record a donation to a live campaign. The amount is rounded to cents and may pass the goal.',
      inputSchema: object(
        {
          campaignId,
          donor: { type: 'string', minLength: 1, maxLength: 80, default: 'Anonymous' },
          amount: { type: 'number', minimum: 1, maximum: 50000 },
        },
        'campaignId',
        'amount',
      ),
      annotations: WRITE,
      flaws: [bug('negative-donation') && skip('amount.minimum')],
      /** @param {{ campaignId: number, donor?: string, amount: number }} args */
      run({ campaignId, donor = 'Anonymous', amount }) {
        const campaign = load(campaignId, 'live', ...(bug('donate-when-closed') ? ['closed'] : []));
        const donation = { id: ++lastDonation, campaignId, donor, amount: round(amount), state: 'received' };
        state.donations.push(donation);
        campaign.raised = round(campaign.raised + donation.amount);
        return { success: true, donation: { ...donation } };
      },
    },
    {
      name: 'listDonations',
      description: 'List the donations to one campaign, including refunded ones unless you filter by state.',
      inputSchema: object({ campaignId, state: { type: 'string', enum: ['received', 'refunded'] } }, 'campaignId'),
      annotations: READ,
      /** @param {{ campaignId: number, state?: string }} args */
      run({ campaignId, state: wanted }) {
        load(campaignId);
        const own = state.donations.filter((d) => d.campaignId === campaignId);
        const pool = bug('donations-unscoped') && wanted ? state.donations : own;
        return { success: true, donations: pool.filter((d) => !wanted || d.state === wanted).map((d) => ({ ...d })) };
      },
    },
    {
      name: 'refundDonation',
      description: 'Refund a donation in full, once, while its campaign is live. It stays listed as refunded.',
      inputSchema: object({ donationId: { type: 'integer', minimum: 1 } }, 'donationId'),
      annotations: DESTROY,
      /** @param {{ donationId: number }} args */
      run({ donationId }) {
        const donation = state.donations.find((d) => d.id === donationId) ?? refuse(`Donation ${donationId} not found`);
        const campaign = load(donation.campaignId, 'live');
        if (donation.state === 'refunded' && !bug('refund-twice')) refuse('This donation has been refunded already');
        donation.state = 'refunded';
        campaign.raised = round(campaign.raised - donation.amount);
        return { success: true, donation: { ...donation } };
      },
    },
  ],
});
