import type { VNode } from 'preact';
import type { Edit } from '../../../config/editor/edit-options.ts';
import type { Entry, Shared, WrittenLimits } from '../../../config/editor/settings.ts';
import { t } from '../translate.ts';
import { useEditor } from './editor.ts';
import {
  Field,
  RoomPicker,
  SCHOOL_DAY,
  slipIn,
  Tick,
  useDraft,
  useRoomSearch,
  WeeklyHours,
} from './fields.tsx';
import { EditForm } from './review.tsx';

const LIMIT_FIELDS = [
  {
    key: 'heatToC',
    label: t('heatToField'),
    min: 5,
    max: 30,
    hint: t('heatToHint'),
  },
  {
    key: 'coolAboveC',
    label: t('coolAboveField'),
    min: 10,
    max: 50,
    hint: t('coolAboveHint'),
  },
  {
    key: 'setbackC',
    label: t('setbackField'),
    min: 0,
    max: 30,
    hint: t('setbackHint'),
  },
  {
    key: 'co2Ppm',
    label: t('co2Field'),
    min: 600,
    max: 5000,
    hint: t('co2Hint'),
  },
  {
    key: 'humidityPercent',
    label: t('humidityField'),
    min: 30,
    max: 100,
    hint: t('humidityHint'),
  },
] as const;

export function TimetableForm({ group }: { group: Shared<Entry[] | null> }): VNode {
  const { terms } = useEditor().settings;
  const [{ rooms, isAlways, hours }, change] = useDraft({
    rooms: group.rooms,
    isAlways: group.value === null,
    hours: group.value ?? [SCHOOL_DAY],
  });
  const value = isAlways ? null : hours;
  return (
    <EditForm read={() => slipIn(value ?? [], rooms) ?? { kind: 'schedule', rooms, value }}>
      <RoomPicker rooms={rooms} onRooms={(rooms) => change({ rooms })} />
      <Tick isOn={isAlways} onToggle={(isAlways) => change({ isAlways })}>
        {t('alwaysInUseChoice')}
      </Tick>
      {!isAlways && (
        <WeeklyHours
          hours={hours}
          terms={[...new Set(terms.flatMap(({ name }) => name ?? []))]}
          onHours={(hours) => change({ hours })}
        />
      )}
    </EditForm>
  );
}

export function LimitsForm({ group }: { group: Shared<WrittenLimits> }): VNode {
  const [{ rooms, isAdaptive }, change] = useDraft({
    rooms: group.rooms,
    isAdaptive: group.value.coolAboveC === 'adaptive',
  });
  const [texts, type] = useDraft(
    Object.fromEntries(
      LIMIT_FIELDS.map(({ key }) => [key, String(group.value[key] ?? '').replace('adaptive', '26')]),
    ),
  );
  const read = (): Edit | string => {
    const [heatToC = 0, coolAboveC = 0, setbackC = 0, co2Ppm, humidityPercent] = LIMIT_FIELDS.map(
      ({ key }) => (texts[key] ? Number(texts[key]) : undefined),
    );
    if (!isAdaptive && coolAboveC < heatToC + 1) return t('slipLimitsMeet');
    if (setbackC > heatToC) return t('slipSetback');
    const value = {
      heatToC,
      coolAboveC: isAdaptive ? ('adaptive' as const) : coolAboveC,
      setbackC,
      co2Ppm,
      humidityPercent,
    };
    return slipIn([], rooms) ?? { kind: 'comfort', rooms, value };
  };
  return (
    <EditForm read={read}>
      <RoomPicker rooms={rooms} onRooms={(rooms) => change({ rooms })} />
      {LIMIT_FIELDS.filter(({ key }) => !isAdaptive || key !== 'coolAboveC').map(({ key, ...field }) => (
        <Field
          key={key}
          {...field}
          type="number"
          step="any"
          required={key !== 'humidityPercent'}
          value={texts[key]}
          onValue={(text) => type({ [key]: text })}
        />
      ))}
      <Tick isOn={isAdaptive} onToggle={(isAdaptive) => change({ isAdaptive })}>
        {t('adaptiveChoice')}
      </Tick>
    </EditForm>
  );
}

export function LabelsForm(): VNode {
  const [search, found] = useRoomSearch();
  const [labels, type] = useDraft<Record<string, string>>({});
  const typed = new Map(Object.entries(labels));
  return (
    <EditForm read={() => ({ kind: 'label', labels })}>
      {search}
      <div class="labels">
        {found.map(([room, label]) => (
          <Field
            key={room}
            label={room}
            maxLength={64}
            placeholder={room}
            value={typed.get(room) ?? (label === room ? '' : label)}
            onValue={(text) => type({ [room]: text })}
          />
        ))}
      </div>
    </EditForm>
  );
}
