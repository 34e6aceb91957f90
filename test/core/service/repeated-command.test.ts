import { expect, test } from 'vitest';
import { Installation } from '../../support/installation.ts';

test('a repeated id is answered again but not run again, even after a crash', async () => {
  const installation = new Installation();
  const first = await installation.startObserved();
  await first.observer.command({ id: 'a1', window: 0.8 });
  await first.observer.command({ id: 'a2', window: 0.3 });
  expect(await first.observer.command({ id: 'a1', window: 0.8 })).toEqual({ id: 'a1', ok: true });
  const { window, overrideUntil } = await first.observer.nextState();
  expect(window).toBe(0.3);

  await first.service.end('SIGKILL');
  const { observer } = await installation.startObserved();
  expect(await observer.command({ id: 'a1', window: 0.8 })).toEqual({ id: 'a1', ok: true });
  expect(await observer.nextState()).toMatchObject({ mode: 'override', window: 0.3, overrideUntil });
});
