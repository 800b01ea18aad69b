// The work as groups of photos, one of which is open at a time.
import { counted, element, picture } from "./dom.js";
import { isName, work } from "./work.js";

export const NO_PILE = -1;
export const STRANGER = -2;
export const lost = new Set(); // the photos whose pictures could not be loaded

export const titleOf = (home) =>
  isName(home) ? home : ({ [NO_PILE]: "In no pile", [STRANGER]: "Strangers" }[home] ?? `Pile ${home + 1}`);
export const isPile = (home) => !isName(home) && home >= NO_PILE;

function homeGroup([home, photos]) {
  const advice = isName(home)
    ? "Select any photo that does not belong, and give it another name or move it."
    : ({
        [NO_PILE]: "These fit no pile. Select the ones that belong together, and name them.",
        [STRANGER]: "Things that the model learns to call unknown.",
      }[home] ?? "All the same thing? Type its name below. If not, first select the photos that you mean.");
  const section = isPile(home) ? "To name" : "Named";
  const whole = isPile(home) && home !== NO_PILE; // with nothing selected, an action means the pile
  return { key: JSON.stringify(home), section, home, photos, title: titleOf(home), whole, advice };
}

export function allGroups() {
  const at = Map.groupBy(Object.keys(work.names), (photo) =>
    lost.has(photo) && isPile(work.homes[photo]) ? null : work.homes[photo],
  );
  const piles = [...at].filter(([home]) => home !== null && isPile(home) && home !== NO_PILE);
  const names = [...at].filter(([home]) => isName(home));
  const only = (home) => homeGroup([home, at.get(home) ?? []]);
  const suspects = work.suspects.filter(
    ([photo, name, guess]) => work.homes[photo] === name && at.has(guess) && !work.rejected.get(guess)?.includes(photo),
  );
  const doubts = {
    key: "suspects",
    section: "To check",
    title: "Suspect photos",
    photos: suspects.map(([photo]) => photo),
    names: suspects.map(([, , guess]) => guess),
    advice: "These look more like something else than like their own name.",
  };
  const pairs = work.confused
    .filter(([first, second]) => at.has(first) && at.has(second))
    .map(([first, second, count]) => ({
      key: JSON.stringify([first, second]),
      section: "To check",
      title: `${first} or ${second}?`,
      photos: [...at.get(first), ...at.get(second)],
      parts: [first, second].map((title) => ({ title, photos: at.get(title) })),
      advice: `The model mixed these up ${counted(count, "time")}. Correct photos that have the wrong name, or merge the two if they are one thing.`,
    }));
  const gone = {
    key: "lost",
    section: "Set aside",
    title: "Files not found",
    photos: at.get(null) ?? [],
    advice: "Their files were moved, changed or deleted. You can leave them, or put them back and reload.",
  };
  return [
    ...[doubts, ...pairs, ...piles.sort(([a], [b]) => a - b).map(homeGroup), only(NO_PILE)],
    ...[...names.sort(([a], [b]) => a.localeCompare(b)).map(homeGroup), only(STRANGER), gone],
  ].filter((group) => group.photos.length);
}

export const suggestionGroup = (name, photos) => ({
  key: `more:${name}`,
  suggested: name,
  names: [name],
  title: `More of “${name}”?`,
  photos,
  advice: photos.length
    ? "The likeliest come first. Select all that are right, and confirm: the others that you saw are not offered again."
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
