import type { ForecastOptions } from '../../config/forecast-options.ts';
import type { Extension } from './extension.ts';

export const forecast: Extension = {
  partOf({ forecast, location, altitudeM }) {
    // A key may have changed in its file, so every reload must find this part different.
    if (forecast && 'apiKeyFile' in forecast) return Symbol();
    return forecast && [forecast, location, altitudeM];
  },
  async load(site, siteFolder) {
    const options = site.forecast as ForecastOptions;
    const { followProvider, followTopic } = await import('../../forecast/follow.ts');
    if (options.provider === 'mqtt') return (host) => followTopic(options.topic, host);
    const { providerOf } = await import('../../forecast/providers.ts');
    const provider = providerOf(options, site, siteFolder, process.env);
    return (host) => followProvider(provider, host, Math.random);
  },
};
