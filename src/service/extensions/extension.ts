import type { AlarmHistory } from '../../alarms/history.ts';
import type { Site } from '../../config/site.ts';
import type { QuerySource } from '../../history/query-source.ts';
import type { HubParts } from '../../hub/hub.ts';
import type { Registry } from '../../lifecycle/registry.ts';
import type { Requests } from '../../rpc/requests.ts';

/** What a running service lends to its extensions. */
export interface ExtensionHost extends HubParts {
  source: QuerySource;
  alarms: AlarmHistory;
  /** These are the nets that keep items, as the segment net does. */
  builtInNets(): Registry[];
  requests: Requests;
  /** It differs at every start. */
  run: string;
  /** Rejects if `reload` would refuse this text. */
  checkReload(siteText: string): Promise<unknown>;
  /** Runs on this text in place of the site file's, until the next reload or start. */
  reload(siteText: string): Promise<void>;
  /** Hears that the site file now holds the text that is running. */
  onSiteFileKept(siteText: string): Promise<void>;
  siteFile: string;
  dataFolder: string;
}

/** Lets go at once of what a successor needs, such as a port. A stop waits a while for a promise of the rest. */
export type Close = () => unknown;

/** It must not throw or wait: control goes on whatever an extension cannot do. */
export type Start = (host: ExtensionHost) => Close;

/** An optional part of the service, whose code is loaded only for a site that uses it. */
export interface Extension {
  /** All that it takes from the site file, or `undefined` if it is not used. A reload restarts it if that differs. */
  partOf(site: Site, siteFolder: string): unknown;
  /** Starts nothing. It throws an `InputError` for whatever the site file's schema could not judge. */
  load(site: Site, siteFolder: string): Promise<Start>;
}
