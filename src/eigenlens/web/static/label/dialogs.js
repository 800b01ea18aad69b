// One dialog, for a question, a list of places, or a photo beside those most like it.
import { ask } from "./api.js";
import { button, element, picture } from "./dom.js";

/** `content` gets a function that ends the dialog with an answer. Closing it answers undefined. */
export const dialog = (title, content, closing = "Cancel") =>
  new Promise((resolve) => {
    const close = button(closing, () => end());
    const heading = element("div", { className: "heading" }, element("h2", {}, title), close);
    const box = element("dialog", { ariaLabel: title, onclose: () => end() }, heading, ...content(end));
    function end(answer) {
      box.close();
      box.remove();
      resolve(answer);
    }
    document.body.append(box);
    box.showModal(); // the focus starts on the button that changes nothing
  });

export const question = (title, ...answers) =>
  dialog(title, (end) => [
    element("div", { className: "answers" }, ...answers.map(([text, answer]) => button(text, () => end(answer)))),
  ]);

export async function enlarge(photo, describe) {
  const figure = (each) =>
    element("figure", {}, picture(each, "", "?large=1"), element("figcaption", {}, describe(each)));
  const own = figure(photo);
  const pair = element("div", { id: "pair" }, own);
  const neighbours = element("div", { id: "neighbours" });
  dialog("Beside its nearest", () => [pair, neighbours], "Close");
  const nearest = await ask(`nearest?photo=${photo}`);
  const compare = (other) => pair.replaceChildren(own, figure(other));
  if (nearest.length) compare(nearest[0]);
  neighbours.append(...nearest.map((other) => button(picture(other, describe(other)), () => compare(other))));
}
