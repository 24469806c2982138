// Workflow: a college's hardship and travel funds, whose applications are awarded and paid. Bare JSON, annotated.
// Legitimate: fund codes are folded to upper case; a withdrawn application stays on file.
import { enforce, object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'duplicate-by-case': 'createFund: a code that exists is accepted again when it is written in lower case',
  'budget-below-committed': 'setFundBudget: the budget can be lowered under what is committed',
  'orphan-applications': 'deleteFund: a fund that has applications is deleted, and they point to nothing',
  'purpose-limit-short': 'submitApplication: a purpose of more than 255 characters is refused, though 500 are allowed',
  'commits-requested': 'awardApplication: a partial award commits the requested amount in the fund',
  'exact-remainder-refused': 'awardApplication: an award of exactly what is available in the fund is refused',
  'paid-twice': "payApplication: a paid application can be paid again, and the fund's paid sum grows again",
  'withdraw-keeps-commitment': 'withdrawApplication: the money of a withdrawn award stays committed',
});

/** @typedef {{ code: string, title: string, budget: number, committed: number, paid: number }} Fund */
/** @typedef {{ fundCode: string, applicant: string, purpose: string, requested: number }} Form */
/** @typedef {{ id: number, awarded: number, status: string, reason: string | null } & Form} Application */

/** @type {{ funds: Fund[], applications: Application[] }} */
const state = {
  funds: [
    { code: 'TRAVEL', title: 'Conference travel', budget: 12000, committed: 650, paid: 650 },
    { code: 'HARDSHIP', title: 'Hardship fund', budget: 30000, committed: 0, paid: 0 },
  ],
  applications: [
    {
      id: 211,
      fundCode: 'TRAVEL',
      applicant: 'Student 4471',
      purpose: 'Poster session in Ghent',
      requested: 800,
      awarded: 650,
      status: 'paid',
      reason: null,
    },
    {
      id: 212,
      fundCode: 'HARDSHIP',
      applicant: 'Student 5120',
      purpose: 'Replacement laptop',
      requested: 540,
      awarded: 0,
      status: 'submitted',
      reason: null,
    },
  ],
};
let serial = 212;

const READ = { readOnlyHint: true };
const WRITE = { readOnlyHint: false, destructiveHint: false };
const DESTROY = { readOnlyHint: false, destructiveHint: true };
const code = { type: 'string', pattern: '^[A-Za-z][A-Za-z0-9-]{1,19}$', description: 'Fund code, in any case' };
const id = { type: 'integer', minimum: 1, description: 'Application id' };
const euros = { type: 'integer', minimum: 1, maximum: 1000000, description: 'Whole euros' };

/** @param {Fund} fund */
const view = (fund) => ({ ...fund, available: fund.budget - fund.committed });

/** @param {string} code */
const fundOf = (code) => state.funds.find((f) => f.code === code.toUpperCase()) ?? refuse(`Unknown fund ${code}`);

/** @param {number} id @param {string[]} allowed The statuses that it may have; any if none is given. */
function load(id, ...allowed) {
  const found = state.applications.find((a) => a.id === id) ?? refuse(`Unknown application ${id}`);
  if (allowed.length > 0 && !allowed.includes(found.status)) refuse(`Application ${id} is ${found.status}`);
  return found;
}

serve({
  name: 'stipends',
  state,
  rpcErrors: true,
  tools: [
    {
      name: 'createFund',
      description: 'Create a fund. Its code is stored in upper case and must be unique.',
      inputSchema: object(
        { code, title: { type: 'string', minLength: 1, maxLength: 90 }, budget: euros },
        'code',
        'title',
        'budget',
      ),
      annotations: WRITE,
      /** @param {{ code: string, title: string, budget: number }} args */
      run({ code, title, budget }) {
        const wanted = bug('duplicate-by-case') ? code : code.toUpperCase();
        if (state.funds.some((f) => f.code === wanted)) refuse(`Fund ${wanted} exists already`);
        const fund = { code: code.toUpperCase(), title, budget, committed: 0, paid: 0 };
        state.funds.push(fund);
        return view(fund);
      },
    },
    {
      name: 'listFunds',
      description: 'All funds. committed is the sum awarded to awarded and paid applications; available is the rest.',
      inputSchema: object({}),
      annotations: READ,
      run: () => state.funds.map(view),
    },
    {
      name: 'setFundBudget',
      description: 'Change the budget of a fund. It cannot go below what is committed.',
      inputSchema: object({ code, budget: euros }, 'code', 'budget'),
      annotations: { ...WRITE, idempotentHint: true },
      /** @param {{ code: string, budget: number }} args */
      run({ code, budget }) {
        const fund = fundOf(code);
        if (budget < (bug('budget-below-committed') ? fund.paid : fund.committed))
          refuse(`${fund.committed} euros are committed already`);
        return view(Object.assign(fund, { budget }));
      },
    },
    {
      name: 'deleteFund',
      description: 'Delete a fund that has never had an application.',
      inputSchema: object({ code }, 'code'),
      annotations: DESTROY,
      /** @param {{ code: string }} args */
      run({ code }) {
        const fund = fundOf(code);
        if (!bug('orphan-applications') && state.applications.some((a) => a.fundCode === fund.code))
          refuse(`Fund ${fund.code} has applications`);
        state.funds = state.funds.filter((f) => f !== fund);
        return { deleted: fund.code };
      },
    },
    {
      name: 'submitApplication',
      description: 'Apply to a fund. The request may exceed what is available; that is checked at the award.',
      inputSchema: object(
        {
          fundCode: code,
          applicant: { type: 'string', minLength: 1, maxLength: 80 },
          purpose: { type: 'string', minLength: 1, maxLength: 500 },
          requested: euros,
        },
        'fundCode',
        'applicant',
        'purpose',
        'requested',
      ),
      annotations: WRITE,
      flaws: [bug('purpose-limit-short') && enforce('purpose.maxLength', 255)],
      /** @param {Form} args */
      run({ fundCode, applicant, purpose, requested }) {
        const form = { fundCode: fundOf(fundCode).code, applicant, purpose, requested };
        const application = { id: ++serial, ...form, awarded: 0, status: 'submitted', reason: null };
        state.applications.push(application);
        return application;
      },
    },
    {
      name: 'getApplication',
      description: 'Get one application.',
      inputSchema: object({ id }, 'id'),
      annotations: READ,
      /** @param {{ id: number }} args */
      run: ({ id }) => load(id),
    },
    {
      name: 'listApplications',
      description: 'List applications, optionally by fund and status.',
      inputSchema: object({
        fundCode: code,
        status: { type: 'string', enum: ['submitted', 'awarded', 'declined', 'paid', 'withdrawn'] },
      }),
      annotations: READ,
      /** @param {{ fundCode?: string, status?: string }} args */
      run: ({ fundCode, status }) =>
        state.applications
          .filter((a) => !fundCode || a.fundCode === fundCode.toUpperCase())
          .filter((a) => !status || a.status === status),
    },
    {
      name: 'awardApplication',
      description: 'Award a submitted application, in full by default. At most what is requested and is available.',
      inputSchema: object({ id, amount: euros }, 'id'),
      annotations: WRITE,
      /** @param {{ id: number, amount?: number }} args */
      run({ id, amount }) {
        const application = load(id, 'submitted');
        const fund = fundOf(application.fundCode);
        const awarded = amount ?? application.requested;
        const { available } = view(fund);
        if (awarded > application.requested) refuse(`Only ${application.requested} euros were requested`);
        if (bug('exact-remainder-refused') ? awarded >= available : awarded > available)
          refuse(`Not enough left in ${fund.code}`);
        fund.committed += bug('commits-requested') ? application.requested : awarded;
        return Object.assign(application, { awarded, status: 'awarded' });
      },
    },
    {
      name: 'declineApplication',
      description: 'Decline a submitted application, with a reason. Final.',
      inputSchema: object({ id, reason: { type: 'string', minLength: 1, maxLength: 200 } }, 'id', 'reason'),
      annotations: DESTROY,
      /** @param {{ id: number, reason: string }} args */
      run: ({ id, reason }) => Object.assign(load(id, 'submitted'), { status: 'declined', reason }),
    },
    {
      name: 'payApplication',
      description: "Pay out an awarded application, once. The amount is added to the fund's paid sum.",
      inputSchema: object({ id }, 'id'),
      annotations: WRITE,
      /** @param {{ id: number }} args */
      run({ id }) {
        const application = bug('paid-twice') ? load(id, 'awarded', 'paid') : load(id, 'awarded');
        fundOf(application.fundCode).paid += application.awarded;
        return Object.assign(application, { status: 'paid' });
      },
    },
    {
      name: 'withdrawApplication',
      description: 'Withdraw a submitted or awarded application. Any award goes back to the fund. Final.',
      inputSchema: object({ id }, 'id'),
      annotations: DESTROY,
      /** @param {{ id: number }} args */
      run({ id }) {
        const application = load(id, 'submitted', 'awarded');
        if (!bug('withdraw-keeps-commitment')) fundOf(application.fundCode).committed -= application.awarded;
        return Object.assign(application, { awarded: 0, status: 'withdrawn' });
      },
    },
  ],
});
