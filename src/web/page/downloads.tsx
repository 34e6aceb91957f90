import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { sleep } from '../../time/clock.ts';
import { realClock as clock } from '../../time/real-clock.ts';
import type { DownloadAnswer, RoomsAnswer } from '../answers.ts';
import { ask, type Failure, pathOf } from './client.ts';
import { t } from './translate.ts';

const ASK_AGAIN_MS = 500;

const STANDARDS = {
  en16798: 'EN 16798-1',
  'en16798-bedroom': t('standardBedrooms'),
  bb101: t('standardNatural'),
  'bb101-mechanical': t('standardMechanical'),
  france: t('standardFrance'),
  uba: t('standardUba'),
};

interface Downloader {
  isBusy: boolean;
  /** It says how the last download is going. */
  status: VNode;
  start(route: string, body: object): void;
}

/** Has the gateway prepare a file, and then leaves the fetching to the browser, which need not hold it in memory. */
function useDownloader(): Downloader {
  const [state, setState] = useState<{ isBusy?: boolean; href?: string; fault?: string }>({});
  const link = useRef<HTMLAnchorElement>(null);
  useEffect(() => link.current?.click(), [state.href]);
  async function prepare(route: string, body: object): Promise<string> {
    const { id } = await ask<DownloadAnswer>(pathOf(route), body);
    do await sleep(clock, ASK_AGAIN_MS);
    while (!(await ask<DownloadAnswer>(pathOf('downloads', { id }))).ready);
    return pathOf('download', { id });
  }
  return {
    isBusy: state.isBusy ?? false,
    status: (
      <p role="status" class={state.isBusy || state.href ? undefined : 'fault'}>
        {state.isBusy && t('preparingFile')}
        {state.fault}
        {state.href && (
          <a ref={link} href={state.href} download>
            {t('fileReady')}
          </a>
        )}
      </p>
    ),
    start(route, body) {
      setState({ isBusy: true });
      prepare(route, body).then(
        (href) => setState({ href }),
        ({ message }: Failure) => setState({ fault: message }),
      );
    },
  };
}

export function ReportFiles({ site, from, to }: { site: RoomsAnswer; from: string; to: string }): VNode {
  const [room, setRoom] = useState('');
  const [standard, setStandard] = useState('en16798');
  const { isBusy, status, start } = useDownloader();
  const button = (kind: string, name: string): VNode => (
    <button
      type="button"
      disabled={isBusy}
      onClick={() => start('downloads', { kind, from, to, standard, room: room || undefined })}
    >
      {name}
    </button>
  );
  return (
    <section class="card">
      <h2>{t('downloadThisPeriod')}</h2>
      <div class="fields">
        <label class="muted">
          {t('rooms')}
          <select value={room} onChange={({ currentTarget }) => setRoom(currentTarget.value)}>
            <option value="">{t('allRooms')}</option>
            {site.rooms.map(({ name, label }) => (
              <option key={name} value={name}>
                {label}
              </option>
            ))}
          </select>
        </label>
        <label class="muted">
          {t('standard')}
          <select value={standard} onChange={({ currentTarget }) => setStandard(currentTarget.value)}>
            {Object.entries(STANDARDS).map(([key, name]) => (
              <option key={key} value={key}>
                {name}
              </option>
            ))}
          </select>
        </label>
      </div>
      <div class="files">
        {button('report', t('reportToPrint'))}
        {button('summary', t('summaryFile'))}
        {button('readings', t('readingsFile'))}
      </div>
      {status}
    </section>
  );
}

export function Backup(): VNode {
  const { isBusy, status, start } = useDownloader();
  const submit = (event: Event): void => {
    event.preventDefault();
    const form = event.target as HTMLFormElement;
    start('backup', { password: new FormData(form).get('password') });
    form.reset();
  };
  return (
    <section class="card">
      <h2>{t('backup')}</h2>
      <p class="muted">{t('backupHint')}</p>
      <form class="sign-in" onSubmit={submit}>
        <label>
          {t('editingPassword')}
          <input name="password" type="password" autocomplete="off" required />
        </label>
        <button type="submit" disabled={isBusy}>
          {t('download')}
        </button>
      </form>
      {status}
    </section>
  );
}
