import { expect, test } from 'vitest';
import { commandLog, safetyLog } from '../../../src/common/log.ts';
import { throttledLog } from '../../../src/service/throttled-log.ts';
import { HOUR_MS } from '../../../src/time/clock.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';

function start() {
  const clock = new VirtualClock();
  const lines = [];
  return { clock, lines, log: throttledLog(clock, (_, message) => lines.push(message)) };
}

const droppedIn = (lines) =>
  lines.reduce((sum, line) => sum + Number(/^The log dropped (\d+)/.exec(line)?.[1] ?? 0), 0);

test('a repeating line is cut short for a while, and silences no other', async () => {
  const { clock, lines, log } = start();
  for (let repeat = 0; repeat < 1000; repeat += 1) log.warn('again');
  log.warn('new');
  await clock.advance(HOUR_MS);
  log.warn('again');
  expect(lines).toEqual([
    'again',
    'again',
    'again (Repeats are left out for a while.)',
    'new',
    'The log dropped 997 line(s) that repeated or came too fast.',
    'again',
  ]);
});

test('no flood costs a safety line, however often that repeats', () => {
  const { lines, log } = start();
  for (let count = 0; count < 5000; count += 1) {
    log.warn(`junk ${count}`);
    commandLog(log).info(`command ${count}`);
    safetyLog(log).warn(count % 2 ? 'fire' : `alarm ${count}`);
  }
  expect(lines.filter((line) => line === 'fire' || line.startsWith('alarm'))).toHaveLength(5000);
});

test('junk and refused commands leave room for a command that runs', () => {
  const { lines, log } = start();
  for (let count = 0; count < 5000; count += 1) {
    log.warn(`junk ${count}`);
    commandLog(log).warn('refused');
  }
  for (let count = 0; count < 10; count += 1) commandLog(log).info('open');
  expect(lines.filter((line) => line === 'open')).toHaveLength(10);
});

test('every line of an hour-long flood is either written or counted, in few lines', async () => {
  const { clock, lines, log } = start();
  for (let second = 0; second < 3600; second += 1) {
    for (let count = 0; count < 10; count += 1) log.warn(`junk ${second} ${count}`);
    await clock.advance(1000);
  }
  await clock.advance(HOUR_MS);
  const written = lines.filter((line) => line.startsWith('junk')).length;
  expect([written, droppedIn(lines)]).toEqual([6000, 30_000]);
  expect(lines.length - written).toBeLessThanOrEqual(12);
});
