export interface ContainerLimits {
  /** Default: 100,000. */
  mostEntries?: number | undefined;
  /** This limits the size of the entries' JSON. Default: 64 MB. */
  mostBytes?: number | undefined;
}

export type Limits = Record<keyof ContainerLimits, number>;

export function checkedLimits({
  mostEntries = 100_000,
  mostBytes = 64_000_000,
}: ContainerLimits = {}): Limits {
  checkCounts({ mostEntries, mostBytes });
  return { mostEntries, mostBytes };
}

/** What a container holds, or what one subscriber has yet to hear, set against the limits. */
export class Budget {
  constructor(
    private readonly holder: string,
    private readonly limits: Limits,
    public entries = 0,
    public bytes = 0,
  ) {}

  /** Throws unless an entry of this size fits, in place of another if one is given. */
  check(bytes: number, replacedBytes?: number): void {
    const { mostEntries, mostBytes } = this.limits;
    if (replacedBytes === undefined && this.entries >= mostEntries)
      throw new Error(`${this.holder} is full: it holds ${mostEntries} entries at most.`);
    if (this.bytes + bytes - (replacedBytes ?? 0) > mostBytes)
      throw new Error(`${this.holder} is full: it holds ${mostBytes} bytes at most.`);
  }

  add(bytes: number): void {
    this.entries += 1;
    this.bytes += bytes;
  }

  remove(bytes: number): void {
    this.entries -= 1;
    this.bytes -= bytes;
  }
}

export function bytesOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

/** Throws unless each option is a number of 1 or more. */
export function checkCounts(options: Record<string, number>): void {
  for (const [name, count] of Object.entries(options)) {
    if (typeof count !== 'number' || !(count >= 1))
      throw new TypeError(`${name} must be a number, 1 or more.`);
  }
}
