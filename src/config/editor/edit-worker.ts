import { InputError } from '../../common/errors.ts';
import { answerWith } from '../../common/on-thread.ts';
import type { Occurrences } from '../../control/calendar-options.ts';
import type { CalendarSources } from '../calendar-sources.ts';
import { SiteError } from '../error-listing.ts';
import { parseSite } from '../read-site.ts';
import type { Site } from '../site.ts';
import { type Difference, differencesOf } from './differences.ts';
import { patchOf } from './edit.ts';
import type { Edit } from './edit-options.ts';
import { merge } from './patch.ts';
import { type Settings, type Shared, settingsOf } from './settings.ts';
import { canUndoEach, type UndoStep, undoPatchOf, undoStepsOf } from './undo.ts';
import { type Day, weeksOf } from './week.ts';

export interface EditJob {
  siteFile: string;
  text: string;
  uploadFolder: string;
  /** With none, the file is only read. An undo comes as its steps. */
  edit?: Exclude<Edit, { kind: 'undo' }> | UndoStep[] | undefined;
  /** These are the steps of the changes so far. */
  past?: UndoStep[][];
  week?: { from: string | number; before: Occurrences; after: Occurrences };
}

export interface EditResult {
  siteBefore: Site;
  text: string;
  /** These are the calendars after the edit, addresses and all. */
  calendars: CalendarSources;
  settings: Settings;
  differences: Difference[];
  undo: UndoStep[];
  canUndo: boolean[];
  weeks: Shared<Day[]>[];
}

/** A file may be broken before any edit, and what an undo would put back may have been changed again. */
export type EditAnswer = EditResult | 'broken' | 'changed-again';

answerWith(({ siteFile, text: source, uploadFolder, edit, past = [], week }: EditJob): EditAnswer => {
  let siteBefore: Site;
  try {
    siteBefore = parseSite(source, siteFile);
  } catch {
    return 'broken';
  }
  if (Array.isArray(edit) && !canUndoEach([edit], source)[0]) return 'changed-again';
  const patch = Array.isArray(edit)
    ? undoPatchOf(edit)
    : edit && patchOf(edit, source, siteBefore, uploadFolder);
  const text = patch ? merge(source, patch) : source;
  const site = patch ? checked(text, siteFile) : siteBefore;
  const before = week && { site: siteBefore, occurrences: week.before };
  return {
    siteBefore,
    text,
    calendars: site.calendars ?? {},
    settings: settingsOf(site),
    differences: patch ? differencesOf(siteBefore, site) : [],
    undo: patch ? undoStepsOf(patch, source, text) : [],
    canUndo: canUndoEach(past, text),
    weeks: before ? weeksOf(patch ? { site, occurrences: week.after } : before, before, week.from) : [],
  };
});

/** The faults are those of `casement check`, less the lines of a text that was never written. */
function checked(text: string, siteFile: string): Site {
  try {
    return parseSite(text, siteFile);
  } catch (error) {
    throw error instanceof SiteError ? new InputError(error.sentences.join('\n')) : error;
  }
}
