import { FixedOffsetZone, Info } from 'luxon';
import { type SavedSite, SITE_KEY } from '../../history/query-source.ts';
import { askGateway } from '../../rpc/client.ts';
import { printJson } from '../terminal.ts';
import { parseTime } from '../typed-time.ts';
import { whyJson } from './why-json.ts';
import { whyText } from './why-text.ts';

interface WhyOptions {
  data: string;
  timezone?: string;
  json?: boolean;
}

export async function why(room: string, timeWords: string[], options: WhyOptions): Promise<void> {
  const site = (await askGateway(options.data, { kind: 'saved', key: SITE_KEY })) as SavedSite | null;
  const zoneName = options.timezone ?? site?.timezone;
  const named = zoneName === undefined ? undefined : Info.normalizeZone(zoneName);
  const zone = named?.isValid ? named : undefined;
  const atWallMs = timeWords.length > 0 ? parseTime(timeWords.join(' '), zone, Date.now()) : undefined;
  const explanation = await askGateway(options.data, { kind: 'why', room, atWallMs });

  const text = whyText(room, atWallMs, explanation, zone ?? FixedOffsetZone.utcInstance);
  if (options.json) printJson(whyJson(room, atWallMs, explanation));
  if ('missing' in explanation) {
    console.error(text);
    process.exitCode = 1;
  } else if (!options.json) console.log(text);
}
