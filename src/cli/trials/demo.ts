import { createRequire } from 'node:module';
import { setTimeout as pause } from 'node:timers/promises';
import type { Log } from '../../common/log.ts';
import { readSite } from '../../config/read-site.ts';
import { DEFAULT_WEB_PORT } from '../../config/web-options.ts';
import { Gateway } from '../../gateway/gateway.ts';
import { liveSource } from '../../gateway/live-source.ts';
import { HUB_DESTINATION } from '../../history/destinations.ts';
import { SegmentNet } from '../../history/segment-net.ts';
import { Hub } from '../../hub/hub.ts';
import type { Registry } from '../../lifecycle/registry.ts';
import { openLink } from '../../service/link.ts';
import { Building } from '../../simulation/building.ts';
import { generateWeather } from '../../simulation/weather.ts';
import { cursorOf } from '../../store/archive.ts';
import { type Clock, DAY_MS, MINUTE_MS, SECOND_MS } from '../../time/clock.ts';
import { realClock } from '../../time/real-clock.ts';
import { VirtualClock } from '../../time/virtual-clock.ts';
import { Zone } from '../../time/zone.ts';
import { WebListener } from '../../web/listener.ts';
import { stopRequested } from '../terminal.ts';
import { DemoScreen } from './demo-screen.ts';
import { DemoStorage } from './demo-storage.ts';

/** A Monday in March, in local time. The school runs unseen, for the charts' sake, until a lesson on Thursday. */
const DAWN_MS = Date.UTC(2027, 2, 22, 5, 0);
const UNSEEN_MS = 3 * DAY_MS + 220 * MINUTE_MS;
/** It comes half an hour into the show. */
const SHOWER = {
  fromMs: DAWN_MS + UNSEEN_MS + 30 * MINUTE_MS - Date.UTC(2027, 0),
  minutes: 20,
  mmPerHour: 6,
};
const FRAME_MS = 250;

export async function demo(options: { speed: number; minutes?: number; port?: number }): Promise<void> {
  const school = readSite(createRequire(import.meta.url).resolve('#demo-site'));
  const site = { ...school, mqtt: { embeddedPort: options.port } };
  const log: Log = { info() {}, warn: (message) => console.error(message) };
  const zone = new Zone(site.timezone);
  const clock = new VirtualClock(zone.wallMs(DAWN_MS));
  const building = new Building(site, generateWeather(1, [SHOWER]), clock);
  const storage = new DemoStorage();
  const gateway = await Gateway.open({
    site,
    clock,
    storage,
    devices: building,
    log,
    run: Date.now().toString(36),
  });
  const page = demoPage(gateway, storage, clock, log);
  gateway.start();
  await clock.advance(UNSEEN_MS);
  // The cursor skips the past, or the broker would first be sent all of it.
  cursorOf(gateway.store, HUB_DESTINATION).set(gateway.store.lastSequence);

  const link = await openLink(site, undefined, log);
  const hub = new Hub({ ...link, gateway, clock: realClock, log });
  const screen = new DemoScreen(gateway, link, options.speed);
  // Whoever leaves the broker's port to chance wants no fixed one here either.
  const url = await page.listen(options.port === 0 ? 0 : undefined).catch(() => page.listen(0));
  console.log(`Its web page is at ${url}`);
  let leftMs = (options.minutes ?? Number.POSITIVE_INFINITY) * MINUTE_MS;
  void stopRequested().then(() => {
    leftMs = 0;
  });
  do {
    screen.draw(zone.localMs(clock.wallMs()), building.weather());
    await pause(FRAME_MS);
    const stepMs = Math.min(leftMs, FRAME_MS * options.speed);
    leftMs -= stepMs;
    await clock.advance(stepMs);
  } while (leftMs > 0);

  await hub.close();
  await Promise.all([page.close(), gateway.close(), link.close()]);
}

/** Call it before the gateway starts. `clock` is the school's. */
function demoPage(gateway: Gateway, storage: DemoStorage, clock: Clock, log: Log): WebListener {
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
