const MAX_QUOTE_LENGTH = 80;
const MAX_LISTED = 10;
/** A footer, or a few rows that a restart has garbled, cast no doubt on a recording. */
const FEW_LOST = { rows: 5, share: 0.02 };

/** Strips the control characters that a terminal would obey. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, ' ');
}

/** Quotes text from a file so that it is safe and short on a terminal. */
export function quote(text: string): string {
  return `"${printable(text.slice(0, MAX_QUOTE_LENGTH))}${text.length > MAX_QUOTE_LENGTH ? '…' : ''}"`;
}

export function quoteAll(texts: readonly string[]): string {
  const listed = texts.slice(0, MAX_LISTED).map(quote).join(', ');
  return texts.length > MAX_LISTED ? `${listed} and ${texts.length - MAX_LISTED} more` : listed;
}

export function rowCount(count: number): string {
  return count === 1 ? '1 row' : `${count} rows`;
}

/** Holds what the reader chose and dropped. Whatever repeats takes one sentence, however often it happens. */
export class Notes {
  readonly #choices = new Set<string>();
  readonly #events = new Map<string, { count: number; example: string }>();
  #lostRows = 0;
  #hasLostHigh = false;

  add(sentence: string): void {
    this.#choices.add(sentence);
  }

  count(event: string, line: number, text: string): void {
    const known = this.#events.get(event);
    if (known) known.count++;
    else
      this.#events.set(event, { count: 1, example: text ? `line ${line}: ${quote(text)}` : `line ${line}` });
  }

  /** Records a reading that was there and could not be read. */
  lose(looksHigh: boolean): void {
    this.#lostRows++;
    this.#hasLostHigh ||= looksHigh;
  }

  /** Gives 0 unless the lost readings cast doubt on the others. */
  lostAmong(keptRows: number): number {
    const areMany = this.#lostRows > Math.max(FEW_LOST.rows, FEW_LOST.share * keptRows);
    return areMany || this.#hasLostHigh ? this.#lostRows : 0;
  }

  /** Lists the counted events alone, which explain why a file gave no readings. */
  events(): string[] {
    return [...this.#events].map(
      ([event, { count, example }]) => `${event} (${rowCount(count)}, first on ${example}).`,
    );
  }

  all(): string[] {
    return [...this.#choices, ...this.events()];
  }
}
