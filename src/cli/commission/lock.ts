import { callService } from '../../rpc/client.ts';
import type { LockResult } from '../../rpc/service-requests.ts';
import { SECOND_MS } from '../../time/clock.ts';

/** The service waits for the disk, and for remote motors to be told to stop. */
const LOCK_TIMEOUT_MS = 30 * SECOND_MS;

export async function lock(room: string, isLocked: boolean, { data }: { data: string }): Promise<void> {
  const { unsafe, heldOpen } = await callService<LockResult>(
    data,
    { kind: 'lock', room, isLocked },
    { waitMs: LOCK_TIMEOUT_MS },
  );
  // Nothing can keep such a window open through a power cut, and isolating it is one.
  const open = heldOpen.map(
    (name) =>
      `${room}/${name} is held open by its relay, and shuts by itself if that loses its power or its link. Keep clear, run "casement jog ${room} close --window ${name}", and lock again.`,
  );
  const heading =
    unsafe.length > 0
      ? `${room} is locked, but not every motor could be stopped. Keep clear, and isolate its supply:`
      : `${room} is locked, but is not yet safe to work in:`;
  if (unsafe.length + open.length > 0) throw new Error([heading, ...unsafe, ...open].join('\n  '));
  console.log(
    isLocked
      ? `${room} is locked, also across restarts, until "casement unlock". Isolate a motor's supply before you reach into a window.`
      : `${room} is unlocked. Keep clear: its windows shut fully now, to find their position, and its other motors may start.`,
  );
}
