import { expect, test } from 'vitest';
import { throttledLog } from '../../../src/cli/service/throttled-log.ts';
import { HOUR_MS } from '../../../src/time/clock.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';

test('a repeating line is cut short for a while, and silences no other', async () => {
  const clock = new VirtualClock();
  const lines = [];
  const log = throttledLog(clock, (_, message) => lines.push(message));
  for (let repeat = 0; repeat < 1000; repeat += 1) log.warn('again');
  log.warn('new');
  await clock.advance(HOUR_MS);
  log.warn('again');
  expect(lines).toEqual(['again', 'again', 'again (Repeats are left out for a while.)', 'new', 'again']);
});
