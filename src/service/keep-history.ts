import { HistoryKeeper } from '../history/keeper.ts';
import { realClock as clock } from '../time/real-clock.ts';
import { ArchiveWatch } from './archive-watch.ts';
import type { ServiceParts } from './start-up.ts';

/** Starts history's upkeep, which follows reloads and tells the rooms of its troubles. */
export function keepHistory({ gateway, upkeep, options, log }: ServiceParts): HistoryKeeper {
  const { store, building } = gateway;
  const history = new HistoryKeeper(gateway.site, { dataFolder: options.data, store, upkeep, clock, log });
  const archive = new ArchiveWatch(options.data, log);
  const warn = (): void => {
    building.historyWarning = history.warning ?? archive.warning;
  };
  const look = (): void => void archive.look(gateway.site).then(warn);
  look();
  gateway.onSiteChange(() => {
    history.reconfigure(gateway.site);
    look();
  });
  gateway.onRound(look);
  return history;
}
