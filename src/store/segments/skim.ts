import type { PackedColumn, ValueShape } from './columns.ts';

// A reader of a few fields would spend most of its time in `JSON.parse`, on columns that it never looks at. A pack's
// JSON has one fixed layout, so this file only finds where each column lies, and parses it when it is asked for.

const STEPS_START = '{"scale":';
const STEPS_MIDDLE = ',"steps":[';
const SHAPES_START = '{"shapes":[';
const SHAPE_START = '{"shape":';
const SHAPE_MIDDLE = ',"parts":[';
const ORDER_START = ',"order":[';
const QUOTE = 0x22;
const COMMA = 0x2c;
const MINUS = 0x2d;
const ZERO = 0x30;
const BACKSLASH = 0x5c;
const CLOSE_LIST = 0x5d;
const OPEN = 0x7b;
const CLOSE = 0x7d;
const MAX_SHAPES_KEPT = 2000;

/** Hour after hour has the same shapes. The key is a shape's bytes. */
const knownShapes = new Map<string, ValueShape>();
/** A list of unknown length is gathered here, since growing a fresh one takes longer than reading it. */
const gathered: number[] = [];

/** Reads the column that starts at a byte of what `JSON.stringify` wrote. The bytes must have passed their checksum. */
export function skimColumn(bytes: Buffer, start: number): PackedColumn {
  return new Skimmer(bytes, start).column();
}

class Skimmer {
  /** It has a character for each byte, and is searched far quicker than the bytes are. */
  private readonly text: string;

  constructor(
    private readonly bytes: Buffer,
    private at: number,
  ) {
    this.text = bytes.toString('latin1');
  }

  column(): PackedColumn {
    const { bytes } = this;
    if (bytes[this.at + 3] === STEPS_START.charCodeAt(3)) {
      const scaleAt = this.at + STEPS_START.length;
      this.at = this.after(']', scaleAt) + 1;
      return new UnreadSteps(this, scaleAt);
    }
    const shapes: UnreadShape[] = [];
    this.at += SHAPES_START.length;
    while (this.hasItem()) shapes.push(this.shape());
    const orderAt = bytes[this.at] === COMMA ? this.at + ORDER_START.length : undefined;
    this.at = (orderAt === undefined ? this.at : this.after(']', orderAt)) + 1;
    return new UnreadShapes(this, shapes, orderAt);
  }

  stepsAt(scaleAt: number): number[] {
    return this.wholesAt(this.text.indexOf(',', scaleAt) + STEPS_MIDDLE.length);
  }

  /** Reads whole numbers up to the end of their list. */
  wholesAt(start: number, most = Number.POSITIVE_INFINITY): number[] {
    const { bytes } = this;
    let count = 0;
    for (let at = start, byte = bytes[at]; count < most && byte !== undefined && byte !== CLOSE_LIST; ) {
      if (byte === COMMA) byte = bytes[++at];
      const isNegative = byte === MINUS;
      if (isNegative) byte = bytes[++at];
      let whole = 0;
      for (; byte !== undefined && byte !== COMMA && byte !== CLOSE_LIST; byte = bytes[++at])
        whole = 10 * whole + (byte - ZERO);
      gathered[count++] = isNegative ? 0 - whole : whole;
    }
    return gathered.slice(0, count);
  }

  shapeAt(start: number, end: number): ValueShape {
    let shape = knownShapes.get(this.text.slice(start, end));
    if (!shape) {
      if (knownShapes.size >= MAX_SHAPES_KEPT) knownShapes.clear();
      shape = JSON.parse(this.bytes.toString('utf8', start, end)) as ValueShape;
      // A slice of the text would keep the whole hour in memory.
      knownShapes.set(this.bytes.toString('latin1', start, end), shape);
    }
    return shape;
  }

  private shape(): UnreadShape {
    const start = this.at + SHAPE_START.length;
    const end = this.endOfObject(start);
    const parts: PackedColumn[] = [];
    this.at = end + SHAPE_MIDDLE.length;
    while (this.hasItem()) parts.push(this.column());
    this.at++;
    return new UnreadShape(this, start, end, parts);
  }

  /** Steps to a list's next item, or else past its end. */
  private hasItem(): boolean {
    const byte = this.bytes[this.at];
    if (byte === OPEN) return true;
    this.at++;
    if (byte === COMMA || byte === CLOSE_LIST) return byte === COMMA;
    throw new SyntaxError(`byte ${this.at} is out of place`);
  }

  private after(mark: string, from: number): number {
    const at = this.text.indexOf(mark, from);
    if (at < 0) throw new SyntaxError('a list has no end');
    return at + 1;
  }

  private endOfObject(start: number): number {
    const { bytes } = this;
    for (let at = start, depth = 0; at < bytes.length; at++) {
      const byte = bytes[at];
      if (byte === QUOTE) {
        for (at++; at < bytes.length && bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++;
      } else if (byte === OPEN) depth++;
      else if (byte === CLOSE && --depth === 0) return at + 1;
    }
    throw new SyntaxError('a shape has no end');
  }
}

class UnreadSteps {
  constructor(
    private readonly skimmer: Skimmer,
    private readonly scaleAt: number,
  ) {}

  get scale(): number {
    return this.skimmer.wholesAt(this.scaleAt, 1)[0] as number;
  }

  get steps(): number[] {
    return this.skimmer.stepsAt(this.scaleAt);
  }
}

class UnreadShapes {
  private read: number[] | undefined;

  constructor(
    private readonly skimmer: Skimmer,
    readonly shapes: UnreadShape[],
    private readonly orderAt: number | undefined,
  ) {}

  get order(): number[] | undefined {
    if (this.orderAt !== undefined) this.read ??= this.skimmer.wholesAt(this.orderAt);
    return this.read;
  }
}

class UnreadShape {
  private read: ValueShape | undefined;

  constructor(
    private readonly skimmer: Skimmer,
    private readonly start: number,
    private readonly end: number,
    readonly parts: PackedColumn[],
  ) {}

  get shape(): ValueShape {
    this.read ??= this.skimmer.shapeAt(this.start, this.end);
    return this.read;
  }
}
