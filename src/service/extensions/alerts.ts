import { secretFilesOfChannel } from '../../config/alert-options.ts';
import type { Extension } from './extension.ts';

export const alerts: Extension = {
  partOf({ alerts, timezone }) {
    // A secret may have changed in its file, so every reload must find this part different.
    if (Object.values(alerts ?? {}).flatMap(secretFilesOfChannel).length > 0) return Symbol();
    return alerts && [alerts, timezone];
  },
  load: async (site, siteFolder) =>
    (await import('../../alerts/alerts.ts')).loadAlerts(site.alerts ?? {}, siteFolder),
};
