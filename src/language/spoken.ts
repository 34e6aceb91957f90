import type { Translation } from './compile.ts';
import { type Language, LOCALES } from './locales.ts';

const CATALOGUES = { fr: () => import('./french.ts'), de: () => import('./german.ts') };

/** A thread serves one site, so it speaks one language. In English it has no translation, and loads nothing. */
export const spoken: { language: Language; translation?: Translation | undefined } = { language: 'en' };

/** Loads a language. What it returns switches to that language at once. */
export async function loadLanguage(language: Language = 'en'): Promise<() => void> {
  let translation: Translation | undefined;
  if (language !== 'en') {
    const [{ compile }, { catalogue }] = await Promise.all([import('./compile.ts'), CATALOGUES[language]()]);
    translation = compile(catalogue, LOCALES[language]);
  }
  return () => void Object.assign(spoken, { language, translation });
}

export async function speak(language: Language | undefined): Promise<void> {
  if (language !== spoken.language) (await loadLanguage(language))();
}
