import type { Faker } from '@faker-js/faker';
import type { Json } from '../../core/json.js';

/** One record's person and place in time, so that its name, address, age and dates agree with each other. */
export interface Persona {
  faker: Faker;
  locale: string;
  /** Counted from 1. */
  row: number;
  first: string;
  last: string;
  born: Date;
  age: number;
  began: Date;
  ended: Date;
}

type Maker = (persona: Persona) => Json;

const DOMAINS = ['example.com', 'example.org', 'example.net'];
/** Ranges that are set aside for fiction. Other countries get a number of the right form, which may be someone's. */
const PHONES: Record<string, string> = {
  en: '+120255501##',
  en_US: '+120255501##',
  en_CA: '+141655501##',
  en_GB: '+447700900###',
  en_AU: '+6125550####',
  fr: '+3363998####',
  de: '+493023125###',
};

const handle = ({ faker, first, last }: Persona) =>
  faker.internet
    .username({ firstName: first, lastName: last })
    .toLowerCase()
    .replace(/[^\w.]/g, '')
    .replace(/^\.+|\.+$/g, '');
const domain = ({ faker }: Persona) => faker.helpers.arrayElement(DOMAINS);
const email: Maker = (persona) => `${handle(persona)}@${domain(persona)}`;
const slug = ({ faker }: Persona) => faker.string.alpha({ length: 8, casing: 'lower' });
const url: Maker = (persona) => `https://www.${domain(persona)}/${slug(persona)}`;
const ipv4: Maker = ({ faker }) => `192.0.2.${faker.number.int({ min: 1, max: 254 })}`;
const day = (date: Date) => date.toISOString().slice(0, 10);
const moment = (date: Date) => `${date.toISOString().slice(0, 19)}Z`;
const between =
  (min: number, max: number, fractionDigits = 0): Maker =>
  ({ faker }) =>
    faker.number.float({ min, max, fractionDigits });

/** Which of a record's dates a field's name asks for. */
function dateFor(name: string, { born, began, ended }: Persona): Date {
  if (/\b(birth|born|dob|birthday|birthdate)\b/.test(name)) return born;
  return /\b(end|ends|ended|to|until|due|updated|modified|expir\w+|deadline|closed|completed|out|return)\b/.test(name)
    ? ended
    : began;
}

/** Text by the format that a schema states. */
export const FORMATS: [RegExp, (persona: Persona, name: string) => Json][] = [
  [/^(idn-)?email$/, email],
  [/^(ur[li]|iri)(-reference)?$/, url],
  [/^(idn-)?hostname$/, (persona) => `${slug(persona)}.${domain(persona)}`],
  [/^ipv4$/, ipv4],
  [/^ipv6$/, ({ faker }) => `2001:db8::${faker.number.hex({ min: 1, max: 0xffff })}`],
  [/^uuid$/, ({ faker }) => faker.string.uuid()],
  [/^date$/, (persona, name) => day(dateFor(name, persona))],
  [/^date-time$/, (persona, name) => moment(dateFor(name, persona))],
  [/^time$/, (persona, name) => moment(dateFor(name, persona)).slice(11)],
];

/** Text by the words of a field's name, after those of the object that it is in. The first that fits decides. */
export const TEXTS: [RegExp, (persona: Persona, name: string) => Json][] = [
  [/\be ?mail( address)?$/, email],
  [/\b(first|given|fore) ?name$/, ({ first }) => first],
  [/\b(last|family|sur) ?name$/, ({ last }) => last],
  [/\b(user ?name|login|handle|nick ?name)$/, handle],
  [/\b(password|passphrase)$/, ({ faker }) => `${faker.internet.password({ length: 10 })}aA1!`],
  [
    /\b(phone|mobile|tel|telephone|fax)( number| no)?$/,
    ({ faker, locale }) =>
      PHONES[locale] ? faker.helpers.replaceSymbols(PHONES[locale]) : faker.phone.number({ style: 'international' }),
  ],
  [/\b(url|uri|website|link|homepage|avatar|image|photo)$/, url],
  [/\b(domain|host|hostname)( name)?$/, domain],
  [/\bip( address)?$/, ipv4],
  [/\b(company|organi[sz]ation|employer|vendor|supplier|brand)( name)?$/, ({ faker }) => faker.company.name()],
  [/\b(product|item)s?( name| title)?$/, ({ faker }) => faker.commerce.productName()],
  [/\b(city|town)( name)?$/, ({ faker }) => faker.location.city()],
  [/\b(zip|postal|post) ?code$|\bzip$/, ({ faker }) => faker.location.zipCode()],
  [/\b(state|province|region|county|prefecture)$/, ({ faker }) => faker.location.state()],
  [/\bcountry code$/, ({ locale }) => regionOf(locale)],
  [
    /\bcountry( name)?$/,
    ({ locale }) => new Intl.DisplayNames(tagOf(locale), { type: 'region' }).of(regionOf(locale)) ?? '',
  ],
  [/\b(street|address)( address| line)? ?\d?$|\bline ?1$/, ({ faker }) => faker.location.streetAddress()],
  [/\bfile ?name$/, ({ faker }) => faker.system.commonFileName()],
  [
    /\b(name|author|owner|customer|assignee|contact|manager)$/,
    ({ faker, first, last }) => faker.person.fullName({ firstName: first, lastName: last }),
  ],
  [/\b(job( title)?|occupation|position)$/, ({ faker }) => faker.person.jobTitle()],
  [/\b(department|category)$/, ({ faker }) => faker.commerce.department()],
  [
    /\b(card|cc) (number|no)$|\bcredit card$/,
    ({ faker }) => faker.helpers.arrayElement(['4242424242424242', '4111111111111111', '5555555555554444']),
  ],
  [/\biban$/, ({ faker }) => faker.finance.iban()],
  [/\bcurrency( code)?$/, ({ faker }) => faker.helpers.arrayElement(['USD', 'EUR', 'GBP', 'JPY'])],
  [/\bcolou?r$/, ({ faker }) => faker.color.human()],
  [/\b(locale|language|lang)$/, ({ locale }) => tagOf(locale)],
  [/\btime ?zone$/, ({ faker }) => faker.location.timeZone()],
  [/\b(gender|sex)$/, ({ faker }) => faker.person.sex()],
  [/\bstatus$/, ({ faker }) => faker.helpers.arrayElement(['active', 'pending', 'archived'])],
  [/\b(at|timestamp|time)$/, (persona, name) => moment(dateFor(name, persona))],
  [/\b(date|dob|birthday|birthdate|deadline)\b/, (persona, name) => day(dateFor(name, persona))],
  [/\b(id|uuid|guid)$/, ({ faker }) => faker.string.uuid()],
  [/\b(sku|code|reference)$/, ({ faker }) => faker.helpers.replaceSymbols('???-####')],
  [/\bslug$/, slug],
  [/\bversion$/, ({ faker }) => faker.system.semver()],
  [/\b(title|subject|headline|label)$/, ({ faker }) => faker.word.words({ count: { min: 2, max: 4 } })],
  [/\b(description|bio|summary|comment|notes?|message|body|text|content)$/, ({ faker }) => faker.lorem.sentence()],
  [/\b(tag|keyword)s?$/, ({ faker }) => faker.word.noun()],
];

/** Numbers by name. */
export const NUMBERS: [RegExp, Maker][] = [
  [/\bage$/, ({ age }) => age],
  [/\bid$/, ({ row }) => row],
  [/\b(birth ?year|year of birth)$/, ({ born }) => born.getUTCFullYear()],
  [/\byear$/, between(1995, 2025)],
  [/\bmonth$/, between(1, 12)],
  [/\bday$/, between(1, 28)],
  [/\b(salary|income)$/, between(25_000, 140_000)],
  [/\b(price|amount|cost|total|balance|fee)$/, between(2, 500, 2)],
  [/\b(quantity|qty|count|stock)$/, between(1, 20)],
  [/\b(rating|stars)$/, between(1, 5)],
  [/\b(percent|percentage|score|discount|progress)$/, between(0, 100)],
  [/\b(lat|latitude)$/, between(-60, 70, 4)],
  [/\b(lon|lng|longitude)$/, between(-180, 180, 4)],
  [/\bport$/, between(1024, 65_535)],
];

const tagOf = (locale: string) =>
  locale
    .split('_')
    .slice(0, 2)
    .join('-')
    .replace(/-(?![A-Z]{2}$).*/, '');
const regionOf = (locale: string) => new Intl.Locale(tagOf(locale)).maximize().region ?? 'US';
