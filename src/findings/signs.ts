/** A status code counts only where the words around it say that it is one. */
const status = (codes: string) =>
  String.raw`\b(?:status(?: ?code)?|HTTP(?:/[\d.]+)?|code|error|responded(?: with)?|returned|received|got|was)\W{0,4}(?:${codes})\b`;
const pattern = (...parts: string[]) => new RegExp(parts.join('|'), 'i');

/** The words by which a message gives away its cause, whichever program wrote it. */
export const SIGNS = {
  refused: pattern(
    status('401|403'),
    'unauthori[sz]ed|forbidden|access denied|permission denied|insufficient permission',
    'authentication (failed|required|error)|not authenticated',
    '(token|session|credentials?|api key)( has| is)? (expired|invalid|missing)|(expired|invalid|missing) (\\w+ )?(token|credentials?|api key)',
  ),
  limited: pattern(status('429'), 'rate.?limit|too many requests|quota (is )?exceeded'),
  unreachable:
    /ECONN(REFUSED|RESET)|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|net::ERR_|fetch failed|connection (refused|reset)|socket hang up|(could not|cannot|unable to) connect/i,
  serverError: pattern(status('50[0-4]'), 'internal server error|bad gateway|service unavailable|gateway time-?out'),
  covered: /intercepts pointer events|click intercepted|would receive the click|is covered by/i,
  ambiguous: /strict mode violation|matches \d+ elements/i,
  notFound:
    /element\(s\) not found|no ?such ?element|element not found|unable to locate|no element matches|waiting for (locator|selector|getBy|get_by)/i,
};
