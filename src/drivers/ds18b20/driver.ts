import type { Observable } from 'rxjs';
import { codeOf } from '../../common/errors.ts';
import { MINUTE_MS } from '../../time/clock.ts';
import { poll } from '../poll.ts';
import type { DriverContext } from '../ports.ts';
import type { Sample } from '../sample.ts';
import type { DetectContext } from '../sensor-kind.ts';
import { keepRunning } from '../session.ts';
import { DS18B20_ID, type Ds18b20Options } from './options.ts';
import { temperatureFrom } from './protocol.ts';

/** Each probe ahead in the queue takes most of a second. The bus itself notices a read that hangs. */
const MAX_QUEUE_MS = 2 * MINUTE_MS;

export function read({ id, intervalSeconds }: Ds18b20Options, context: DriverContext): Observable<Sample> {
  return keepRunning(context, (session) =>
    poll(session, context.clock, {
      intervalSeconds,
      overdueTimeoutSeconds: 2,
      async measure(): Promise<Sample> {
        const fileText = await session.waitFor(context.ports.oneWire.read(id), MAX_QUEUE_MS);
        return { temperature: temperatureFrom(fileText) };
      },
    }),
  );
}

/** The kernel lists only devices whose id passed its CRC. Without 1-Wire there is no list. */
export async function detect({ ports }: DetectContext): Promise<object[]> {
  const ids = await ports.oneWire.list().catch((error) => {
    if (codeOf(error) === 'ENOENT') return [];
    throw error;
  });
  return ids.filter((id) => DS18B20_ID.test(id)).map((id) => ({ driver: 'ds18b20', id }));
}
