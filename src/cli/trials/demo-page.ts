import type { Log } from '../../common/log.ts';
import { DEFAULT_WEB_PORT } from '../../config/web-options.ts';
import type { Gateway } from '../../gateway/gateway.ts';
import { liveSource } from '../../gateway/live-source.ts';
import { HUB_DESTINATION } from '../../history/destinations.ts';
import { SegmentNet } from '../../history/segment-net.ts';
import type { Registry } from '../../lifecycle/registry.ts';
import { cursorOf } from '../../store/archive.ts';
import { type Clock, SECOND_MS } from '../../time/clock.ts';
import { realClock } from '../../time/real-clock.ts';
import { WebListener } from '../../web/listener.ts';
import type { DemoStorage } from './demo-storage.ts';

/** Call it before the gateway starts. `clock` is the school's. */
export function demoPage(gateway: Gateway, storage: DemoStorage, clock: Clock, log: Log): WebListener {
  const { timezone, cycleSeconds } = gateway.site;
  const segments = new SegmentNet([HUB_DESTINATION], (name) => cursorOf(gateway.store, name).get() ?? 0);
  storage.onSealed = (segment) => segments.add(segment);
  const builtInNets = (): Registry[] => {
    segments.takeConfirmations();
    return [segments.registry];
  };
  const source = liveSource(gateway, clock, { timezone, cycleMs: cycleSeconds * SECOND_MS });
  return new WebListener(
    { host: '127.0.0.1', port: DEFAULT_WEB_PORT, passwords: [] },
    { gateway, source, clock: realClock, log, builtInNets },
  );
}
