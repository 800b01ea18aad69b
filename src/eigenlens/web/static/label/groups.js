// The overview as groups of photos, one of which is open at a time.
import { counted, element, picture } from "./dom.js";

export const NO_PILE = -1;
const UNNAMED = "To name";

const pileGroup = ([pile, photos]) => ({
  key: `pile:${pile}`,
  section: UNNAMED,
  pile,
  photos,
  title: pile === NO_PILE ? "In no pile" : `Pile ${pile + 1}`,
  whole: pile !== NO_PILE, // with nothing selected, an action means the pile
  advice:
    pile === NO_PILE
      ? "These fit no pile. Select the ones that belong together, and name them."
      : "All the same thing? Type its name below. If not, first select the photos that you mean.",
});

const labelGroup = ([label, photos]) => ({
  key: `label:${label}`,
  section: "Named",
  label,
  photos,
  title: label,
  advice: "Select any photo that does not belong, and give it another name or move it.",
});

export function groupsOf({ piles, labels, strangers, suspects, confused }) {
  const photosOf = new Map(labels);
  const doubts = {
    key: "suspects",
    section: "To check",
    title: "Suspect photos",
    photos: suspects.map(([photo]) => photo),
    guesses: new Map(suspects),
    advice: "These look more like something else than like their own name.",
  };
  const pairs = confused.map(([first, second, count]) => ({
    key: `pair:${JSON.stringify([first, second])}`,
    section: "To check",
    title: `${first} or ${second}?`,
    pair: [first, second],
    photos: [...photosOf.get(first), ...photosOf.get(second)],
    parts: [first, second].map((title) => ({ title, photos: photosOf.get(title) })),
    advice: `The model mixed these up ${counted(count, "time")}. Correct photos that have the wrong name, or merge the two if they are one thing.`,
  }));
  const foreign = {
    key: "strangers",
    section: "Named",
    title: "Strangers",
    photos: strangers,
    advice: "Things that the model learns to call unknown.",
  };
  return [doubts, ...pairs, ...piles.map(pileGroup), ...labels.map(labelGroup), foreign].filter(
    (group) => group.photos.length,
  );
}

export const suggestionGroup = (label, found) => ({
  key: `more:${label}`,
  suggested: label,
  title: `More of “${label}”?`,
  photos: (found ?? []).map(([photo]) => photo),
  confidences: new Map(found ?? []),
  advice: !found
    ? "Looking for more…"
    : found.length
      ? "The doubtful ones come first. Select those that are right, and confirm them."
      : "No other photo looks like it.",
});

/** A heading for each section, and a button for each group. */
export const groupList = (groups, choose) =>
  groups.flatMap((group, place) => {
    const cover = group.photos.length > 0 && picture(group.photos[0]);
    if (cover) cover.onerror = () => cover.remove();
    const size = cover && element("small", {}, counted(group.photos.length));
    const text = element("span", {}, element("b", {}, group.title), size);
    const entry = element("button", { className: "group", onclick: () => choose(group) }, cover, text);
    entry.dataset.key = group.key;
    const opensSection = group.section !== groups[place - 1]?.section;
    return opensSection ? [element("h3", {}, group.section), entry] : [entry];
  });
