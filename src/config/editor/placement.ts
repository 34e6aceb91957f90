import { appendTo } from '../../common/collections.ts';
import { InputError } from '../../common/errors.ts';
import { MAX_SITE_BYTES } from '../../common/text-file.ts';
import { fieldsOf } from '../problem.ts';
import { isSameData } from '../same-site.ts';
import { Templates } from '../templates.ts';
import { type Patch, setAt, Verbatim } from './patch.ts';

/** In a room, this takes away what its template gives. */
const NULL = new Verbatim('null');

/** A key of a room, or a key within one. */
type RoomPath = [key: string] | [key: string, within: string];

/**
 * Decides where in the file a change to some rooms is written. It goes into what they share if it is for every room
 * that reads from there, and else into the rooms themselves. So no other room changes, and templates stay in use.
 */
export class Placement {
  readonly patch: Patch = {};
  private readonly rooms: Record<string, unknown>;
  private readonly templates: Templates;

  constructor(private readonly written: Record<string, unknown>) {
    this.rooms = fieldsOf(written.rooms);
    this.templates = new Templates(written.templates);
  }

  /** Returns the value as it is written, in the room or above it. */
  read(room: string, path: RoomPath): unknown {
    return this.readFilled(room, path) ?? (path[0] === 'holidays' ? this.written.holidays : undefined);
  }

  /** `wanted` has the rooms that change. `undefined` takes the value away. */
  write(path: RoomPath, wanted: Map<string, unknown>): void {
    const left = new Map(wanted);
    const share = (place: string[], readers: string[]): void => {
      const value = left.get(readers[0] ?? '');
      if (
        readers.length === 0 ||
        !readers.every((room) => left.has(room) && isSameData(left.get(room), value))
      )
        return;
      setAt(this.patch, [...place, ...path], value ?? null);
      for (const room of readers) left.delete(room);
    };
    const names = Object.keys(this.rooms);
    if (path[0] === 'holidays')
      share(
        [],
        names.filter((room) => this.readFilled(room, ['schedule']) && !this.readFilled(room, path)),
      );
    // A label names one room, whatever its template has.
    for (const [template, rooms] of path[0] === 'label' ? [] : this.roomsByTemplate()) {
      const readers = rooms.filter((room) => valueAt(this.rooms[room], path) === undefined);
      // A room's `null` is an error once its template has nothing to take away.
      const isNeeded = rooms.some((room) => valueAt(this.rooms[room], path) === null);
      if (!isNeeded || left.get(readers[0] ?? '') !== undefined) share(['templates', template], readers);
    }
    let characters = 0;
    for (const [room, value] of left) {
      characters += JSON.stringify(value ?? null).length;
      if (characters > MAX_SITE_BYTES)
        throw new InputError(`Written into ${left.size} rooms, this would make the site file too large.`);
      this.writeInRoom(room, path, value);
    }
  }

  private writeInRoom(room: string, path: RoomPath, value: unknown): void {
    const own = fieldsOf(this.rooms[room]);
    const base = fieldsOf(this.templates.baseOf(own));
    const [key, within] = path;
    const patched = fieldsOf(fieldsOf(this.patch.rooms)[room]);
    // An object in place of this `null` would let the template's other values back in.
    if (within && own[key] === null && !patched[key])
      for (const other of Object.keys(fieldsOf(base[key])))
        setAt(this.patch, ['rooms', room, key, other], NULL);
    const shared = valueAt(fieldsOf(fieldsOf(this.patch.templates)[String(own.template)]), path);
    const isInherited = shared === undefined ? valueAt(base, path) !== undefined : shared !== null;
    setAt(this.patch, ['rooms', room, ...path], value ?? (isInherited ? NULL : null));
  }

  /** Returns the value that the room or its template has. */
  readFilled(room: string, path: RoomPath): unknown {
    return valueAt(this.templates.fill(this.rooms[room]), path);
  }

  private roomsByTemplate(): Map<string, string[]> {
    const groups = new Map<string, string[]>();
    for (const [name, room] of Object.entries(this.rooms)) {
      const { template } = fieldsOf(room);
      if (typeof template === 'string') appendTo(groups, template, name);
    }
    return groups;
  }
}

/** A `null` on the way stands for all that is below it. */
function valueAt(json: unknown, path: string[]): unknown {
  return path.reduce((value, key) => (value === null ? null : fieldsOf(value)[key]), json);
}
