import { BehaviorSubject, type Observable } from 'rxjs';
import { checkFinite, checkPositive } from './checks.ts';

/** A duration that can be changed while a job runs. */
export class Period {
  private readonly subject = new BehaviorSubject(0);
  /** Emits the present duration, and then each change. */
  readonly changes: Observable<number> = this.subject;

  constructor(ms: number) {
    this.ms = ms;
  }

  static of(period: number | Period): Period {
    return period instanceof Period ? period : new Period(period);
  }

  get ms(): number {
    return this.subject.value;
  }

  set ms(ms: number) {
    if (checkPositive('A period', checkFinite('A period', ms)) !== this.ms) this.subject.next(ms);
  }
}
