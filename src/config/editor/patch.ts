import { applyEdits, createScanner, type Edit, findNodeAtLocation, type Node, parseTree } from 'jsonc-parser';
import { InputError } from '../../common/errors.ts';
import { isObject } from '../../common/is-object.ts';
import { MAX_SITE_BYTES } from '../../common/text-file.ts';

export type Patch = Record<string, unknown>;

/** Under "rooms", this key stands for each room that the gateway has. */
const EVERY_ROOM = '*';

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
function merge(source: string, patch: Patch): string {
  return applyEdits(source, editsOf(source, treeOf(source), patch));
}

function editsOf(source: string, object: Node, patch: Patch): Edit[] {
  const properties = propertiesOf(object);
  const edits = Object.entries(patch).flatMap(([key, wanted]): Edit[] => {
    const property = properties.get(key);
    const value = property?.children?.[1];
    if (!property || !value) return [];
    if (wanted === null) return removalOf(source, property);
    if (isObject(wanted) && value.type === 'object') return editsOf(source, value, wanted);
    return [{ offset: value.offset, length: value.length, content: textOf(wanted) }];
  });
  // New keys go first, where no comma is needed before them, and take the first key's indent.
  const offset = object.children?.[0]?.offset ?? object.offset + 1;
  const gap = /\r?\n[ \t]*$/.exec(source.slice(object.offset, offset))?.[0] ?? ' ';
  const added = Object.entries(patch).filter(([key, wanted]) => !properties.has(key) && wanted !== null);
  const content = added.map(([key, wanted]) => `${gap}${JSON.stringify(key)}: ${textOf(wanted)},`).join('');
  return content ? [{ offset: object.offset + 1, length: 0, content }, ...edits] : edits;
}

/** Takes the space before it and the comma after it. A site file allows the comma that a last key leaves behind. */
function removalOf(source: string, { offset, length }: Node): Edit[] {
  const scanner = createScanner(source, true);
  scanner.setPosition(offset + length);
  scanner.scan();
  const next = scanner.getTokenOffset();
  const comma = source[next] === ',' ? [{ offset: next, length: 1, content: '' }] : [];
  // A line break may be what ends a comment, so it goes only if another follows at once.
  const isLastOnLine = /^,?\r?\n/.test(source.slice(offset + length, offset + length + 3));
  const start = isLastOnLine ? source.slice(0, offset).trimEnd().length : offset;
  return [{ offset: start, length: offset + length - start, content: '' }, ...comma];
}

function textOf(value: unknown): string {
  if (!isObject(value)) return JSON.stringify(value);
  const kept = Object.entries(value).filter(([, member]) => member !== null);
  return `{ ${kept.map(([key, member]) => `${JSON.stringify(key)}: ${textOf(member)}`).join(', ')} }`;
}

function treeOf(source: string): Node {
  return parseTree(source, [], { allowTrailingComma: true }) as Node;
}

function propertiesOf(object: Node): Map<string, Node> {
  return new Map(object.children?.map((property) => [property.children?.[0]?.value, property]));
}
