import type { Extension } from './extension.ts';

export const calendars: Extension = {
  // A calendar may have changed at its source, so every reload must find this part different.
  partOf: (site) => site.calendars && Symbol(),
  // A calendar that cannot be read raises an alarm, and never keeps the service from starting.
  async load(site) {
    const { followCalendars } = await import('../../calendars/follower.ts');
    return (host) => followCalendars(site, host);
  },
};
