// Accounts and a ledger: JSON, camelCase tools, UUIDs, whole minor units, coded errors, annotations.
// Legitimate: a deposit repeated with its idempotencyKey is not booked again; only an empty account can be closed.
import { randomUUID } from 'node:crypto';
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'replay-booked': 'deposit: a repeated idempotencyKey is booked a second time',
  'closed-accepts': 'deposit: a closed account accepts money',
  'exact-balance': 'withdraw: withdrawing exactly the whole balance is refused',
  'negative-withdrawal': 'withdraw: a negative amount is accepted and raises the balance',
  'debit-before-check': 'transfer: the source is debited although the call is refused for its destination',
  'self-transfer': 'transfer: a transfer from an account to itself is accepted and creates money',
  'credit-not-in-ledger': 'transfer: the destination gets the money but no ledger entry',
  'cursor-repeats': 'getLedger: the next page starts with the last entry of the page before',
});

/** @typedef {{ accountId: string, owner: string, currency: string, balance: number, status: string }} Account */
/** @typedef {{ entryId: string, accountId: string, type: string, amount: number, balanceAfter: number, memo: string | null, idempotencyKey?: string }} Entry */

const INES = '6f1c2a9e-41d7-4b0a-9c55-0e8d3b7a2f10';
const KOJI = 'b82e77d4-0c3f-4e69-8a21-5d94c6f0e3ab';

/** @type {{ accounts: Account[], ledger: Entry[] }} */
const state = {
  accounts: [
    { accountId: INES, owner: 'Ines Carvalho', currency: 'EUR', balance: 125000, status: 'ACTIVE' },
    { accountId: KOJI, owner: 'Koji Mori', currency: 'USD', balance: 4200, status: 'ACTIVE' },
  ],
  ledger: [
    { entryId: 'txn-000001', accountId: INES, type: 'DEPOSIT', amount: 125000, balanceAfter: 125000, memo: 'Salary' },
    { entryId: 'txn-000002', accountId: KOJI, type: 'DEPOSIT', amount: 4200, balanceAfter: 4200, memo: null },
  ],
};

const QUERY = { readOnlyHint: true, idempotentHint: true };
const COMMAND = { readOnlyHint: false, destructiveHint: false, idempotentHint: false };
const accountId = { type: 'string', format: 'uuid' };
const currency = { type: 'string', enum: ['EUR', 'USD', 'GBP'] };
const amount = { type: 'integer', minimum: 1, maximum: 100000000, description: 'Minor units (cents).' };
const memo = { type: 'string', maxLength: 140 };

/** @param {string} id */
const load = (id) => state.accounts.find((a) => a.accountId === id) ?? refuse(`ACCOUNT_NOT_FOUND: no account ${id}`);
/** @param {string} id */
const active = (id) => (load(id).status === 'ACTIVE' ? load(id) : refuse(`ACCOUNT_CLOSED: account ${id} is closed`));

/** @param {Account} account @param {string} type @param {number} amount @param {string} [memo] */
function post(account, type, amount, memo) {
  account.balance += amount;
  const entryId = `txn-${String(state.ledger.length + 1).padStart(6, '0')}`;
  /** @type {Entry} */
  const entry = {
    entryId,
    accountId: account.accountId,
    type,
    amount,
    balanceAfter: account.balance,
    memo: memo ?? null,
  };
  state.ledger.push(entry);
  return entry;
}

serve({
  name: 'wallet',
  state,
  rpcErrors: true,
  errorBody: (text) => ({ error: { code: text.split(': ')[0], message: text.slice(text.indexOf(': ') + 2) } }),
  tools: [
    {
      name: 'openAccount',
      description: 'Opens an account with a zero balance.',
      inputSchema: object(
        { owner: { type: 'string', minLength: 1, maxLength: 80 }, currency: { ...currency, default: 'EUR' } },
        'owner',
      ),
      annotations: COMMAND,
      /** @param {{ owner: string, currency?: string }} args */
      run({ owner, currency = 'EUR' }) {
        const account = { accountId: randomUUID(), owner, currency, balance: 0, status: 'ACTIVE' };
        state.accounts.push(account);
        return { account };
      },
    },
    {
      name: 'getAccount',
      description: 'Returns an account and its balance in minor units.',
      inputSchema: object({ accountId }, 'accountId'),
      annotations: QUERY,
      /** @param {{ accountId: string }} args */
      run: ({ accountId }) => ({ account: load(accountId) }),
    },
    {
      name: 'listAccounts',
      description: 'Returns all accounts, closed ones included.',
      inputSchema: object({ currency }),
      annotations: QUERY,
      /** @param {{ currency?: string }} args */
      run: ({ currency }) => ({ accounts: state.accounts.filter((a) => !currency || a.currency === currency) }),
    },
    {
      name: 'deposit',
      description:
        'Credits an active account. Repeating an idempotencyKey on an account returns the first entry instead.',
      inputSchema: object(
        { accountId, amount, memo, idempotencyKey: { type: 'string', minLength: 1, maxLength: 64 } },
        'accountId',
        'amount',
      ),
      annotations: COMMAND,
      /** @param {{ accountId: string, amount: number, memo?: string, idempotencyKey?: string }} args */
      run({ accountId, amount, memo, idempotencyKey }) {
        const account = bug('closed-accepts') ? load(accountId) : active(accountId);
        const first =
          idempotencyKey && state.ledger.find((e) => e.accountId === accountId && e.idempotencyKey === idempotencyKey);
        if (first && !bug('replay-booked')) {
          if (first.amount !== amount) refuse('KEY_CONFLICT: this key was used with another amount');
          return { entry: first, balance: account.balance, replayed: true };
        }
        const entry = Object.assign(post(account, 'DEPOSIT', amount, memo), { idempotencyKey });
        return { entry, balance: account.balance };
      },
    },
    {
      name: 'withdraw',
      description: 'Debits an active account, up to its full balance. No overdrafts.',
      inputSchema: object({ accountId, amount, memo }, 'accountId', 'amount'),
      annotations: { ...COMMAND, destructiveHint: true },
      flaws: [bug('negative-withdrawal') && skip('amount.minimum')],
      /** @param {{ accountId: string, amount: number, memo?: string }} args */
      run({ accountId, amount, memo }) {
        const account = active(accountId);
        if (bug('exact-balance') ? amount >= account.balance : amount > account.balance)
          refuse(`INSUFFICIENT_FUNDS: balance is ${account.balance}`);
        return { entry: post(account, 'WITHDRAWAL', -amount, memo), balance: account.balance };
      },
    },
    {
      name: 'transfer',
      description:
        'Atomically moves funds between two different active accounts of one currency. Both get a ledger entry.',
      inputSchema: object(
        { fromAccountId: accountId, toAccountId: accountId, amount, memo },
        'fromAccountId',
        'toAccountId',
        'amount',
      ),
      annotations: { ...COMMAND, destructiveHint: true },
      /** @param {{ fromAccountId: string, toAccountId: string, amount: number, memo?: string }} args */
      run({ fromAccountId, toAccountId, amount, memo }) {
        const from = active(fromAccountId);
        if (fromAccountId === toAccountId && !bug('self-transfer')) refuse('SAME_ACCOUNT: the accounts must differ');
        if (amount > from.balance) refuse(`INSUFFICIENT_FUNDS: balance is ${from.balance}`);
        if (bug('debit-before-check')) post(from, 'TRANSFER_OUT', -amount, memo);
        const to = active(toAccountId);
        if (to.currency !== from.currency) refuse(`CURRENCY_MISMATCH: ${from.currency} to ${to.currency}`);
        const before = to.balance;
        if (!bug('debit-before-check')) post(from, 'TRANSFER_OUT', -amount, memo);
        if (bug('self-transfer')) to.balance = before;
        if (bug('credit-not-in-ledger')) to.balance += amount;
        else post(to, 'TRANSFER_IN', amount, memo);
        return { amount, from, to };
      },
    },
    {
      name: 'getLedger',
      description:
        'Pages through the entries of an account, oldest first. Debits are negative; entries sum to the balance.',
      inputSchema: object(
        {
          accountId,
          pageSize: { type: 'integer', minimum: 1, maximum: 100, default: 25 },
          cursor: { type: 'string', description: 'nextCursor of the previous page.' },
        },
        'accountId',
      ),
      annotations: QUERY,
      /** @param {{ accountId: string, pageSize?: number, cursor?: string }} args */
      run({ accountId, pageSize = 25, cursor }) {
        load(accountId);
        const all = state.ledger.filter((e) => e.accountId === accountId);
        const at = all.findIndex((e) => e.entryId === cursor);
        if (cursor && at < 0) refuse('BAD_CURSOR: not a cursor of this ledger');
        const start = cursor && bug('cursor-repeats') ? at : at + 1;
        const entries = all.slice(start, start + pageSize);
        return { entries, nextCursor: start + pageSize < all.length ? entries.at(-1)?.entryId : null };
      },
    },
    {
      name: 'closeAccount',
      description: 'Closes an account for good. Its balance must be zero. It stays readable.',
      inputSchema: object({ accountId }, 'accountId'),
      annotations: { ...COMMAND, destructiveHint: true },
      /** @param {{ accountId: string }} args */
      run({ accountId }) {
        const account = active(accountId);
        if (account.balance !== 0) refuse(`BALANCE_NOT_ZERO: balance is ${account.balance}`);
        account.status = 'CLOSED';
        return { account };
      },
    },
  ],
});
