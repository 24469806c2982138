import { stripVTControlCharacters } from 'node:util';
import { parseXml, type XmlElement } from '@rgrove/parse-xml';
import { type ForeignRun, type ForeignTest, trialsOf } from './foreign.js';

const MEDIA: Record<string, string> = {
  png: 'image/png',
  jpg: 'image/jpeg',
  jpeg: 'image/jpeg',
  webm: 'video/webm',
  mp4: 'video/mp4',
};

/** JUnit XML, as pytest, Playwright, Jest, Surefire and others write it. It is `undefined` for other XML. */
export function fromJunit(xml: string): ForeignRun | undefined {
  // Runners copy terminal colours into messages, which XML does not allow.
  const legal = stripVTControlCharacters(xml.trimStart()).replace(
    /[^\P{Cc}\t\n\r]|&#(x0*[0-8bcef]|x0*1[\da-f]|0*([0-8]|1[124-9]|2\d|3[01]));/giu,
    '',
  );
  const { root } = parseXml(legal, { ignoreUndefinedEntities: true });
  if (!root || !/^testsuites?$/.test(root.name)) return undefined;
  const suites = suitesIn(root);
  const stamps = suites.flatMap(({ attributes: { timestamp } }) => timestamp ?? []).sort();
  const outside = suites.flatMap((suite) => childrenOf(suite, /^(error|failure)$/)).map(messageIn);
  return {
    format: 'JUnit XML',
    tests: suites.flatMap((suite) =>
      childrenOf(suite, /^testcase$/).map((test) => testIn(test, suite.attributes.name || 'Tests')),
    ),
    started_at: stamps[0]?.replace(/T[\d:.]+$/, '$&Z'),
    duration_ms: millisecondsIn(root),
    error: outside.join('\n') || undefined,
  };
}

function testIn(element: XmlElement, suite: string): ForeignTest {
  const { name = '(unnamed)', classname, file, status } = element.attributes;
  // An `error` is an exception and a `failure` an assertion. Either way the test did not pass.
  const faults = childrenOf(element, /^(failure|error)$/);
  const [skipped] = childrenOf(element, /^skipped$/);
  const retried = childrenOf(element, /^flaky(Failure|Error)$/);
  const said = (stream: RegExp) =>
    childrenOf(element, stream)
      .map(({ text }) => text)
      .join('\n');
  const attached = /\[\[ATTACHMENT\|(.+?)\]\]/g;
  const attachments = [...said(/^system-(out|err)$/).matchAll(attached)].flatMap(([, path = '']) => {
    const mime_type = MEDIA[path.split('.').at(-1)?.toLowerCase() ?? ''];
    return typeof mime_type === 'string' ? { name: path.split(/[/\\]/).at(-1) ?? path, mime_type, path } : [];
  });
  const isSkipped = skipped !== undefined || /^(skipped|notrun|disabled|untested)$/.test(status ?? '');
  return {
    suite,
    name,
    tool: file || classname || suite,
    status: faults.length > 0 ? 'fail' : isSkipped ? 'skip' : 'pass',
    duration_ms: millisecondsIn(element),
    error_details: [...faults, ...retried.slice(0, 1)].map(messageIn).join('\n\n'),
    skip_reason: isSkipped ? skipped?.attributes.message || 'It is marked as skipped.' : undefined,
    output: faults.length > 0 ? said(/^system-out$/).replace(attached, '') : undefined,
    stderr: faults.length > 0 ? said(/^system-err$/) : undefined,
    trials: trialsOf(retried.length + 1, faults.length > 0 ? 0 : 1),
    attachments: attachments.length > 0 ? attachments : undefined,
  };
}

/** The message comes first, since its first line names the cause. */
function messageIn({ attributes: { message = '', type = '' }, text }: XmlElement): string {
  const body = text.trim();
  return body.startsWith(message) && body !== ''
    ? body
    : [message || type, body].filter(Boolean).join('\n\n') || 'It failed.';
}

function suitesIn(element: XmlElement): XmlElement[] {
  return [element, ...childrenOf(element, /^testsuites?$/).flatMap(suitesIn)];
}

function childrenOf({ children }: XmlElement, name: RegExp): XmlElement[] {
  return children.filter(
    (child): child is XmlElement => child.type === 'element' && name.test((child as XmlElement).name),
  );
}

/** Surefire writes `1,234.5`. */
function millisecondsIn({ attributes: { time } }: XmlElement): number | undefined {
  const seconds = Number.parseFloat(time?.replace(/,(?=\d{3}(\.|,))/g, '').replace(',', '.') ?? '');
  return seconds >= 0 && Number.isFinite(seconds) ? Math.round(seconds * 1000) : undefined;
}
