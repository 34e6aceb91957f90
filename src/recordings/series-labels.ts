import {
  deviceOf,
  MAX_NAME_LENGTH,
  namesField,
  namesOutdoors,
  namesRoom,
  namesUnit,
  placeIn,
  type Quantity,
  quantityIn,
  wordsOf,
} from './names.ts';

/** One thing that is said of a series: a column's name and its cell, or a tag and its value. */
export interface Label {
  key: string;
  value: string;
}

/** What a series' labels say of it. */
export interface Described {
  quantity: Quantity | undefined;
  /** These labels say whose readings they are, and nothing of the quantity. */
  owner: Label[];
}

const TAG = /([\w.-]+)\s*[=:]\s*(?:"([^"]*)"|([^,}]*))/g;
/** These are names for a value that say nothing about it. */
const NO_QUANTITY = /^(value|state|mean|last|reading)$/;
/** Prometheus names the program that it asked, such as "co2mon", beside everything that it measured. */
const SCRAPER = /^(job|instance)$/;
/** A single letter is more likely a room's name. */
const UNIT_ALONE = /^(ppm|ppb|(° ?|deg ?)[cf]|%|[hk]?pa|mbar|lu?x|dba?|k?wh|[uµμ]g\/m[3³])$/i;

/**
 * Takes a cell apart. Prometheus writes `co2{room="Art"}`, Grafana `co2.mean {room: Art}`, and InfluxDB's
 * column of tags `room=Art,floor=1`.
 */
export function labelsIn(key: string, cell: string): Label[] {
  const text = cell.slice(0, 4 * MAX_NAME_LENGTH);
  const tagsAt = /^[\w.-]+=/.test(text) ? 0 : text.indexOf('{');
  if (tagsAt < 0) return text ? [{ key, value: text }] : [];
  const tags = [...text.slice(tagsAt).matchAll(TAG)].map(([, tag = '', quoted, bare = '']) => ({
    key: tag,
    value: quoted ?? bare.trim().replaceAll('\\', ''),
  }));
  // The highest reading of each interval cannot flatter a room, so it counts as the reading.
  const metric = text
    .slice(0, tagsAt)
    .trim()
    .replace(/\.max$/, '');
  return metric ? [{ key, value: metric }, ...tags] : tags;
}

/** A field decides alone, since the measurement "co2" may hold a field "altitude". Next come names, and then units. */
export function describe(labels: Label[]): Described {
  const telling = labels.filter(({ value }) => !NO_QUANTITY.test(wordsOf(value)));
  const isUnit = ({ key, value }: Label): boolean =>
    namesUnit(key) || (!namesRoom(key) && UNIT_ALONE.test(value));
  const field = telling.find(({ key }) => namesField(key));
  const others = telling.filter((label) => label !== field && !isUnit(label));
  const named =
    field ?? others.find(({ key, value }) => !namesRoom(key) && !SCRAPER.test(key) && quantityIn(value));
  const unit = telling.find(isUnit);
  const inUnit = unit && (quantityIn(unit.value) ?? 'other');
  const inName = named && (quantityIn(named.value) ?? 'other');
  const owner = named && field && inName !== 'other' ? [...others, field] : others;
  const isOutdoors = others.some(({ value }) => namesOutdoors(value));
  return { quantity: isOutdoors ? 'other' : (inName ?? inUnit), owner };
}

/** Series of one device give the same, whatever they measure. */
export function deviceKeyOf(owner: Label[]): string {
  return owner
    .map(({ value }) =>
      deviceOf(value)
        .replace(/\b(ppm|celsius|fahrenheit|deg ?[cf]|[cf]$)\b/g, '')
        .trim(),
    )
    .filter(Boolean)
    .join('\n');
}

/** Names each series by its room if that tells them all apart, and otherwise by whichever labels differ. */
export function namesFor(owners: Label[][]): { name: string; isRoom: boolean }[] {
  const textOf = (labels: Label[]): string => labels.map(shortValue).filter(Boolean).join(' ');
  const rooms = owners.map((labels) => textOf(labels.filter(({ key }) => namesRoom(key))));
  if (new Set(rooms.filter(Boolean)).size === owners.length)
    return rooms.map((name) => ({ name, isRoom: true }));
  const isShared = ({ key, value }: Label): boolean =>
    owners.length > 1 &&
    owners.every((labels) => labels.some((one) => one.key === key && one.value === value));
  const differing = owners.map((labels) => labels.filter((label) => !isShared(label)));
  const areShortEnough =
    owners.length === 1 || new Set(differing.map(textOf).filter(Boolean)).size === owners.length;
  return differing.map((labels) => ({
    name: (areShortEnough ? textOf(labels) : labels.map(({ value }) => value).join(' ')) || 'room',
    isRoom: false,
  }));
}

/** People know a Home Assistant entity by its whole id. */
function shortValue({ key, value }: Label): string {
  return wordsOf(key) === 'entity id' || namesRoom(key) || !quantityIn(value) ? value : placeIn(value);
}
