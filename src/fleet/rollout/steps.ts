import * as v from 'valibot';
import { isObject } from '../../common/is-object.ts';
import { numberIn } from '../../common/options.ts';
import type { Patch } from '../../config/editor/patch.ts';
import { DAY_MS } from '../../time/clock.ts';
import { id } from '../envelope.ts';
import type { Tool } from '../tool.ts';
import { namedResults } from '../tools/named-results.ts';

export const ROLLOUT_TOOL = 'rollout';

/** Each step is an order of its own, so that the signature covers it. */
export const stepSchema = v.object({
  step: v.picklist(['check', 'try', 'watch', 'keep', 'undo']),
  rollout: id,
  /** The patch travels as JSON, which keeps the order of its keys. */
  patch: v.pipe(v.string(), v.parseJson(), v.custom<Patch>(isObject)),
  trialMs: numberIn(0, DAY_MS),
  /** A trial that is not watched for this long is rolled back. */
  leaseMs: numberIn(0, DAY_MS),
});

export type RolloutStep = v.InferOutput<typeof stepSchema>;

const TRIAL_STATUSES = ['unchanged', 'ready', 'on trial', 'passed', 'kept', 'undone'] as const;
export type TrialStatus = (typeof TRIAL_STATUSES)[number];

export type RolloutTool = Tool<RolloutStep, unknown, [gateway: string, status: TrialStatus]>;

/** This is the coordinator's side of the tool. The hooks that do the work are the gateway's. */
export const rolloutTool: RolloutTool = { checkCollated: namedResults(v.picklist(TRIAL_STATUSES)) };
