import { Duplex } from 'node:stream';
import { expect, test } from 'vitest';
import { acceptQueries } from '../../../src/rpc/queries.ts';
import { requestServer } from '../../../src/rpc/request-server.ts';
import { Requests } from '../../../src/rpc/requests.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';

const QUERY = '{"kind":"saved","key":"answer"}\n';

function start() {
  const clock = new VirtualClock();
  const saved = { answer: 42, huge: 'x'.repeat(5_000_000) };
  const requests = new Requests();
  acceptQueries(requests, { clock, saved: (key) => saved[key] });
  const accept = requestServer(Promise.resolve(requests), clock);
  const connect = async (chunks: string[], isReading = true) => {
    const replies = [];
    const socket = new Duplex({
      read() {},
      write(line, _, done) {
        replies.push(JSON.parse(line));
        if (isReading) done();
      },
    });
    accept(socket);
    for (const chunk of chunks) socket.push(chunk);
    await new Promise(setImmediate);
    return { socket, replies };
  };
  return { clock, connect };
}

test('a query in pieces gets one reply, whatever follows it', async () => {
  const { socket, replies } = await start().connect([QUERY.slice(0, 9), QUERY.slice(9), QUERY]);
  expect(replies).toEqual([{ value: 42 }]);
  expect(socket.destroyed).toBe(true);
});

test.each([
  ['not JSON', 'hello\n', /JSON/],
  ['of an unknown kind', '{"kind":"status"}\n', /kind/],
  ['with a bad time', '{"kind":"why","room":"a","atWallMs":1e99}\n', /atWallMs/],
  ['too long', 'x'.repeat(70_000), /65536 bytes/],
  ['for too much', '{"kind":"saved","key":"huge"}\n', /too large/],
])('a query that is %s gets an error', async (_, line, error) => {
  expect((await start().connect([line])).replies).toMatchObject([{ error: expect.stringMatching(error) }]);
});

test.each([
  ['never finish asking', ['{']],
  ['never read', [QUERY]],
])('clients that %s are limited in number, and soon dropped', async (_, chunks) => {
  const { clock, connect } = start();
  const idlers = await Promise.all(Array.from({ length: 32 }, () => connect(chunks, false)));
  expect(idlers.some(({ socket }) => socket.destroyed)).toBe(false);
  expect(await connect([QUERY])).toMatchObject({ socket: { destroyed: true }, replies: [] });
  await clock.advance(2000);
  await new Promise(setImmediate);
  expect(idlers.every(({ socket }) => socket.destroyed)).toBe(true);
  expect((await connect([QUERY])).replies).toEqual([{ value: 42 }]);
});
