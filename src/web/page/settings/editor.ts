import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import { MINUTE_MS } from '../../../time/clock.ts';
import type { SettingsAnswer } from '../../editing/site-editor.ts';
import { ask, editingToken, type Failure, pathOf } from '../client.ts';

/** A small gateway takes seconds to check and apply a large site. */
export function askEditor<Answer>(name: string, body?: object): Promise<Answer> {
  return ask<Answer>(pathOf(`editing/${name}`), body, MINUTE_MS, editingToken.get());
}

/** What every form may know and do. */
export interface Editor extends SettingsAnswer {
  timezone: string;
  /** Each room's name for people, by its key. */
  labels: Map<string, string>;
  onSaved(changeId: number): void;
  /** Returns what the form should say. An ended session and a conflict are dealt with elsewhere. */
  onFailure(failure: Failure): string;
}

export const EditorContext = createContext<Editor | undefined>(undefined);

export function useEditor(): Editor {
  return useContext(EditorContext) as Editor;
}

/** A part lists items, each of which has a form. Both are in the address, so that the phone's Back works. */
export function placeLink(part?: string, item?: string | number): string {
  const query = new URLSearchParams({
    ...(part && { part }),
    ...(item !== undefined && { item: String(item) }),
  });
  return part ? `#settings?${query}` : '#settings';
}
