import { InputError } from '../../common/errors.ts';

const MAX_QUERY_LENGTH = 4096;
const TOKEN = /'(?:[^']|'')*'|"[^"]+"|-?\d+(?:\.\d+)?(?:e[+-]?\d+)?|:?[\p{L}_][\p{L}\d_.]*|<=|>=|<>|!=|\S/giu;

/** A query as words, literals and signs, read from left to right. */
export class Tokens {
  private readonly tokens: RegExpExecArray[];
  private position = 0;

  constructor(query: string) {
    if (typeof query !== 'string' || query.length > MAX_QUERY_LENGTH)
      throw new InputError(`A query is text of up to ${MAX_QUERY_LENGTH} characters.`);
    this.tokens = [...query.matchAll(TOKEN)];
  }

  /** The next token is empty at the end. */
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
