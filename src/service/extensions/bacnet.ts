import type { Store } from '../../store/store.ts';
import type { Extension } from './extension.ts';

/** Commands from when BACnet was last on must not come back to life with it. The objects' numbers are kept. */
function forgetBms(store: Store): void {
  for (const key of store.keys('bacnet/')) store.cell(key).delete();
}

export const bacnet: Extension = {
  partOf: (site) => site.bacnet ?? false,
  async load({ bacnet: options }) {
    const inUse = options && { options, ...(await import('../../bacnet/device.ts')) };
    return (host) => {
      const { store } = host.gateway;
      let device: { close(): void } | undefined;
      let isClosed = false;
      const start = (): void => {
        if (isClosed) return;
        if (inUse) device = new inUse.BacnetDevice(inUse.options, host);
        else forgetBms(store);
      };
      // Numbers that were given without the saved ones could send a command to the wrong room.
      if (store.hasLoaded) start();
      else store.onLateLoad(start);
      if (inUse && !store.hasLoaded) host.log.warn('BACnet is silent until the database can be read.');
      return () => {
        isClosed = true;
        device?.close();
      };
    };
  },
};
