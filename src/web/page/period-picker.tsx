import type { ComponentChildren, VNode } from 'preact';
import type { Period, Span } from '../spans.ts';
import { SPAN_NAMES } from './period-text.ts';
import { t } from './translate.ts';

interface SpanButtonsProps {
  spans: Span[];
  chosen: Span | undefined;
  onChoose(span: Span): void;
}

export function SpanButtons({ spans, chosen, onChoose }: SpanButtonsProps): VNode {
  return (
    <div class="joined">
      {spans.map((span) => (
        <button type="button" key={span} aria-pressed={span === chosen} onClick={() => onChoose(span)}>
          {SPAN_NAMES[span]}
        </button>
      ))}
    </div>
  );
}

interface PeriodHeadingProps {
  period: Period;
  nowWallMs: number;
  /** Hears of the last moment before the period, or the first after it. */
  onStep(wallMs: number): void;
  children: ComponentChildren;
}

export function PeriodHeading({ period, nowWallMs, onStep, children }: PeriodHeadingProps): VNode {
  return (
    <div class="period">
      <button type="button" aria-label={t('earlier')} onClick={() => onStep(period.fromWallMs - 1)}>
        ‹
      </button>
      <h3 aria-live="polite">{children}</h3>
      <button
        type="button"
        aria-label={t('later')}
        disabled={period.toWallMs > nowWallMs}
        onClick={() => onStep(period.toWallMs)}
      >
        ›
      </button>
    </div>
  );
}

interface TimeFieldProps {
  label: string;
  type: 'date' | 'time';
  value: string;
  max?: string;
  onEnter(value: string): void;
}

export function TimeField({ label, type, value, max, onEnter }: TimeFieldProps): VNode {
  return (
    <label class="muted">
      {label}
      <input
        {...{ type: type as 'date', max }}
        // It is rendered at every poll, which must not undo what is being typed.
        ref={(input) => {
          if (input && input !== document.activeElement) input.value = value;
        }}
        onChange={({ currentTarget: { value: typed } }) => {
          // A year passes through 0002, 0020 and 0202 as it is typed.
          if (type === 'date' ? /^2\d{3}-/.test(typed) : typed !== '') onEnter(typed);
        }}
      />
    </label>
  );
}
