export type Stability = ReturnType<typeof stability>;

/** Tells names that a person chose from those that a build or a framework made. It runs in the page and in Node. */
export function stability() {
  const FRAMEWORK =
    /^(css|sc|jsx|svelte|astro|emotion|ng|_ng\w+|cdk|radix|headlessui|react-aria\d*|react-select|base-ui|reka|downshift|mantine|rc|yui|gwt|pn_id|el-id)[-_:]|^(ember|jss|mui|ext-?gen|ext-comp|j_idt?|ctl|uid|id|el|v)[-_]?\d|^Mui[A-Z-]|^makeStyles|^mat-.*\d|[:«»]|^_+r_\w+_$/i;
  const CSS_MODULE = /^[A-Za-z][\w-]*_[\w-]+__[\w-]{5,}$|___[\w-]{5}|^_\w+_[\w-]{5,}$|-module[_-]/;
  const UTILITY =
    /^-?([mp][trblxyse]?|[wh]|min|max|gap|space|text|bg|border|rounded|shadow|font|leading|tracking|flex|grid|col|row|items|justify|self|align|place|order|z|top|left|right|bottom|inset|opacity|overflow|cursor|transition|duration|ease|ring|outline|d|float|size|is|has|u|fw|fs|whitespace|pointer|translate|scale|grow|shrink)-|^(flex|grid|block|inline(-\w+)?|hidden|relative|absolute|fixed|sticky|container|row|col|border|rounded|shadow|underline|truncate|uppercase|italic|transition|clearfix|sr-only|group|peer|grow|active|selected|disabled|open|show|focus(ed)?|hover|checked|odd|even)$|[/[\]!@.]|-(xs|sm|md|lg|xl)$/;

  function looksRandom(part: string): boolean {
    if (/^\d+$|\d\d|\d[a-z]+\d/i.test(part)) return true;
    if (part.length < 5) return false;
    if (/\d[a-z]/i.test(part) && !/^[a-z]{3,}\d[A-Z][a-z]{2,}$/.test(part)) return true;
    if (!/[aeiouy]/i.test(part)) return true;
    const humps = part.split(/(?=[A-Z])/);
    return part.length <= 8 && part !== part.toUpperCase() && humps.filter((hump) => hump.length < 3).length >= 2;
  }

  /** Whether an id, a class or a test id will probably differ in the next build, or counts positions. */
  const isGenerated = (name: string) =>
    FRAMEWORK.test(name) || CSS_MODULE.test(name) || name.split(/[^\p{L}\p{N}]+/u).some(looksRandom);

  return { isGenerated, isStableClass: (name: string) => !UTILITY.test(name) && !isGenerated(name) };
}
