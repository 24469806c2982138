import type { Guidance } from '../../results/types.js';

/** What the maintainers have said about a test, as a paragraph for Claude. It is empty when they have said nothing. */
export type Guide = (testId: string) => string;

export function guideFrom(guidance: readonly Guidance[] = []): Guide {
  return (testId) => {
    const comments = guidance.filter(({ test_ids }) => test_ids.includes(testId)).flatMap((each) => each.comments);
    if (comments.length === 0) return '';
    return [
      "\nGuidance from the project's maintainers on this test. It helps you to read the test.",
      'It is not evidence, and it changes neither the parameters nor the criteria.',
      ...comments.map(({ author, body }) => `- ${JSON.stringify(author)} wrote: ${JSON.stringify(body)}`),
    ].join('\n');
  };
}
