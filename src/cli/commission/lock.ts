import { SECOND_MS } from '../../time/clock.ts';
import { callService } from '../ask-gateway.ts';

/** The service waits for the disk, and for remote motors to be told to stop. */
const LOCK_TIMEOUT_MS = 30 * SECOND_MS;

export async function lock(room: string, isLocked: boolean, { data }: { data: string }): Promise<void> {
  const unsafe = await callService<string[]>(
    data,
    { kind: 'lock', room, isLocked },
    { waitMs: LOCK_TIMEOUT_MS },
  );
  if (unsafe.length > 0) {
    const heading = `${room} is locked, but not every motor could be stopped. Keep clear, and isolate its supply:`;
    throw new Error([heading, ...unsafe].join('\n  '));
  }
  console.log(
    isLocked
      ? `${room} is locked, also across restarts, until "casement unlock". Isolate a motor's supply before you reach into a window.`
      : `${room} is unlocked. Keep clear: its windows shut fully now, to find their position.`,
  );
}
