import { InputError } from '../common/errors.ts';

/** Descriptions, attendees and attachments are most of a calendar, and none of our business. */
const WANTED_LINE =
  /^(UID|SUMMARY|STATUS|SEQUENCE|DTSTART|DTEND|DURATION|RRULE|RDATE|EXRULE|EXDATE|RECURRENCE-ID|X-MICROSOFT-CDO-(ALLDAYEVENT|BUSYSTATUS))[;:]/i;
const EDGE_LINE = /^(BEGIN|END):([\w-]+)$/i;
export const MAX_EVENTS = 50_000;

/** The unfolded lines of each event, and the text of each zone. */
export interface Components {
  events: string[][];
  zones: string[];
}

/** Cuts a calendar into parts that are parsed one by one, so that a broken event costs only itself. */
export function splitComponents(bytes: Uint8Array): Components {
  const components: Components = { events: [], zones: [] };
  let place: 'before' | 'calendar' | 'cancellation' | 'after' = 'before';
  let event: string[] | undefined;
  let zone: string[] | undefined;
  let inner: string | undefined;
  for (const [written] of unfoldedText(bytes).matchAll(/[^\r\n]+/g)) {
    const line = written.trim();
    const [, edge, name] = EDGE_LINE.exec(line)?.map((word) => word.toUpperCase()) ?? [];
    zone?.push(line);
    if (name === 'VCALENDAR') place = edge === 'BEGIN' ? 'calendar' : 'after';
    else if (name === 'VEVENT' || name === 'VTIMEZONE') {
      if (zone && name === 'VTIMEZONE') components.zones.push(zone.join('\r\n'));
      zone = edge === 'BEGIN' && name === 'VTIMEZONE' ? [line] : undefined;
      event = edge === 'BEGIN' && name === 'VEVENT' ? [] : undefined;
      inner = undefined;
      if (event && place === 'cancellation') event.push('STATUS:CANCELLED');
      if (event && components.events.push(event) > MAX_EVENTS)
        throw new InputError(`It has over ${MAX_EVENTS.toLocaleString('en')} events.`);
    } else if (name) {
      // A reminder has a summary and a duration of its own.
      if (edge === 'BEGIN') inner ??= name;
      else if (name === inner) inner = undefined;
    } else if (event && !inner && WANTED_LINE.test(line)) event.push(line);
    else if (!event && /^METHOD:CANCEL$/i.test(line)) place = 'cancellation';
  }
  if (place === 'before')
    throw new InputError(
      'It is not iCalendar in UTF-8. Use the ICS or iCal form, and not a web page or a zip file.',
    );
  if (place !== 'after') throw new InputError('It is cut short: its last line is not END:VCALENDAR.');
  return components;
}

/** Lines are joined before they are decoded, since a fold may split the bytes of one letter. */
function unfoldedText(bytes: Uint8Array): string {
  const folded = Buffer.from(bytes).toString('latin1');
  return new TextDecoder().decode(Buffer.from(folded.replace(/(\r{0,2}\n|\r)[ \t]/g, ''), 'latin1'));
}
