import { InputError } from '../../common/errors.ts';
import {
  allOf,
  anyOf,
  type Condition,
  compare,
  isNull,
  like,
  not,
  type Operand,
  RELATIONS,
} from './conditions.ts';
import { fieldAt, ownField } from './fields.ts';
import { Tokens } from './query-tokens.ts';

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
  return new Parser(new Tokens(query), parameters).whole();
}

class Parser {
  private placeholders = 0;

  constructor(
    private readonly tokens: Tokens,
    private readonly parameters: Parameters,
  ) {}

  whole(): Condition {
    const condition = this.alternatives(0);
    if (this.tokens.next !== '') throw this.tokens.expected('AND or OR');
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
    const { tokens } = this;
    if (depth > MAX_DEPTH) throw new InputError(`A query can be nested ${MAX_DEPTH} deep at most.`);
    if (tokens.accept('NOT')) return not(this.factor(depth + 1));
    if (!tokens.accept('(')) return this.test(this.operand());
    const condition = this.alternatives(depth + 1);
    tokens.expect(')');
    return condition;
  }

  private test(left: Operand): Condition {
    const { tokens } = this;
    const sign = tokens.next;
    if (RELATIONS.has(sign) && tokens.accept(sign)) return compare(left, sign, this.operand());
    const isNullTest = tokens.accept('IS');
    const isNegated = tokens.accept('NOT');
    if (isNullTest) tokens.expect('NULL');
    const condition = isNullTest ? isNull(left) : this.membership(left);
    return isNegated ? not(condition) : condition;
  }

  private membership(left: Operand): Condition {
    const { tokens } = this;
    if (tokens.accept('LIKE')) {
      const pattern = this.operand()(undefined);
      if (typeof pattern === 'string' && pattern.length <= MAX_PATTERN_LENGTH) return like(left, pattern);
      throw new InputError(
        `LIKE needs a pattern in single quotes, of up to ${MAX_PATTERN_LENGTH} characters.`,
      );
    }
    if (tokens.accept('BETWEEN')) {
      const low = this.operand();
      tokens.expect('AND');
      return allOf([compare(left, '>=', low), compare(left, '<=', this.operand())]);
    }
    if (!tokens.accept('IN')) throw tokens.expected('a comparison, IN, BETWEEN, LIKE or IS');
    tokens.expect('(');
    const choices = this.listOf(',', () => compare(left, '=', this.operand()));
    tokens.expect(')');
    return anyOf(choices);
  }

  private operand(): Operand {
    const token = this.tokens.next;
    const constant = this.constantFor(token);
    const isField = /^([\p{L}_]|".)/u.test(token) && !KEYWORD.test(token);
    if (constant === undefined && !isField) throw this.tokens.expected('a field or a value');
    this.tokens.skip();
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
    while (this.tokens.accept(separator)) conditions.push(read());
    return conditions;
  }
}

function checked(name: string, value: unknown): Parameter {
  if (typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value))
    return value as Parameter;
  throw new InputError(`Parameter ${name} of the query needs a string, a number or a boolean.`);
}
