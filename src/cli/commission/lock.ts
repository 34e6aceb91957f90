import { callService } from '../ask-gateway.ts';

export async function lock(room: string, isLocked: boolean, { data }: { data: string }): Promise<void> {
  await callService(data, { kind: 'lock', room, isLocked });
  console.log(
    isLocked
      ? `${room} is locked, also across restarts, until "casement unlock". Isolate a motor's supply before you reach into a window.`
      : `${room} is unlocked. Keep clear: its windows shut fully now, to find their position.`,
  );
}
