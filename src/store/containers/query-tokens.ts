import { InputError } from '../../common/errors.ts';

const LONGEST_QUERY = 4096;
const TOKEN = /'(?:[^']|'')*'|"[^"]+"|-?\d+(?:\.\d+)?(?:e[+-]?\d+)?|:?[\p{L}_][\p{L}\d_.]*|<=|>=|<>|!=|\S/giu;

/** A query as words, literals and signs, read from left to right. */
export class Tokens {
  private readonly tokens: RegExpExecArray[];
  private position = 0;

  constructor(query: string) {
    if (typeof query !== 'string' || query.length > LONGEST_QUERY)
      throw new InputError(`A query is text of up to ${LONGEST_QUERY} characters.`);
    this.tokens = [...query.matchAll(TOKEN)];
  }

  /** Empty at the end. */
  get next(): string {
    return this.tokens[this.position]?.[0] ?? '';
  }

  skip(): void {
    this.position += 1;
  }

  accept(word: string): boolean {
    const isNext = this.next.toUpperCase() === word;
    if (isNext) this.skip();
    return isNext;
  }

  expect(word: string): void {
    if (!this.accept(word)) throw this.expected(word);
  }

  expected(what: string): InputError {
    const token = this.tokens[this.position];
    const place = token ? `at character ${token.index + 1}, not ${token[0].slice(0, 40)}` : 'at its end';
    return new InputError(`The query needs ${what} ${place}.`);
  }
}
