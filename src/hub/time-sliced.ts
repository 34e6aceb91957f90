import * as v from 'valibot';
import type { Log } from '../common/log.ts';
import { topicLevel } from '../mqtt/options.ts';
import type { Clock } from '../time/clock.ts';
import { answering } from './answering.ts';
import { TopicShares } from './topic-shares.ts';
import type { BrokerLink } from './topics.ts';

const SLICE_MS = 5;
const MAX_WAITING_BYTES = 8 * 1024 * 1024;
/** A short command counts as this much, which bounds their number too. */
const MIN_BYTES = 4 * 1024;

type Take = ReturnType<typeof answering>;

/** Takes commands in order, a few milliseconds at a time: one read from the socket can bring a thousand. */
export function timeSliced(
  { clock, log }: { clock: Clock; log: Log },
  take: Take,
  maxPerTopic = Number.POSITIVE_INFINITY,
): Take {
  const shares = new TopicShares(maxPerTopic);
  const waiting: { command: Parameters<Take>; bytes: number }[] = [];
  let waitingBytes = 0;
  let spentMs = 0;

  const work = (): void => {
    for (let next = waiting.shift(); next; next = waiting.shift()) {
      const beganMs = clock.monotonicMs();
      waitingBytes -= next.bytes;
      shares.release(next.command[0]);
      take(...next.command);
      spentMs += clock.monotonicMs() - beganMs;
      if (spentMs < SLICE_MS) continue;
      clock.after(0, () => {
        spentMs = 0;
        work();
      });
      return;
    }
  };

  return (topic, payload, perform) => {
    if (waitingBytes >= MAX_WAITING_BYTES || !shares.take(topic)) {
      log.warn('Commands are arriving faster than they can be run, so some are being dropped.');
      return;
    }
    const bytes = Math.max(MIN_BYTES, payload.length);
    waiting.push({ command: [topic, payload, perform], bytes });
    waitingBytes += bytes;
    if (spentMs < SLICE_MS) work();
  };
}

/**
 * Makes a function that takes commands on `root/NAME/action` and answers on `root/NAME/result`, and that returns what
 * stops it. All its actions share one queue.
 */
export function namedCommands(
  link: BrokerLink,
  root: string,
  maxUnanswered: number,
): (action: string, perform: (name: string, json: unknown) => Promise<unknown>) => () => void {
  const take = timeSliced(link, answering(link, maxUnanswered));
  return (action, perform) =>
    link.broker.listen(`${root}/+/${action}`, 'commands', (payload, topic) => {
      const name = topic.split('/').at(-2);
      // An unsafe name in the answer's topic would make the broker hang up.
      if (v.is(topicLevel, name)) take(`${root}/${name}/result`, payload, (json) => perform(name, json));
    });
}
