import { InputError } from '../../common/errors.ts';
import {
  allOf,
  anyOf,
  type Condition,
  compare,
  fieldAt,
  isNull,
  like,
  not,
  type Operand,
  ownField,
  RELATIONS,
} from './conditions.ts';

const MAX_QUERY_LENGTH = 4096;
const TOKEN = /'(?:[^']|'')*'|"[^"]+"|-?\d+(?:\.\d+)?(?:e[+-]?\d+)?|:?[\p{L}_][\p{L}\d_.]*|<=|>=|<>|!=|\S/giu;
const MAX_DEPTH = 32;
const MAX_PATTERN_LENGTH = 256;
const CONSTANTS = new Map([
  ['TRUE', true],
  ['FALSE', false],
]);
const KEYWORD = /^(and|or|not|in|is|like|between|null)$/i;

export type Parameter = string | number | boolean;
export type Parameters = readonly Parameter[] | Readonly<Record<string, Parameter>>;

/** Compiles the body of a SQL `WHERE` clause. Parameters are only ever compared, and never parsed. */
export function compileQuery(query: string, parameters: Parameters = []): Condition {
  if (typeof query !== 'string' || query.length > MAX_QUERY_LENGTH)
    throw new InputError(`A query is text of up to ${MAX_QUERY_LENGTH} characters.`);
  return new Parser([...query.matchAll(TOKEN)], parameters).whole();
}

/** Reads a query's words, literals and signs from left to right. */
class Parser {
  private position = 0;
  private placeholders = 0;

  constructor(
    private readonly tokens: RegExpExecArray[],
    private readonly parameters: Parameters,
  ) {}

  whole(): Condition {
    const condition = this.alternatives(0);
    if (this.next !== '') throw this.expected('AND or OR');
    if (Array.isArray(this.parameters) && this.parameters.length > this.placeholders)
      throw new InputError(
        `The query has ${this.placeholders} "?" for ${this.parameters.length} parameters.`,
      );
    return condition;
  }

  private alternatives(depth: number): Condition {
    return anyOf(this.listOf('OR', () => allOf(this.listOf('AND', () => this.factor(depth)))));
  }

  private factor(depth: number): Condition {
    if (depth > MAX_DEPTH) throw new InputError(`A query can be nested ${MAX_DEPTH} deep at most.`);
    if (this.accept('NOT')) return not(this.factor(depth + 1));
    if (!this.accept('(')) return this.test(this.operand());
    const condition = this.alternatives(depth + 1);
    this.expect(')');
    return condition;
  }

  private test(left: Operand): Condition {
    const sign = this.next;
    if (RELATIONS.has(sign) && this.accept(sign)) return compare(left, sign, this.operand());
    const isNullTest = this.accept('IS');
    const isNegated = this.accept('NOT');
    if (isNullTest) this.expect('NULL');
    const condition = isNullTest ? isNull(left) : this.membership(left);
    return isNegated ? not(condition) : condition;
  }

  private membership(left: Operand): Condition {
    if (this.accept('LIKE')) {
      const pattern = this.operand()(undefined);
      if (typeof pattern === 'string' && pattern.length <= MAX_PATTERN_LENGTH) return like(left, pattern);
      throw new InputError(
        `LIKE needs a pattern in single quotes, of up to ${MAX_PATTERN_LENGTH} characters.`,
      );
    }
    if (this.accept('BETWEEN')) {
      const low = this.operand();
      this.expect('AND');
      return allOf([compare(left, '>=', low), compare(left, '<=', this.operand())]);
    }
    if (!this.accept('IN')) throw this.expected('a comparison, IN, BETWEEN, LIKE or IS');
    this.expect('(');
    const choices = this.listOf(',', () => compare(left, '=', this.operand()));
    this.expect(')');
    return anyOf(choices);
  }

  private operand(): Operand {
    const token = this.next;
    const constant = this.constantFor(token);
    const isField = /^([\p{L}_]|".)/u.test(token) && !KEYWORD.test(token);
    if (constant === undefined && !isField) throw this.expected('a field or a value');
    this.position += 1;
    return constant === undefined ? fieldAt(token.replaceAll('"', '')) : () => constant;
  }

  private constantFor(token: string): Parameter | undefined {
    const { parameters } = this;
    if (/^'./s.test(token)) return token.slice(1, -1).replaceAll("''", "'");
    if (/^-?\d/.test(token)) return Number(token);
    if (/^:./.test(token)) return checked(token, ownField(parameters, token.slice(1)));
    if (token !== '?') return CONSTANTS.get(token.toUpperCase());
    const index = this.placeholders++;
    return checked(String(index + 1), Array.isArray(parameters) ? parameters[index] : undefined);
  }

  private listOf(separator: string, read: () => Condition): Condition[] {
    const conditions = [read()];
    while (this.accept(separator)) conditions.push(read());
    return conditions;
  }

  /** The next token is empty at the end. */
  private get next(): string {
    return this.tokens[this.position]?.[0] ?? '';
  }

  private accept(word: string): boolean {
    const isNext = this.next.toUpperCase() === word;
    if (isNext) this.position += 1;
    return isNext;
  }

  private expect(word: string): void {
    if (!this.accept(word)) throw this.expected(word);
  }

  private expected(what: string): InputError {
    const token = this.tokens[this.position];
    const place = token ? `at character ${token.index + 1}, not ${token[0].slice(0, 40)}` : 'at its end';
    return new InputError(`The query needs ${what} ${place}.`);
  }
}

function checked(name: string, value: unknown): Parameter {
  if (typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value))
    return value as Parameter;
  throw new InputError(`Parameter ${name} of the query needs a string, a number or a boolean.`);
}
