/** This file tells what a column or an entity holds from its name, in English, French and German. */

export const MAX_NAME_LENGTH = 256;

const CO2 = /co ?2(?!\d)|carbon ?dioxide|dioxyde de carbone|gaz carbonique|kohlen(stoff)?dioxid/;
const TEMPERATURE = /\b(air|room|raum|luft|innen)?temp(erature?|[cf])?\d?\b|\batmp\b|^t (deg ?)?[cf]$/;
const OTHER_QUANTITY =
  /\b(humid\w*|rh|\w*feuchte\w*|press\w+|batter\w+|signal|rssi|linkquality|t?voc|pm ?\d+|uptime|co(?! ?2)|[ns]o2|o3|ozone|hcho|ch4|nh3)\b/;
const TIME =
  /\b(date|time|datetime|timestamp|ts|clock|epoch|unix(time)?|recorded|last (changed|updated)|(created|measured) at|heure|temps|horodat\w+|datum|(uhr)?zeit(stempel|punkt)?)\b/;
const IDENTITY =
  /^(id|name|nom|(sensor|source|device|station|serial|capteur|gerat)( ?(id|uuid|mac|name|serial|number|no|nr)){0,2})$/;
const ROOM =
  /^((class)?room|where|location|zone|area|space|place|salle|piece|lieu|emplacement|(klassen)?(raum|zimmer)|(stand|mess)?ort)( ?(name|number|no|nr))?$/;
/** Databases and dashboards label their series so. */
const SERIES =
  /^(series|tags?|measurement|metric|entity|host|topic|instance|logger|monitor|node|mac|dev ?eui|friendly|tag key|channel|kanal|ad?dresse?|(data ?)?point|messstelle)( ?(id|name|number|no|nr))?$/;
/** A school may call a room so, but a logger may call its rating so. */
const CLASS = /^[ck]lasse?( ?(name|number|no|nr))?$/;
const TIME_ZONE = /^(time ?zone|tz|(utc|gmt|tz) ?offset|fuseau( horaire)?|zeitzone)$/;
const FIELD =
  /^(field|variable|parameter|parametre|quantity|property|grandeur|messgr(o|oe)sse|device class)( name)?$/;
const VALUE =
  /^((mean|avg|measured|sensor|object|present) )?(val(ue)?|state|mean|reading|valeur|(mess)?wert)$/;
const REMARK =
  /\b(stat(us|e)|flags?|mode|notes?|comments?|remarks?|events?|rating|quality|window|door|firmware|version|(week)?day|week|month|season|etat|fenetre|jour|mois|fenster|(wochen)?tag|monat|bemerkung)\b/;
const OUTDOORS = /\b(out(door|side)s?|ext(erieure?|erior)?|aussen\w*)\b/;
const CORRECTED = /\b(corrected|corr|corrigee?|korrigiert\w*|calibrated|kalibriert\w*|compensated)\b/;
const RAW = /\b(raw|brute?|roh\w*|uncorrected)\b/;

const NOT_THE_ROOM =
  /\b(out(door|side)?|ext(erieure?)?|aussen\w*|set ?point|target|consigne|soll\w*|threshold|limit|seuil|grenzwert|alarm|offset|slope|trend|rate|delta|pente|steigung|status|(?<!\b\d+ )min(imum)?|max(imum)?)\b/;
const NEVER_MEASURED_PPM =
  /\be ?co2|co2 ?eq?\b|\b(estim\w+|a?e?quiv\w*|geschatzt\w*|baseline|calibration|intensity|emissions?|percent|ppb|mg|ppm (per )?(h|min))\b/;
const NOT_MEASURED_PPM = new RegExp(`${NEVER_MEASURED_PPM.source}|\\b(est|eq|index|score|indicator|kg)\\b`);
/** With another word before the CO2, these belong to a room's name, as in "Max Jacob", "Ext 1" or a basement's "KG 2". */
const IN_A_PLACE = new RegExp(`\\b(max|ext|kg) (?=(?!of )\\S+ .*(${CO2.source}))`, 'g');
const MAXIMUM = /\bmax(imum)?\b/;
const MEAN = /\b(avg|average|mean|median|moyenne?|mittel\w*)\b/;
const NO_SENSOR = /^(binary_sensor|number|input_\w+|switch|select|button|automation|climate|update)\./;
/** These too can run from hundreds to thousands. */
const OTHER_SIZEABLE = /\b(power|energy|k?wh?|watts?|lux|light|rpm|flow|[hk]?pa|mbar|mv|tds|field ?\d+)\b/;
const NOT_AIR = /\b(dew|dpt|index|bulb|rosee|taupunkt\w*|cpu|chip|water|supply|feels)\b/;

const QUANTITY_OR_UNIT = new RegExp(
  `(${CO2.source}|(?<![a-z])(temp([eé]rature?)?|ppm|(°|deg ?)[cf]|level|concentration|konzentration)(?![a-z]))`,
  'gi',
);
/** Words that tell apart two measurements of one room. */
const WITHIN_A_ROOM =
  /\b(raw|brut|roh\w*|filter\w*|smooth\w*|corr\w+|korr\w+|calib\w+|comp\w*sated|avg|average|mean|median|moyenne?|mittel\w*|value|valeur|wert|sensor|capteur|probe|channel|ch|ndir|scd|mh ?z|ref|reference|primary|secondary|backup|old|new|door|desk|wall|window|left|right|front|back|top|bottom)( ?\d+)?\b|\b[a-z\d]\b/g;

/** Returns lower-case words without accents or punctuation: `TempératureCO₂ (%)` gives `temperature co2 percent`. */
export function wordsOf(name: string): string {
  return name
    .slice(0, MAX_NAME_LENGTH)
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replaceAll('ß', 'ss')
    .replaceAll('%', ' percent ')
    .replace(/[^\p{L}\d]+/gu, ' ')
    .trim();
}

/** People type one room in several ways. Inner punctuation stays, as rooms 1.12 and 11.2 differ. */
export function spellingOf(id: string): string {
  return id.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ').replace(/\.$/, '');
}

export function mentionsCo2(name: string): boolean {
  const words = wordsOf(name);
  return CO2.test(words) || words === 'ppm';
}

/** Says whether it is the CO2 measured in the room, and not an estimate, a slope, a limit or the like. */
export function namesCo2(name: string): boolean {
  const words = wordsOf(name).replace(IN_A_PLACE, '');
  return lastQuantityIn(words) === CO2 && !NOT_THE_ROOM.test(words) && !NOT_MEASURED_PPM.test(words);
}

/** Says whether it would be a room's CO2, if words such as "Est" or "Outdoor" were part of the room's name. */
export function mayNameMeasuredCo2(name: string): boolean {
  const words = wordsOf(name);
  return lastQuantityIn(words) === CO2 && !NEVER_MEASURED_PPM.test(words) && !NO_SENSOR.test(name);
}

/** Gives a way to find, by the name of a column of means, the column of their highest readings, such as `CO2 max`. */
export function maximaAmong<Column extends { name: string }>(
  columns: Column[],
): (meanName: string) => Column | undefined {
  const keyOf = (words: string): string => twinKeyOf(words.replace(MEAN, ''));
  const maxima = new Map<string, Column>();
  for (const column of columns.toReversed()) {
    const words = wordsOf(column.name);
    if (MAXIMUM.test(words)) maxima.set(keyOf(words.replace(MAXIMUM, '')), column);
  }
  return (meanName) => maxima.get(keyOf(wordsOf(meanName)));
}

export function namesTemperature(name: string): boolean {
  const words = wordsOf(name);
  return lastQuantityIn(words) === TEMPERATURE && !NOT_THE_ROOM.test(words) && !NOT_AIR.test(words);
}

/** Before another word, "ext" may be an extension. */
export function namesOutdoors(name: string): boolean {
  return OUTDOORS.test(wordsOf(name).replace(/\bext /, ''));
}

export function namesOutdoorTemperature(name: string): boolean {
  const words = wordsOf(name).replace(/^aussen/, 'aussen ');
  return OUTDOORS.test(words) && namesTemperature(words.replace(OUTDOORS, ''));
}

export type Quantity = 'co2' | 'temperature' | 'other';

/** Gives nothing for a name that mentions no quantity. Of Home Assistant's entities, only sensors measure. */
export function quantityIn(name: string): Quantity | undefined {
  if (NO_SENSOR.test(name)) return 'other';
  const words = wordsOf(name);
  if (words === 'ppm' || namesCo2(name)) return 'co2';
  if (/^° ?[CF]$/.test(name) || namesTemperature(name)) return 'temperature';
  return lastQuantityIn(words) ? 'other' : undefined;
}

/** Leaves out each raw measurement that has a corrected twin with values, and each corrected one that has none. */
export function preferCorrected<Item>(
  items: Item[],
  nameOf: (item: Item) => string,
  hasValues: (item: Item) => boolean,
): Item[] {
  const described = items.map((item) => ({
    item,
    isCorrected: CORRECTED.test(wordsOf(nameOf(item))),
    bare: twinKeyOf(nameOf(item)),
  }));
  const raw = new Set(described.filter(({ isCorrected }) => !isCorrected).map(({ bare }) => bare));
  const corrected = new Set(
    described.filter((one) => one.isCorrected && hasValues(one.item)).map(({ bare }) => bare),
  );
  return described
    .filter(({ isCorrected, bare }) =>
      isCorrected ? corrected.has(bare) || !raw.has(bare) : !corrected.has(bare),
    )
    .map(({ item }) => item);
}

/** A raw measurement and its corrected twin give the same. */
export function twinKeyOf(name: string): string {
  return uncorrected(wordsOf(name).replace('ppm', ''));
}

function uncorrected(words: string): string {
  return wordsOf(words.replace(CORRECTED, '').replace(RAW, ''));
}

/** Says whether a name could be a room's CO2 though it does not say so, as `Art [ppm]` could. */
export function mayBeCo2(name: string): boolean {
  const words = wordsOf(name);
  return (
    !lastQuantityIn(words) &&
    !NOT_THE_ROOM.test(words) &&
    !NOT_MEASURED_PPM.test(words) &&
    !OTHER_SIZEABLE.test(words)
  );
}

/** Says whether a name could be a room's temperature by its unit alone, as `Art [°C]` could. */
export function mayBeTemperature(name: string): boolean {
  const words = wordsOf(name);
  return /(°|deg(ree)? ?)[cf]\b|[℃℉]/i.test(name) && !NOT_THE_ROOM.test(words) && !NOT_AIR.test(words);
}

/** A device's name comes first and may hold a quantity too, as in `co2_monitor_humidity`. */
function lastQuantityIn(words: string): RegExp | undefined {
  const tailOf = (quantity: RegExp): number => words.split(quantity).at(-1)?.length ?? 0;
  const named = [CO2, TEMPERATURE, OTHER_QUANTITY].filter((quantity) => quantity.test(words));
  return named.sort((a, b) => tailOf(a) - tailOf(b))[0];
}

/** Returns the room that a column's name holds beside its quantity, as `Library CO2 (ppm)` does, or else nothing. */
export function placeIn(name: string): string {
  const place = name
    .slice(0, MAX_NAME_LENGTH)
    .normalize('NFKC')
    .replace(QUANTITY_OR_UNIT, ' ')
    .replace(/[([]\s*[CF]?\s*[)\]]/g, '')
    .replace(/^[\s_.,:/-]+|[\s_.,:/-]+$/g, '')
    .replace(/^[([](.*)[)\]]$/, '$1');
  return wordsOf(place).replace(WITHIN_A_ROOM, '').trim() === '' ? '' : place;
}

export function namesTime(name: string): boolean {
  return TIME.test(wordsOf(name));
}

export function namesIdentity(name: string): boolean {
  const words = wordsOf(name);
  return IDENTITY.test(words) || ROOM.test(words.replace(/ ?id$/, ''));
}

/** Says whether a column tells how or when things stood, and not where. */
export function namesRemark(name: string): boolean {
  return REMARK.test(wordsOf(name)) || quantityIn(name) !== undefined;
}

export function namesUnit(name: string): boolean {
  return /^(ch ?\d+ )?(unit|einheit)/.test(wordsOf(name));
}

export function namesRoom(name: string): boolean {
  return ROOM.test(wordsOf(name));
}

export function namesClass(name: string): boolean {
  return CLASS.test(wordsOf(name));
}

export function namesTimeZone(name: string): boolean {
  return TIME_ZONE.test(wordsOf(name));
}

export function mayNameSeries(name: string): boolean {
  return SERIES.test(wordsOf(name));
}

/** Says whether a column's cells each name a quantity. */
export function namesField(name: string): boolean {
  return FIELD.test(wordsOf(name));
}

export function namesValue(name: string): boolean {
  return VALUE.test(wordsOf(name));
}

export function temperatureUnitIn(name: string): 'C' | 'F' | undefined {
  const words = wordsOf(name);
  if (/\b((deg)?c|celsius)\b/.test(words)) return 'C';
  return /\b((deg)?f|fahrenheit)\b/.test(words) ? 'F' : undefined;
}

/** Returns an entity's name less its quantity, which `sensor.den_co2` and `sensor.den_temperature` share. */
export function deviceOf(entity: string): string {
  return uncorrected(
    wordsOf(entity).replace(new RegExp(CO2, 'g'), '').replace(new RegExp(TEMPERATURE, 'g'), ''),
  );
}
