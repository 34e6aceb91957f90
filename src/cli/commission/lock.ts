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
  for (const name of heldOpen) {
    console.error(
      `${room}/${name} is held open by its relay, and shuts by itself if Casement, its link or the power stops. Before you reach in, run "casement jog ${room} close --window ${name}".`,
    );
  }
  if (unsafe.length > 0) {
    const heading = `${room} is locked, but not every motor could be stopped. Keep clear, and isolate its supply:`;
    throw new Error([heading, ...unsafe].join('\n  '));
  }
  console.log(
    isLocked
      ? `${room} is locked, also across restarts, until "casement unlock". Isolate a motor's supply before you reach into a window.`
      : `${room} is unlocked. Keep clear: its windows shut fully now, to find their position, and its other motors may start.`,
  );
}
