import { SECOND_MS } from '../../time/clock.ts';
import type { SerialLink } from '../ports.ts';
import type { DriverSession } from '../session.ts';
import { encodeRequest, isIntact, replyFrames } from './protocol.ts';

/** A request and its reply spend 19 ms on the wire. */
const POLL_INTERVAL_MS = 50;
const REPLY_TIMEOUT_MS = SECOND_MS;

/** `corrupt` began like a reply, so the sensor is there. `noise` may come from a line that floats. */
export type NoReply = 'silence' | 'noise' | 'corrupt';

export async function request(
  link: SerialLink,
  session: DriverSession,
  command: number,
): Promise<Uint8Array | NoReply> {
  // Late replies and the acknowledgements of settings are no answer to this request.
  link.takeInput();
  link.write(encodeRequest(command));

  let input = Buffer.alloc(0);
  for (let waitedMs = 0; waitedMs < REPLY_TIMEOUT_MS; waitedMs += POLL_INTERVAL_MS) {
    await session.sleep(POLL_INTERVAL_MS);
    input = Buffer.concat([input, link.takeInput()]);
    // The last frame counts, because a fragment ahead of the reply passes the one-byte checksum once in 256 times.
    const frame = replyFrames(input, command).findLast(isIntact);
    if (frame) return frame;
  }
  if (input.length === 0) return 'silence';
  return replyFrames(input, command).length > 0 ? 'corrupt' : 'noise';
}
