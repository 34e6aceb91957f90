import { messageOf } from '../common/errors.ts';
import { sleep } from '../time/clock.ts';
import { SENSOR_KINDS } from './catalogue.ts';
import type { DetectContext } from './sensor-kind.ts';

/** A serial port stays locked for a moment after it is closed. */
const PORT_CLOSING_MS = 100;

/**
 * Returns the site-file entry of every sensor that answers. One driver looks at a time, as they share ports and
 * addresses.
 */
export async function detectSensors(context: DetectContext): Promise<object[]> {
  const found: object[] = [];
  for (const [name, kind] of Object.entries(SENSOR_KINDS)) {
    try {
      const driver = await kind.load?.();
      if (!driver?.detect) continue;
      found.push(...(await driver.detect(context)));
    } catch (error) {
      context.onFault(`Could not look for "${name}" sensors: ${messageOf(error)}`);
    }
    await sleep(context.clock, PORT_CLOSING_MS);
  }
  return found;
}
