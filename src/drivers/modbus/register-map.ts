import { roundTo } from '../../common/numbers.ts';
import type { Quantity } from '../sample.ts';
import type { RegisterTable } from './framing.ts';
import type { ModbusSensorOptions, NumberEntry, StateEntry } from './options.ts';

type Entry = NumberEntry | StateEntry;

/** Describes what one request fetches. */
interface Block {
  table: RegisterTable;
  address: number;
  count: number;
  entries: [Quantity, Entry][];
}

/** Devices send a type's extreme value for "no reading", and 32767 would pass for a CO2 level. */
const TYPES = {
  int16: { read: (bytes: Buffer) => bytes.readInt16BE(), blanks: [0x7fff, -0x8000] },
  uint16: { read: (bytes: Buffer) => bytes.readUInt16BE(), blanks: [0xffff] },
  int32: { read: (bytes: Buffer) => bytes.readInt32BE(), blanks: [0x7fff_ffff, -0x8000_0000] },
  uint32: { read: (bytes: Buffer) => bytes.readUInt32BE(), blanks: [0xffff_ffff] },
  float32: { read: (bytes: Buffer) => bytes.readFloatBE(), blanks: [Number.NaN, Infinity, -Infinity] },
};

/** Joins only registers that touch: many devices refuse a read that spans a gap. */
export function blocksOf(registers: ModbusSensorOptions['registers']): Block[] {
  const entries = (Object.entries(registers) as [Quantity, Entry][]).sort(
    ([, a], [, b]) => a.table.localeCompare(b.table) || a.register - b.register,
  );
  const blocks: Block[] = [];
  for (const [quantity, entry] of entries) {
    let block = blocks.at(-1);
    if (block?.table !== entry.table || entry.register > block.address + block.count) {
      block = { table: entry.table, address: entry.register, count: 0, entries: [] };
      blocks.push(block);
    }
    block.count = Math.max(block.count, entry.register + widthOf(entry) - block.address);
    block.entries.push([quantity, entry]);
  }
  return blocks;
}

/** `words` begin at the entry's own register. */
export function decode(entry: Entry, words: number[]): number | undefined {
  if ('invert' in entry) return Number((words[0] !== 0) !== entry.invert);
  const own = words.slice(0, widthOf(entry));
  if (entry.wordOrder === 'low-first') own.reverse();
  const { read, blanks } = TYPES[entry.type];
  const count = read(Buffer.from(own.flatMap((word) => [word >> 8, word])));
  return blanks.includes(count) ? undefined : roundTo(count * entry.scale, 1000);
}

function widthOf(entry: Entry): number {
  return 'type' in entry && entry.type.endsWith('32') ? 2 : 1;
}
