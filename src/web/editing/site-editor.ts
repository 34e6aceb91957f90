import { hash } from 'node:crypto';
import type { CalendarReading } from '../../calendars/icalendar.ts';
import { bytesOf, DAYS_AHEAD, rangeAround, readOnThread } from '../../calendars/source.ts';
import { InputError, messageOf } from '../../common/errors.ts';
import type { Log } from '../../common/log.ts';
import { runOnThread } from '../../common/on-thread.ts';
import type { CalendarSources } from '../../config/calendar-sources.ts';
import type { Difference } from '../../config/editor/differences.ts';
import type { Edit } from '../../config/editor/edit-options.ts';
import type { EditAnswer, EditJob, EditResult } from '../../config/editor/edit-worker.ts';
import { dateOf, type Settings, type Shared } from '../../config/editor/settings.ts';
import { EditConflict, isReplaceable, readSiteText, replaceSiteText } from '../../config/editor/site-file.ts';
import { keepUpload, MAX_UPLOAD_BYTES, uploadFolderIn } from '../../config/editor/uploads.ts';
import type { Day } from '../../config/editor/week.ts';
import { isSameSite } from '../../config/same-site.ts';
import type { Gateway } from '../../gateway/gateway.ts';
import { refusals } from '../../language/render.ts';
import { logCommand } from '../../room/command-log.ts';
import { type Clock, DAY_MS, isoTime, SECOND_MS, waitAtMost } from '../../time/clock.ts';
import { Zone } from '../../time/zone.ts';
import { HttpError } from '../http.ts';
import { boundedQueue } from '../pace.ts';
import { type Change, ChangeLog } from './change-log.ts';

const MAX_WAITING = 8;
/** A change holds once the site file has it, so a stalled disk need not keep its answer back for longer. */
const COMMIT_TIMEOUT_MS = 2 * SECOND_MS;

export interface EditingHost {
  gateway: Gateway;
  clock: Clock;
  log: Log;
  siteFile: string;
  dataFolder: string;
  /** Rejects if `reload` would refuse this text. */
  checkReload(siteText: string): Promise<unknown>;
  reload(siteText: string): Promise<void>;
  onSiteFileKept(siteText: string): Promise<void>;
}

export interface SettingsAnswer {
  /** It names the site file's text. An edit must quote it, and is refused if the file has changed since. */
  version: string;
  /** This is the date in the site's zone. */
  today: string;
  settings: Settings;
  calendarFaults: { name: string; fault: string }[];
  changes: (Change & { canUndo: boolean })[];
  maxUploadBytes: number;
  calendarDaysAhead: number;
}

export interface PreviewAnswer {
  differences: Difference[];
  weeks: Shared<Day[]>[];
  /** This says what each calendar with a new file or address holds. */
  found: { name: string; eventsAhead: number; remarks: string[] }[];
}

/** Reads and changes the site file for the page. The parsing is done on a thread, one request at a time. */
export class SiteEditor {
  private readonly changes: ChangeLog;
  private readonly uploadFolder: string;
  private readonly inTurn = boundedQueue(MAX_WAITING, () => refusals().editingBusy());

  constructor(private readonly host: EditingHost) {
    this.changes = new ChangeLog(host.gateway.store);
    this.uploadFolder = uploadFolderIn(host.dataFolder);
  }

  read(): Promise<SettingsAnswer> {
    return this.inTurn(async () => {
      const { gateway, clock } = this.host;
      const text = await this.readText();
      const kept = this.changes.list();
      const { settings, canUndo } = await this.work({ text, past: kept.map(({ undo }) => undo) });
      const statuses = Object.entries(gateway.building.calendars.statuses);
      return {
        version: hash('sha256', text),
        today: dateOf(Math.floor(new Zone(gateway.site.timezone).localMs(clock.wallMs()) / DAY_MS)),
        settings,
        calendarFaults: statuses.flatMap(([name, { failure }]) =>
          failure ? { name, fault: failure.fault } : [],
        ),
        changes: kept.map(({ undo: _, ...change }, index) => ({
          ...change,
          canUndo: canUndo[index] === true,
        })),
        maxUploadBytes: MAX_UPLOAD_BYTES,
        calendarDaysAhead: DAYS_AHEAD,
      };
    });
  }

  /** The week starts today, or on the date `from`. */
  preview({ version, edit, from }: { version: string; edit?: Edit; from?: string }): Promise<PreviewAnswer> {
    return this.inTurn(async () => {
      const { gateway, clock } = this.host;
      const job = { text: await this.readText(version), edit: this.resolved(edit) };
      const before = gateway.building.calendars.occurrences;
      const week = { from: from ?? clock.wallMs(), before, after: new Map(before) };
      let result = await this.work({ ...job, week });
      const readings = await this.readNewCalendars(result.calendars, edit);
      for (const { name, occurrences } of readings) week.after.set(name, occurrences);
      if (readings.length > 0) result = await this.work({ ...job, week });
      const found = readings.map(({ name, occurrences, faults, notes }) => ({
        name,
        eventsAhead: occurrences.filter(({ toMs }) => toMs > clock.wallMs()).length,
        remarks: [...faults, ...notes],
      }));
      return { differences: result.differences, weeks: result.weeks, found };
    });
  }

  upload(bytes: Uint8Array): Promise<string> {
    return this.inTurn(async () =>
      keepUpload(this.uploadFolder, bytes, (await this.readText()) + JSON.stringify(this.changes.list())),
    );
  }

  /** Resolves once the change is in the site file and in force. If it rejects, neither has changed. */
  save(
    { version, edit }: { version: string; edit: Edit },
    editor: Pick<Change, 'by' | 'address'>,
  ): Promise<{ id: number }> {
    return this.inTurn(async () => {
      const { gateway, clock, log, siteFile } = this.host;
      const before = await this.readText(version);
      const {
        text: after,
        differences,
        undo,
        calendars,
      } = await this.work({ text: before, edit: this.resolved(edit) });
      if (differences.length === 0) throw new InputError(refusals().noChange());
      if (edit.kind === 'calendars') await this.readNewCalendars(calendars, edit);
      await this.host.checkReload(after);
      await replaceSiteText(siteFile, before, after).catch((error: unknown) => {
        throw error instanceof EditConflict ? new HttpError(409, refusals().staleEdit()) : error;
      });
      const undoes = edit.kind === 'undo' ? edit.id : undefined;
      const id = this.changes.add({ ...editor, time: isoTime(clock.wallMs()), undoes, differences, undo });
      await waitAtMost(clock, COMMIT_TIMEOUT_MS, gateway.store.commit());
      try {
        await this.host.reload(after);
      } catch (error) {
        await replaceSiteText(siteFile, after, before);
        this.changes.remove(id);
        await this.host.reload(before);
        throw error;
      }
      await this.host.onSiteFileKept(after);
      const source = `${editor.by} on the web page at ${editor.address}`;
      logCommand(log, { target: 'the site file', command: { change: id, edit: edit.kind, undoes }, source });
      return { id };
    });
  }

  /** A calendar that cannot be read is refused, but for an undo, which must not depend on a server. */
  private async readNewCalendars(
    sources: CalendarSources,
    edit: Edit | undefined,
  ): Promise<(Omit<CalendarReading, 'eventCount'> & { name: string })[]> {
    const { gateway, clock } = this.host;
    const { calendars: running = {}, timezone: siteZone } = gateway.site;
    const readings = [];
    for (const [name, source] of Object.entries(sources)) {
      if (source.url === running[name]?.url && source.file === running[name]?.file) continue;
      try {
        const bytes = await bytesOf(source, clock);
        readings.push({
          name,
          ...(await readOnThread({ bytes, siteZone, range: rangeAround(clock.wallMs()) })),
        });
      } catch (error) {
        if (edit?.kind !== 'undo') throw new InputError(refusals().badCalendar(messageOf(error)));
        readings.push({ name, occurrences: [], faults: [messageOf(error)], notes: [] });
      }
    }
    return readings;
  }

  private resolved(edit: Edit | undefined): EditJob['edit'] {
    if (edit?.kind !== 'undo') return edit;
    const change = this.changes.list().find(({ id }) => id === edit.id);
    if (!change) throw new InputError(refusals().changeGone());
    return change.undo;
  }

  private async readText(version?: string): Promise<string> {
    const { siteFile } = this.host;
    const text = await readSiteText(siteFile);
    if (version !== undefined && version !== hash('sha256', text))
      throw new HttpError(409, refusals().staleEdit());
    if (!(await isReplaceable(siteFile))) throw new HttpError(423, refusals().readOnly());
    return text;
  }

  /** To save over an edit that awaits its reload would put that in force too, with whatever pins it names. */
  private async work(job: Omit<EditJob, 'siteFile' | 'uploadFolder'>): Promise<EditResult> {
    const { siteFile, gateway } = this.host;
    const result = await runOnThread<EditAnswer>('Editing the site file', '#edit-worker', {
      ...job,
      siteFile,
      uploadFolder: this.uploadFolder,
    } satisfies EditJob);
    if (result === 'changed-again') throw new InputError(refusals().changedAgain());
    if (result === 'broken' || !isSameSite(result.siteBefore, gateway.site))
      throw new HttpError(423, refusals().notInForce());
    return result;
  }
}
