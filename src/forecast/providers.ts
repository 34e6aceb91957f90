import { resolve } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import { InputError } from '../common/errors.ts';
import { clamp } from '../common/numbers.ts';
import { readTextFile } from '../common/text-file.ts';
import type { ForecastOptions } from '../config/forecast-options.ts';
import type { Site } from '../config/site.ts';
import type { ForecastHour } from '../control/conditions.ts';
import { type Location, Sky } from '../control/sky.ts';
import { getterFor, memberOf } from '../mqtt/json-path.ts';
import { isoTime, MINUTE_MS, SECOND_MS } from '../time/clock.ts';
import { Zone } from '../time/zone.ts';
import { forecastHoursFrom } from './hours.ts';

const MET_NORWAY_URL = 'https://api.met.no/weatherapi/locationforecast/2.0/compact';
const OPEN_METEO_URL = 'https://customer-api.open-meteo.com/v1/forecast';
const OPEN_METEO_VARIABLES =
  'temperature_2m,shortwave_radiation,wind_speed_10m,wind_direction_10m,precipitation';
const MAX_KEY_BYTES = 4096;
/** That is about 100 m. MET Norway refuses more than four. */
const COORDINATE_DECIMALS = 3;
const USER_AGENT = `Casement/${manifest.version}`;

/** A web service that gives forecasts. */
export interface Provider {
  name: string;
  /** It differs for another provider or place, and holds no secret. */
  source: string;
  /** It may hold the key, so it is never shown. */
  url: URL;
  userAgent: string;
  hoursFrom(json: unknown): ForecastHour[];
}

/** Reads the key, and asks nothing of the network. */
export function providerOf(
  options: Exclude<ForecastOptions, { provider: 'mqtt' }>,
  site: Site,
  siteFolder: string,
  environment: NodeJS.ProcessEnv,
): Provider {
  const location = site.location as Location;
  const latitude = location.latitude.toFixed(COORDINATE_DECIMALS);
  const longitude = location.longitude.toFixed(COORDINATE_DECIMALS);
  const source = [options.provider, options.url, latitude, longitude].join(' ');
  if (options.provider === 'met-norway') {
    const sky = new Sky(location, new Zone(site.timezone));
    const altitude = site.altitudeM === undefined ? undefined : String(Math.round(site.altitudeM));
    return {
      name: 'MET Norway',
      source,
      url: withQuery(options.url ?? MET_NORWAY_URL, { lat: latitude, lon: longitude, altitude }),
      userAgent: `${USER_AGENT} (${options.contact})`,
      hoursFrom: (json) => metNorwayHours(json, sky),
    };
  }
  const apikey =
    environment.CASEMENT_FORECAST_API_KEY ||
    (options.apiKeyFile && readTextFile(resolve(siteFolder, options.apiKeyFile), MAX_KEY_BYTES).trim()) ||
    options.apiKey;
  if (!apikey && options.url === undefined) {
    throw new InputError(
      'Open-Meteo needs a key. Add "apiKeyFile" to "forecast", or set CASEMENT_FORECAST_API_KEY. The provider "met-norway" needs none.',
    );
  }
  const units = { wind_speed_unit: 'ms', timeformat: 'unixtime' };
  const query = { latitude, longitude, hourly: OPEN_METEO_VARIABLES, ...units, forecast_days: '4', apikey };
  return {
    name: 'Open-Meteo',
    source,
    url: withQuery(options.url ?? OPEN_METEO_URL, query),
    userAgent: USER_AGENT,
    hoursFrom: openMeteoHours,
  };
}

function withQuery(address: string, query: Record<string, string | undefined>): URL {
  const url = new URL(address);
  for (const [key, value] of Object.entries(query)) if (value) url.searchParams.set(key, value);
  return url;
}

function listAt(json: unknown, path: string): unknown[] {
  const list = getterFor(path)(json);
  if (!Array.isArray(list)) throw new InputError(`it has no "${path}"`);
  return list;
}

/** After two or three days the steps are six hours long, and those are left out. */
function metNorwayHours(json: unknown, sky: Sky): ForecastHour[] {
  const rainOf = getterFor('data.next_1_hours.details.precipitation_amount');
  const detailsOf = getterFor('data.instant.details');
  const hourly = listAt(json, 'properties.timeseries').filter((entry) => rainOf(entry) !== undefined);
  return forecastHoursFrom(
    hourly.map((entry) => {
      const time = memberOf(entry, 'time');
      const details = detailsOf(entry);
      const cloudPercent = memberOf(details, 'cloud_area_fraction');
      const wallMs = typeof time === 'string' ? Date.parse(time) : Number.NaN;
      const hasCloud = typeof cloudPercent === 'number' && !Number.isNaN(wallMs);
      return {
        time,
        temperature: memberOf(details, 'air_temperature'),
        sun: hasCloud ? sunUnderCloud(sky, wallMs, cloudPercent) : undefined,
        wind: memberOf(details, 'wind_speed'),
        windDirection: memberOf(details, 'wind_from_direction'),
        rain: rainOf(entry),
      };
    }),
  );
}

/** Gives the mean of the hour from `wallMs`, by the relation of Kasten and Czeplak (1980). */
function sunUnderCloud(sky: Sky, wallMs: number, cloudPercent: number): number {
  const minutes = [5, 15, 25, 35, 45, 55];
  const sum = minutes.reduce(
    (total, minute) => total + sky.clearSkyWattsPerM2(wallMs + minute * MINUTE_MS),
    0,
  );
  return Math.round((sum / minutes.length) * (1 - 0.75 * clamp(cloudPercent / 100, 0, 1) ** 3.4));
}

/** Its sun and rain are those of the hour before each time, so they come from the next row. */
function openMeteoHours(json: unknown): ForecastHour[] {
  const cell = (variable: string, row: number): unknown => listAt(json, `hourly.${variable}`)[row];
  const times = listAt(json, 'hourly.time').slice(0, -1);
  return forecastHoursFrom(
    times.map((seconds, row) => ({
      time:
        typeof seconds === 'number' && Math.abs(seconds) < 1e11 ? isoTime(seconds * SECOND_MS) : undefined,
      temperature: cell('temperature_2m', row),
      sun: cell('shortwave_radiation', row + 1),
      wind: cell('wind_speed_10m', row),
      windDirection: cell('wind_direction_10m', row),
      rain: cell('precipitation', row + 1),
    })),
  );
}
