import { InvalidArgumentError, Option } from 'commander';
import { INSTALLED_DATA } from '../common/service-account.ts';
import { isTimeZone } from '../time/zone.ts';

export const INSTALLED_SITE = '/etc/casement/site.json';
export const ROOM = "the room's name";

export function numberFrom(lowest: number, highest = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? Number.NaN : Number(text);
    if (value >= lowest && value <= highest) return value;
    const range =
      highest === Number.MAX_SAFE_INTEGER ? `of ${lowest} or more` : `from ${lowest} to ${highest}`;
    throw new InvalidArgumentError(`It must be a number ${range}.`);
  };
}

export function countFrom(lowest: number, highest?: number): (text: string) => number {
  return (text) => {
    const value = numberFrom(lowest, highest)(text);
    if (Number.isInteger(value)) return value;
    throw new InvalidArgumentError('It must be a whole number.');
  };
}

export function timeZone(name: string): string {
  if (isTimeZone(name) || /^UTC[+-]\d{1,2}(:\d\d)?$/i.test(name)) return name;
  throw new InvalidArgumentError('Use a name such as Europe/Paris, or an offset such as UTC+1.');
}

export const config = (): Option => new Option('--config <file>', 'the site file').default(INSTALLED_SITE);
export const data = (): Option =>
  new Option('--data <folder>', "the service's data folder").default(INSTALLED_DATA);
export const json = (): Option => new Option('--json', 'print one JSON value and nothing else');
