import {
  createScanner,
  type Edit,
  findNodeAtLocation,
  getNodeValue,
  type Node,
  parseTree,
} from 'jsonc-parser';
import { InputError } from '../../common/errors.ts';
import { isObject } from '../../common/is-object.ts';
import { MAX_SITE_BYTES } from '../../common/text-file.ts';

export type Patch = Record<string, unknown>;

/** In a patch, this is written as it stands: a value with its comments, or a `null` that removes nothing. */
export class Verbatim {
  constructor(readonly text: string) {}
}

/** Under "rooms", this key stands for each room that the gateway has. */
const EVERY_ROOM = '*';
const REST_OF_LINE = /(?:[ \t]|\/\*(?:(?!\*\/).)*\*\/)*(?:\/\/.*)?(?=\r?\n)/y;

/** Applies a JSON merge patch (RFC 7396) to a valid site file. Comments and layout around the changes stay. */
export function patchSite(source: string, patch: Patch): string {
  if (!isObject(patch.rooms) || !(EVERY_ROOM in patch.rooms)) return merge(source, patch);
  const { [EVERY_ROOM]: forEach, ...byName } = patch.rooms;
  const rooms = propertiesOf(findNodeAtLocation(treeOf(source), ['rooms']) as Node);
  if (rooms.size * textOf(forEach).length > MAX_SITE_BYTES)
    throw new InputError(
      `Written into each of its ${rooms.size} rooms, "*" would make the site file too large. Patch a template instead.`,
    );
  const everywhere = Object.fromEntries([...rooms.keys()].map((room) => [room, forEach]));
  return merge(merge(source, { rooms: everywhere }), { ...patch, rooms: byName });
}

/** All edits come from one parse. The library's `modify` parses for each, and drops comments when it removes. */
export function merge(source: string, patch: Patch): string {
  const merged = applyEdits(source, editsOf(source, treeOf(source), patch));
  // A file without trailing commas may be read by programs that allow none.
  return trailingCommasOf(source).length > 0 ? merged : applyEdits(merged, trailingCommasOf(merged));
}

/** The library's own copies the whole text for each edit. */
function applyEdits(source: string, edits: Edit[]): string {
  let [text, end] = ['', 0];
  for (const { offset, length, content } of edits.sort(
    (a, b) => a.offset - b.offset || a.length - b.length,
  )) {
    if (offset < end) throw new Error('Two edits of the site file overlap.');
    text += source.slice(end, offset) + content;
    end = offset + length;
  }
  return text + source.slice(end);
}

/** Returns the text of the value at each path, comments included. */
export function textsAt(source: string, paths: string[][]): (string | undefined)[] {
  const tree = treeOf(source);
  return paths.map((path) => {
    const node = findNodeAtLocation(tree, path);
    return node && source.slice(node.offset, node.offset + node.length);
  });
}

/** Sets a value deep in a patch. */
export function setAt(patch: Patch, [key = '', ...rest]: string[], value: unknown): void {
  if (rest.length === 0) patch[key] = value;
  else {
    if (!Object.hasOwn(patch, key)) patch[key] = {};
    setAt(patch[key] as Patch, rest, value);
  }
}

function editsOf(source: string, object: Node, patch: Patch): Edit[] {
  const properties = propertiesOf(object);
  const gap = gapOf(source, object);
  const edits = Object.entries(patch).flatMap(([key, wanted]): Edit[] => {
    const property = properties.get(key);
    const value = property?.children?.[1];
    if (!property || !value) return [];
    return wanted === null ? removalOf(source, property) : valueEditsOf(source, value, wanted, gap);
  });
  // New keys go first, where no comma is needed before them.
  const added = Object.entries(patch).filter(([key, wanted]) => !properties.has(key) && wanted !== null);
  const members = added.map(([key, wanted]) => `${gap}${JSON.stringify(key)}: ${textOf(wanted, gap)},`);
  return [...insertionAt(source, object.offset + 1, members), ...edits];
}

function valueEditsOf(source: string, value: Node, wanted: unknown, gap: string): Edit[] {
  if (isPatch(wanted) && value.type === 'object') return editsOf(source, value, wanted);
  if (Array.isArray(wanted) && value.type === 'array' && value.length > '[]'.length)
    return listEditsOf(source, value, wanted);
  return [{ offset: value.offset, length: value.length, content: textOf(wanted, gap) }];
}

/** Items that stay are left alone, and one that has changed is changed in its place, beside its comment. */
function listEditsOf(source: string, list: Node, wanted: unknown[]): Edit[] {
  const items = list.children ?? [];
  const keys = items.map((item) => JSON.stringify(getNodeValue(item)));
  const gap = gapOf(source, list);
  const edits: Edit[] = [];
  let next = 0;
  let waiting: unknown[] = [];
  const settleBefore = (end: number): void => {
    for (const item of items.slice(next, end))
      edits.push(
        ...(waiting.length > 0 ? itemEditsOf(source, item, waiting.shift()) : removalOf(source, item)),
      );
    const previous = items[end - 1];
    let offset = list.offset + 1;
    if (previous && waiting.length > 0) {
      const comma = commaAfter(source, previous);
      offset = comma === undefined ? previous.offset + previous.length : comma + 1;
      if (comma === undefined) edits.push({ offset, length: 0, content: ',' });
    }
    const members = waiting.map((value) => `${gap}${itemTextOf(value)},`);
    edits.push(...insertionAt(source, offset, members));
    [next, waiting] = [end + 1, []];
  };
  for (const value of wanted) {
    const index = keys.indexOf(JSON.stringify(value), next);
    if (index < 0) waiting.push(value);
    else settleBefore(index);
  }
  settleBefore(items.length);
  return edits;
}

function itemEditsOf(source: string, item: Node, wanted: unknown): Edit[] {
  if (item.type === 'object' && isPatch(wanted))
    return editsOf(source, item, differenceOf(getNodeValue(item), wanted));
  return [{ offset: item.offset, length: item.length, content: itemTextOf(wanted) }];
}

/** Returns the patch that turns one object into another. */
export function differenceOf(before: Patch, after: Patch): Patch {
  const changed = Object.keys({ ...before, ...after }).filter(
    (key) => JSON.stringify(before[key]) !== JSON.stringify(after[key]),
  );
  return Object.fromEntries(
    changed.map((key) => {
      const [was, is] = [before[key], after[key]];
      if (is === undefined) return [key, null];
      if (isPatch(is) && isPatch(was)) return [key, differenceOf(was, is)];
      return [key, Array.isArray(is) ? is : new Verbatim(itemTextOf(is))];
    }),
  );
}

/** Goes past a comment that ends the line, which is about what stands before it. */
function insertionAt(source: string, from: number, members: string[]): Edit[] {
  const content = members.join('');
  REST_OF_LINE.lastIndex = from;
  const offset = from + ((/^\r?\n/.test(content) && REST_OF_LINE.exec(source)?.[0].trimEnd().length) || 0);
  return content ? [{ offset, length: 0, content }] : [];
}

/** Takes the space before it and the comma after it. */
function removalOf(source: string, node: Node): Edit[] {
  const { offset, length } = node;
  const comma = commaAfter(source, node);
  // A line break may be what ends a comment, so it goes only if another follows at once.
  const isLastOnLine = /^,?\r?\n/.test(source.slice(offset + length, offset + length + 3));
  const start = isLastOnLine
    ? source.slice(0, offset).trimEnd().length
    : offset - Number(/^\S $/.test(source.slice(offset - 2, offset)));
  const removal = { offset: start, length: offset + length - start, content: '' };
  return comma === undefined ? [removal] : [removal, { offset: comma, length: 1, content: '' }];
}

function commaAfter(source: string, { offset, length }: Node): number | undefined {
  const scanner = createScanner(source, true);
  scanner.setPosition(offset + length);
  scanner.scan();
  return source[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

/** Returns the edits that remove them. */
function trailingCommasOf(source: string): Edit[] {
  const scanner = createScanner(source, true);
  const edits: Edit[] = [];
  for (let previous = 0; scanner.getPosition() < source.length; previous = scanner.getTokenOffset()) {
    scanner.scan();
    if (source[previous] === ',' && /[\]}]/.test(source.charAt(scanner.getTokenOffset())))
      edits.push({ offset: previous, length: 1, content: '' });
  }
  return edits;
}

/** Returns what stands before the first member: a line break with its indent, or a space. */
function gapOf(source: string, { offset, children }: Node): string {
  return /\r?\n[ \t]*$/.exec(source.slice(offset, children?.[0]?.offset ?? offset))?.[0] ?? ' ';
}

/** With a `gap` that starts a line, a list of objects gets a line for each. */
function textOf(value: unknown, gap = ' '): string {
  if (Array.isArray(value) && value.some(isObject) && gap !== ' ')
    return `[${value.map((item) => `${gap}  ${itemTextOf(item)}`).join(',')}${gap}]`;
  return isPatch(value) ? objectTextOf(value, (member) => member !== null, textOf) : itemTextOf(value);
}

/** Inside a list nothing is merged, so `null` is a value like any other. */
function itemTextOf(value: unknown): string {
  if (value instanceof Verbatim) return value.text;
  if (Array.isArray(value)) return `[${value.map(itemTextOf).join(', ')}]`;
  return isPatch(value) ? objectTextOf(value, () => true, itemTextOf) : JSON.stringify(value);
}

function objectTextOf(
  object: Patch,
  isKept: (member: unknown) => boolean,
  write: (member: unknown) => string,
): string {
  const kept = Object.entries(object).filter(([, member]) => member !== undefined && isKept(member));
  return `{ ${kept.map(([key, member]) => `${JSON.stringify(key)}: ${write(member)}`).join(', ')} }`;
}

function isPatch(value: unknown): value is Patch {
  return isObject(value) && !(value instanceof Verbatim);
}

function treeOf(source: string): Node {
  return parseTree(source, [], { allowTrailingComma: true }) as Node;
}

function propertiesOf(object: Node): Map<string, Node> {
  return new Map(object.children?.map((property) => [property.children?.[0]?.value, property]));
}
