import { mayNameMeasuredCo2, placeIn, wordsOf } from './names.ts';

// A room's own name may hold a word that otherwise rules a series out, as "Aile Est" and "Outdoor classroom" do.
// Such a series is a room if it names another place than the rest, and its values show people.

/** Outdoor air stays under this range, and so does a fresh room. */
const STALE_PPM = { from: 800, to: 10_000 };
/** A limit or a set-point takes fewer values. */
const MIN_STALE_LEVELS = 5;

/** Gives a test of whether a name is that of CO2 in none of the places that have been taken for rooms. */
export function otherPlaceTest(takenNames: string[]): (name: string) => boolean {
  const wordsIn = (name: string): string[] => wordsOf(placeIn(name)).split(' ').filter(Boolean);
  const places = takenNames.map(wordsIn);
  return (name) => {
    const words = mayNameMeasuredCo2(name) ? wordsIn(name) : [];
    return words.length > 0 && !places.some((place) => place.every((word) => words.includes(word)));
  };
}

export class StaleLevels {
  private readonly levelsPpm = new Set<number>();

  add(ppm: number): void {
    if (ppm > STALE_PPM.from && ppm <= STALE_PPM.to && !this.showPeople) this.levelsPpm.add(ppm);
  }

  get showPeople(): boolean {
    return this.levelsPpm.size >= MIN_STALE_LEVELS;
  }
}
