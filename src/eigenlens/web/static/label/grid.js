// The open group's thumbnails: which are selected, and which have been on the screen.
import { button, element, picture } from "./dom.js";

const BATCH = 120; // tiles; drawing thousands at once makes scrolling stutter

export class Grid {
  selected = new Set();
  #seen = new Set();
  #picks = new Map();
  #anchor = null;

  constructor(root, { changed, enlarge, lose }) {
    Object.assign(this, { root, changed, enlarge, lose });
    this.observer = new IntersectionObserver((entries) => this.#notice(entries), { threshold: 0.6 });
  }

  /** The photos that the person could see, as opposed to those below the fold or not loaded. */
  get seen() {
    return [...this.#picks.keys()].filter((photo) => this.#seen.has(photo));
  }

  get picks() {
    return [...this.root.querySelectorAll(".pick")];
  }

  show(parts, names, captionOf) {
    this.observer.disconnect();
    for (const each of [this.#picks, this.#seen, this.selected]) each.clear();
    const tile = (photo) => this.#tile(photo, names[photo], captionOf(photo));
    this.root.replaceChildren(
      ...parts.flatMap(({ title, photos }) => [
        title ? element("h3", {}, title) : "",
        fill(element("div", { className: "grid" }), photos, tile),
      ]),
    );
    this.picks[0]?.setAttribute("tabindex", 0);
    this.changed();
  }

  select(photos) {
    this.selected = new Set(photos);
    for (const [photo, pick] of this.#picks) {
      const pressed = String(this.selected.has(photo));
      if (pick.ariaPressed !== pressed) pick.ariaPressed = pressed;
    }
    this.changed();
  }

  #tile(photo, name, caption) {
    const image = picture(photo, name);
    const pick = element("button", { className: "pick", title: name, tabIndex: -1 }, image);
    pick.dataset.photo = photo;
    pick.ariaPressed = String(this.selected.has(photo));
    pick.onclick = (event) => this.#toggle(photo, event.shiftKey);
    image.onload = () => this.observer.observe(pick);
    image.onerror = () => {
      image.replaceWith(element("small", {}, `${name}: its file is gone, changed, or in another folder`));
      this.lose(photo);
    };
    this.#picks.set(photo, pick);
    const enlarge = button("⤢", () => this.enlarge(photo), "enlarge");
    Object.assign(enlarge, { tabIndex: -1, ariaLabel: `Enlarge ${name}`, title: "Enlarge (Enter)" });
    return element("div", { className: "tile" }, pick, enlarge, caption);
  }

  #toggle(photo, asRange) {
    const selected = new Set(this.selected);
    const all = this.picks.map((pick) => pick.dataset.photo);
    if (asRange && all.includes(this.#anchor)) {
      const [first, last] = [all.indexOf(this.#anchor), all.indexOf(photo)].sort((a, b) => a - b);
      for (const each of all.slice(first, last + 1)) if (this.#seen.has(each)) selected.add(each);
      selected.add(photo);
    } else if (!selected.delete(photo)) selected.add(photo);
    this.#anchor = photo;
    this.select(selected);
  }

  #notice(entries) {
    for (const { target, intersectionRatio } of entries) {
      if (intersectionRatio < 0.6) continue;
      this.#seen.add(target.dataset.photo);
      this.observer.unobserve(target);
    }
    this.changed();
  }
}

/** Draws one batch, and the next when the scrolling nears its end. */
function fill(container, photos, tile) {
  container.append(...photos.slice(0, BATCH).map(tile));
  if (photos.length > BATCH) {
    const observer = new IntersectionObserver((entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      fill(container, photos.slice(BATCH), tile);
    });
    observer.observe(container.children[container.children.length - BATCH / 4]);
    observer.observe(container.lastChild);
  }
  return container;
}
