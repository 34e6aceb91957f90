import type { VNode } from 'preact';
import type { Edit } from '../../../config/editor/edit-options.ts';
import type { AlertSettings, CalendarSettings } from '../../../config/editor/settings.ts';
import { t } from '../translate.ts';
import { timetabledIn } from './date-forms.tsx';
import { DAY_NAMES, DRIVER_NAMES } from './describe.ts';
import { askEditor, useEditor } from './editor.ts';
import { Choice, Field, RoomPicker, SCHOOL_DAY, slipIn, Tick, useDraft, WeeklyHours } from './fields.tsx';
import { EditForm } from './review.tsx';

// Calendars and alerts have addresses, which these forms can replace but are never given.

const KEPT_HINT = t('addressKept');
const NAME_TAKEN = t('nameTaken');

const ADDRESS_EXAMPLES: Record<AlertSettings['driver'], string> = {
  ntfy: 'https://ntfy.sh/a-name-nobody-guesses',
  email: 'smtp://mail.example.org:587',
  webhook: 'https://example.org/hook',
  heartbeat: 'https://example.org/ping',
};

function NameField(props: { value: string; onValue(name: string): void }): VNode {
  return (
    <Field label={t('name')} required maxLength={64} pattern="[^\/+#]*" title={t('nameRule')} {...props} />
  );
}

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(',')[1] ?? '');
    reader.onerror = () => reject(new Error(t('fileUnreadable')));
    reader.readAsDataURL(file);
  });
}

export function CalendarForm({
  name: kept,
  calendar,
}: {
  name?: string;
  calendar?: CalendarSettings;
}): VNode {
  const { labels, settings, maxUploadBytes } = useEditor();
  const [draft, change] = useDraft({
    name: kept ?? '',
    source: calendar?.source ?? 'url',
    means: calendar?.means ?? 'use',
    rooms: calendar ? (calendar.rooms ?? [...labels.keys()]) : [],
    url: '',
    file: undefined as File | undefined,
    hasChosenRooms: calendar !== undefined,
  });
  const { source, means, rooms, file, hasChosenRooms } = draft;
  // Term dates are for every room but those that people live in, and a letting is for a few.
  const defaultRoomsFor = (meaning: typeof means): string[] =>
    meaning === 'closed' ? timetabledIn(settings) : [];
  const hasSource = calendar?.source === source;
  const read = async (): Promise<Edit | string> => {
    const name = draft.name.trim();
    const slip =
      slipIn([], rooms) ?? (!kept && Object.hasOwn(settings.calendars, name) ? NAME_TAKEN : undefined);
    if (slip) return slip;
    let link: { url?: string; upload?: string } = source === 'url' && draft.url ? { url: draft.url } : {};
    if (source === 'file' && file) {
      if (file.size > maxUploadBytes) return t('fileTooLarge', { megabytes: maxUploadBytes / 1024 / 1024 });
      link = await askEditor('upload', { base64: await base64Of(file) });
    }
    return {
      kind: 'calendars',
      name,
      value: { means, rooms: rooms.length < labels.size ? rooms : undefined, ...link },
    };
  };
  return (
    <EditForm read={read} removal={kept ? { kind: 'calendars', name: kept, value: null } : undefined}>
      {!kept && <NameField value={draft.name} onValue={(name) => change({ name })} />}
      <Choice
        legend={t('calendarMeans')}
        options={[
          ['use', t('meansUse')],
          ['closed', t('meansClosed')],
        ]}
        value={means}
        onValue={(means) => change({ means, ...(!hasChosenRooms && { rooms: defaultRoomsFor(means) }) })}
      />
      <Choice
        legend={t('calendarSource')}
        options={[
          ['url', t('sourceAddress')],
          ['file', t('sourceFile')],
        ]}
        value={source}
        onValue={(source) => change({ source, file: undefined })}
      />
      {source === 'url' ? (
        <Field
          label={hasSource ? t('newAddress') : t('address')}
          type="url"
          autocomplete="off"
          required={!hasSource}
          hint={hasSource ? KEPT_HINT : t('calendarAddressHint')}
          value={draft.url}
          onValue={(url) => change({ url })}
        />
      ) : (
        <label class="field">
          {hasSource ? t('newCalendarFile') : t('calendarFile')}
          <input
            type="file"
            required={!hasSource}
            onChange={({ currentTarget }) => change({ file: currentTarget.files?.[0] })}
          />
        </label>
      )}
      <RoomPicker rooms={rooms} onRooms={(rooms) => change({ rooms, hasChosenRooms: true })} />
    </EditForm>
  );
}

export function AlertForm({ name: kept, alert }: { name?: string; alert?: AlertSettings }): VNode {
  const { alerts } = useEditor().settings;
  const [draft, change] = useDraft({
    name: kept ?? '',
    driver: alert?.driver ?? 'ntfy',
    url: '',
    from: alert?.from ?? '',
    to: alert?.to?.join(', ') ?? '',
    hours: alert?.hours,
    weeklySummary: alert?.weeklySummary ?? false,
    everyMinutes: String(alert?.everyMinutes ?? 5),
    isNewLogin: false,
  });
  const [login, typeLogin] = useDraft({ username: '', password: '', token: '' });
  const { driver, url, hours, weeklySummary, isNewLogin } = draft;
  const isMail = driver === 'email';
  const keepsLogin = alert?.hasLogin && !url && !isNewLogin;
  const read = (): Edit | string => {
    const name = draft.name.trim();
    if (!kept && Object.hasOwn(alerts, name)) return NAME_TAKEN;
    if (hours?.length === 0) return t('slipNoAlertHours');
    const typed = Object.entries(login).filter(([key, text]) => text && !(isMail && key === 'token'));
    const value = {
      driver,
      url: url || undefined,
      login: !keepsLogin && (typed.length > 0 || isNewLogin) ? Object.fromEntries(typed) : undefined,
      ...(isMail && { from: draft.from, to: draft.to.split(/[\s,;]+/).filter(Boolean) }),
      ...(driver === 'heartbeat' ? { everyMinutes: Number(draft.everyMinutes) } : { hours, weeklySummary }),
    };
    return slipIn(hours ?? []) ?? { kind: 'alerts', name, value };
  };
  const loginField = (key: keyof typeof login, label: string): VNode => (
    <Field
      label={label}
      type={key === 'username' ? undefined : 'password'}
      autocomplete={key === 'username' ? 'off' : 'new-password'}
      value={login[key]}
      onValue={(text) => typeLogin({ [key]: text })}
    />
  );
  return (
    <EditForm read={read} removal={kept ? { kind: 'alerts', name: kept, value: null } : undefined}>
      {!kept && (
        <>
          <NameField value={draft.name} onValue={(name) => change({ name })} />
          <Choice
            legend={t('alertDriver')}
            options={Object.entries(DRIVER_NAMES) as [typeof driver, string][]}
            value={driver}
            onValue={(driver) => change({ driver })}
          />
        </>
      )}
      {isMail && (
        <>
          <Field
            label={t('sendTo')}
            type="email"
            multiple
            required
            hint={t('recipientsHint')}
            value={draft.to}
            onValue={(to) => change({ to })}
          />
          <Field
            label={t('sendFrom')}
            type="email"
            required
            value={draft.from}
            onValue={(from) => change({ from })}
          />
        </>
      )}
      <Field
        label={kept ? t('newServerAddress') : t('serverAddress')}
        type="url"
        autocomplete="off"
        required={!kept}
        hint={kept ? KEPT_HINT : t('addressExample', { address: ADDRESS_EXAMPLES[driver] })}
        value={url}
        onValue={(url) => change({ url })}
      />
      {alert?.hasLogin && url && <p class="notice stuffy">{t('loginDropped')}</p>}
      {alert?.hasLogin && !url && (
        <Tick isOn={isNewLogin} onToggle={(isNewLogin) => change({ isNewLogin })}>
          {t('replaceLogin')}
        </Tick>
      )}
      {!keepsLogin && (
        <details class="picker" open={isMail || alert?.hasLogin}>
          <summary>{t('login')}</summary>
          {loginField('username', t('userName'))}
          {loginField('password', t('password'))}
          {!isMail && loginField('token', t('accessToken'))}
        </details>
      )}
      {driver === 'heartbeat' ? (
        <Field
          label={t('heartbeatMinutes')}
          type="number"
          step="any"
          min={1}
          max={1440}
          required
          value={draft.everyMinutes}
          onValue={(everyMinutes) => change({ everyMinutes })}
        />
      ) : (
        <>
          <Tick isOn={weeklySummary} onToggle={(weeklySummary) => change({ weeklySummary })}>
            {t('summaryChoice')}
          </Tick>
          <details class="picker">
            <summary>{t('alertHours')}</summary>
            <p class="muted">{t('urgentHint')}</p>
            <WeeklyHours hours={hours ?? defaultHoursOf(driver)} onHours={(hours) => change({ hours })} />
          </details>
        </>
      )}
    </EditForm>
  );
}

/** These are the hours of a channel that names none. */
function defaultHoursOf(driver: AlertSettings['driver']): NonNullable<AlertSettings['hours']> {
  if (driver !== 'webhook') return [{ days: SCHOOL_DAY.days, from: '08:00', to: '17:00' }];
  return [{ days: Object.keys(DAY_NAMES), from: '00:00', to: '24:00' }];
}
