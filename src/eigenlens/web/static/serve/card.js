import { detailList, stopPicture } from "./details.js";
import { $, element } from "./elements.js";

const percent = (confidence) => Math.min(99, Math.floor(100 * confidence));
const doubt = (confidence) => (confidence >= 0.9 ? "" : confidence >= 0.5 ? "Probably" : "Perhaps");

// One photo on its way. Names come from users, so they reach the page as text, never as markup.
class Card {
  element = $("card").content.firstElementChild.cloneNode(true);

  wait() {
    this.verdict("waiting", "Looking…", "");
    this.part("progress").removeAttribute("value");
  }

  /** Once all has gone, the bar moves by itself while the server looks. */
  sent(share) {
    if (share < 1) this.part("progress").value = share;
    else this.part("progress").removeAttribute("value");
  }

  /** A file or an address. One that the browser cannot decode stays hidden. */
  showPhoto(source) {
    const picture = this.part(".query img");
    URL.revokeObjectURL(picture.src);
    picture.onload = picture.onerror = ({ type }) => { this.part(".frame").hidden = type === "error"; };
    picture.src = source instanceof Blob ? URL.createObjectURL(source) : source;
  }

  remove() {
    URL.revokeObjectURL(this.part(".query img").src);
    this.element.remove();
  }

  part(selector) {
    return this.element.querySelector(selector);
  }

  verdict(kind, title, ...detail) {
    this.element.className = `card ${kind}`;
    this.element.ariaBusy = kind === "waiting" ? "true" : null;
    this.part("h3").textContent = title;
    this.part(".detail").replaceChildren(...detail);
    this.part("progress").hidden = kind !== "waiting";
  }

  name(label, confidence, ...detail) {
    this.verdict(doubt(confidence) ? "unsure" : "sure", label, ...detail);
    this.part(".doubt").textContent = doubt(confidence);
  }
}

export class VisitorsCard extends Card {
  fail({ worthRetrying }) {
    if (worthRetrying) this.verdict("failed", "No answer yet", "Check your connection, and try again.");
    else this.verdict("failed", "That photo could not be read", "Please take another.");
  }

  show({ label, confidence, stop }) {
    const choose = element("a", { href: "#stops" }, "choose from the stops");
    if (label === null) {
      return this.verdict("unknown", "Not recognised", "Try a photo of the whole building, or ", choose, ".");
    }
    this.name(label, confidence, ...(doubt(confidence) ? ["If it is not, ", choose, "."] : []));
    this.part(".stop").replaceChildren(stopPicture(stop), detailList(stop.details));
  }
}

export class MakersCard extends Card {
  constructor(file) {
    super();
    this.part(".query figcaption").textContent = file.name;
  }

  fail({ message }) {
    this.verdict("failed", "No answer for this file", `${message[0].toUpperCase()}${message.slice(1)}.`);
  }

  show({ label, confidence, box, rotation, buildings = [], candidates, stop }) {
    if (label === null) {
      this.verdict("unknown", "Unknown", "Not enough like anything that this model knows.");
    } else {
      this.name(label, confidence, `${percent(confidence)}% confidence${rotation ? `, once turned by ${rotation}°` : ""}`);
      this.part(".stop").replaceChildren(detailList(stop.details));
    }
    if (buildings.length > 1) this.#showBuildings(buildings);
    else if (box) this.#drawBox(box, "");
    this.#showCandidates(candidates);
    if (candidates[0].thumbnail) this.#showNearest(candidates[0]);
  }

  #drawBox(box, tag) {
    const [left, top, right, bottom] = box.map((share) => 100 * share);
    const outline = this.part(".frame").appendChild(element("div", { className: "box" }));
    outline.style.inset = `${top}% ${100 - right}% ${100 - bottom}% ${left}%`;
    if (tag) outline.dataset.tag = tag;
  }

  // A name may be longer than its box is wide, so a box bears its number in the list.
  #showBuildings(buildings) {
    buildings.forEach(({ label, confidence, box }, place) => {
      const name = element("bdi", {}, `${label}`);
      this.part(".buildings").append(element("li", {}, doubt(confidence), " ", name, ` (${percent(confidence)}%)`));
      this.#drawBox(box, place + 1);
    });
    this.part(".buildings").hidden = false;
  }

  #showCandidates(candidates) {
    for (const { label, score } of candidates) {
      const row = this.part("tbody").insertRow();
      row.insertCell().append(element("bdi", {}, `${label}`));
      row.insertCell().textContent = score.toFixed(2);
    }
    this.part("table").hidden = false;
  }

  #showNearest({ label, nearest_photo: name, thumbnail }) {
    const picture = this.part(".nearest img");
    picture.onload = () => { this.part(".nearest").hidden = false; };
    picture.alt = `Training photo ${name}`;
    picture.src = thumbnail;
    this.part(".nearest figcaption").append("Nearest: ", element("bdi", {}, `${label}`));
  }
}
