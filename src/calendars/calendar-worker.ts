import { answerWith } from '../common/on-thread.ts';
import { ICalendar } from './icalendar.ts';
import type { CalendarJob } from './source.ts';

answerWith(({ bytes, siteZone, range }: CalendarJob) => new ICalendar(bytes, siteZone).read(range));
