import { InvalidArgumentError, Option } from 'commander';
import { INSTALLED_DATA } from '../common/service-account.ts';
import { isTimeZone } from '../time/zone.ts';

export const INSTALLED_SITE = '/etc/casement/site.json';
export const ROOM = "the room's name";

export function numberFrom(min: number, max = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? Number.NaN : Number(text);
    if (value >= min && value <= max) return value;
    const range = max === Number.MAX_SAFE_INTEGER ? `of ${min} or more` : `from ${min} to ${max}`;
    throw new InvalidArgumentError(`It must be a number ${range}.`);
  };
}

export function countFrom(min: number, max?: number): (text: string) => number {
  return (text) => {
    const value = numberFrom(min, max)(text);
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
