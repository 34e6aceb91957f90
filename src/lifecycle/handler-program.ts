import * as v from 'valibot';
import { messageOf } from '../common/errors.ts';
import type { Log } from '../common/log.ts';
import { oneAtATime } from '../common/one-at-a-time.ts';
import { section } from '../common/options.ts';
import { type Backoff, backoffMs } from '../time/backoff.ts';
import { type Clock, MINUTE_MS, SECOND_MS, waitAtMost } from '../time/clock.ts';
import type { Firing } from './firing.ts';
import { HandlerProcess, type Launch } from './handler-process.ts';
import { parseJson } from './model.ts';
import { checkedTags, frozenJson, type Json, type Tags } from './tags.ts';

const MAX_WAITING = 100;
const RESTART_BACKOFF: Backoff = { firstMs: SECOND_MS, maxMs: MINUTE_MS };

interface HandlerQuestion extends Firing {
  id: string;
  isLocal: boolean;
}

export interface HandlerAnswer {
  result?: Json;
  tags?: Tags;
  error?: string;
}

export interface ProgramOptions extends Launch {
  name: string;
  timeoutMs: number;
  clock: Clock;
  log: Log;
}

const answerSchema = section({
  id: v.string('must be the id of the question'),
  result: v.optional(v.unknown()),
  tags: v.optional(v.unknown()),
  error: v.optional(v.string('must be text')),
});

/** Runs a handler in any language. It starts at the first question, and again after each failure and a pause. */
export class HandlerProgram {
  private process: HandlerProcess | undefined;
  private readonly inTurn = oneAtATime();
  private waiting = 0;
  private failures = 0;
  private restartAtMs = 0;
  private isClosed = false;
  private endPause = (): void => {};

  constructor(private readonly options: ProgramOptions) {}

  get name(): string {
    return this.options.name;
  }

  get isFull(): boolean {
    return this.waiting >= MAX_WAITING;
  }

  /**
   * Asks in turn, and not before `ready`. A failure is an answer with an `error`, and the question is not
   * asked again. There is no answer once closed.
   */
  ask(question: HandlerQuestion, ready?: Promise<void>): Promise<HandlerAnswer | undefined> {
    this.waiting += 1;
    return this.inTurn(async () => {
      await ready;
      await this.pause();
      const answer = this.isClosed ? undefined : await this.exchange(question);
      this.waiting -= 1;
      return this.isClosed ? undefined : answer;
    });
  }

  close(): void {
    this.isClosed = true;
    this.endPause();
    this.process?.end('was closed');
  }

  private async pause(): Promise<void> {
    const { clock } = this.options;
    const pauseMs = this.restartAtMs - clock.monotonicMs();
    if (pauseMs <= 0 || this.isClosed) return;
    const closing = new Promise<void>((resolve) => {
      this.endPause = resolve;
    });
    await waitAtMost(clock, pauseMs, closing);
  }

  private async exchange({ id, ...question }: HandlerQuestion): Promise<HandlerAnswer> {
    const { name, timeoutMs, clock, log } = this.options;
    const timeout = clock.after(timeoutMs, () => {
      this.process?.end(`gave no answer in ${timeoutMs / SECOND_MS} s`);
    });
    try {
      if (!this.process || this.process.hasEnded) this.process = new HandlerProcess(this.options);
      // The id goes first, where even a shell script can find it.
      const answer = parseAnswer(await this.process.ask(JSON.stringify({ id, ...question })), id);
      this.failures = 0;
      return answer;
    } catch (failure) {
      const error = messageOf(failure);
      this.process?.end(error);
      this.restartAtMs = clock.monotonicMs() + backoffMs(++this.failures, RESTART_BACKOFF);
      if (!this.isClosed) log.warn(`Handler ${name} failed on "${question.transition}": ${error}`);
      return { error };
    } finally {
      timeout.cancel();
    }
  }
}

function parseAnswer(line: string, askedId: string): HandlerAnswer {
  let json: unknown;
  try {
    json = JSON.parse(line);
  } catch {
    throw new Error(`wrote a line that is not JSON: ${JSON.stringify(line.slice(0, 80))}`);
  }
  const { id, result, tags, error } = parseJson(answerSchema, json, 'The answer');
  if (id !== askedId) throw new Error('answered with the id of another question');
  return {
    ...(result !== undefined && { result: frozenJson(result) }),
    ...(tags !== undefined && { tags: checkedTags(tags as Tags) }),
    ...(error !== undefined && { error }),
  };
}
