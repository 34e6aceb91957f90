/** The locale gives each language its numbers, dates and plurals. */
export const LOCALES = { en: 'en-GB', fr: 'fr', de: 'de' } as const;

export type Language = keyof typeof LOCALES;

export const LANGUAGES = Object.keys(LOCALES) as Language[];
