import { silentLog } from '../../src/common/log.ts';
import { LifeCycle, Registry } from '../../src/lifecycle/index.ts';
import { readingLifeCycle } from '../../src/room/reading-net.ts';
import { Store } from '../../src/store/store.ts';
import { VolatileStorage } from '../../src/store/volatile-storage.ts';
import { VirtualClock } from '../../src/time/virtual-clock.ts';

const ROUNDS = 7;
const ITEMS_PER_ROUND = 10_000;
/** The most that a site can ask: 2,000 rooms that each decide once a second, by eight firings. */
const MAX_SITE_PER_SECOND = 16_000;

interface Row {
  measure: string;
  figure: string;
  goal: string;
  isMet: boolean;
}

/** The median round, by CPU time. `runItem` returns how many transitions it fired. */
function firingsPerSecond(items: number, runItem: (index: number) => number): number {
  const rates = Array.from({ length: ROUNDS }, () => {
    const before = process.cpuUsage();
    let firings = 0;
    for (let index = 0; index < items; index++) firings += runItem(index);
    const { user, system } = process.cpuUsage(before);
    return (firings * 1e6) / (user + system);
  });
  return rates.sort((a, b) => a - b)[Math.floor(ROUNDS / 2)] ?? 0;
}

function row(measure: string, perSecond: number, leastPerSecond: number): Row {
  const format = (rate: number): string =>
    `${rate.toLocaleString('en', { maximumSignificantDigits: 2 })} firings/s`;
  return {
    measure,
    figure: format(perSecond),
    goal: `${format(leastPerSecond)} or more`,
    isMet: perSecond >= leastPerSecond,
  };
}

/** Both rows run the rooms' net with nothing attached, so that they measure the engine and not the control law. */
export async function run(): Promise<Row[]> {
  const { model } = readingLifeCycle.net;
  const counting = new LifeCycle<string, number>(model, {
    window_open: { when: (index) => index % 2 === 0 },
  });
  const path = counting.run(0);

  const clock = new VirtualClock();
  const store = await Store.open({
    storage: new VolatileStorage(),
    clock,
    log: silentLog,
    maxWaitingRecords: 0,
  });
  const registry = new Registry({ store }).define(model);
  let heard = 0;
  registry.subscribe({}, () => heard++);
  const withTokens = (index: number): number => {
    const [item, heardBefore] = [`reading-${index}`, heard];
    registry.create({ system: model.name, item }, { tags: { co2: 400 + index } });
    for (const transition of path) registry.publish({ system: model.name, item, transition });
    return heard - heardBefore;
  };

  return [
    row(
      'Net, counting tokens as rooms do (goal: 1 % of a core for 2,000 rooms)',
      firingsPerSecond(20 * ITEMS_PER_ROUND, (index) => counting.run(index).length),
      100 * MAX_SITE_PER_SECOND,
    ),
    row(
      'Net, with tagged tokens and a subscriber (goal: 10 % of a core)',
      firingsPerSecond(ITEMS_PER_ROUND, withTokens),
      10 * MAX_SITE_PER_SECOND,
    ),
  ];
}
