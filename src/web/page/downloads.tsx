import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { sleep } from '../../time/clock.ts';
import { realClock as clock } from '../../time/real-clock.ts';
import type { DownloadAnswer, RoomsAnswer } from '../answers.ts';
import { ask, type Failure, pathOf } from './client.ts';

const ASK_AGAIN_MS = 500;

const STANDARDS = {
  en16798: 'EN 16798-1',
  'en16798-bedroom': 'EN 16798-1, bedrooms',
  bb101: 'BB101, natural ventilation',
  'bb101-mechanical': 'BB101, mechanical ventilation',
  france: 'France, order of 2022',
  uba: 'UBA guide values',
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
        {state.isBusy && 'Preparing the file. A long period can take some minutes.'}
        {state.fault}
        {state.href && (
          <a ref={link} href={state.href} download>
            The file is ready. Press here if it has not been saved.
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
      <h2>Download this period</h2>
      <div class="fields">
        <label class="muted">
          Rooms
          <select value={room} onChange={({ currentTarget }) => setRoom(currentTarget.value)}>
            <option value="">All rooms</option>
            {site.rooms.map(({ name, label }) => (
              <option key={name} value={name}>
                {label}
              </option>
            ))}
          </select>
        </label>
        <label class="muted">
          Standard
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
        {button('report', 'Report to print')}
        {button('summary', 'Summary (CSV)')}
        {button('readings', 'Every reading (CSV)')}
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
      <h2>Backup</h2>
      <p class="muted">
        It holds all history, the settings and what the rooms have learned, but no password. Keep it private,
        since it shows when rooms are empty.
      </p>
      <form class="sign-in" onSubmit={submit}>
        <label>
          Editing password
          <input name="password" type="password" autocomplete="off" required />
        </label>
        <button type="submit" disabled={isBusy}>
          Download
        </button>
      </form>
      {status}
    </section>
  );
}
