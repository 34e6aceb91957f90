import * as v from 'valibot';
import { described, numberIn, section, text } from '../common/options.ts';

export const historyOptions = section({
  keepDays: v.optional(
    described(
      'Hours are deleted after this many days of recording, once every destination has them. Absent: all is kept.',
      numberIn(1, 36_600),
    ),
  ),
  archiveFolder: v.optional(
    described(
      'History is also written here, as compressed files. A relative path starts at the data folder.',
      text,
    ),
  ),
});
