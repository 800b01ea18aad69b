// One photo, large, beside those most like it.
import { get } from "./api.js";
import { $, button, element, picture } from "./dom.js";

let shown = null;

export async function enlarge(photo, describe) {
  const figure = (each) =>
    element("figure", {}, picture(each, "", "?large=1"), element("figcaption", {}, describe(each)));
  const own = figure((shown = photo));
  const compare = (other) => $("pair").replaceChildren(own, figure(other));
  $("pair").replaceChildren(own);
  $("neighbours").replaceChildren();
  $("viewer").showModal();
  const nearest = await get("nearest", { photo });
  if (shown !== photo || !nearest.length) return;
  compare(nearest[0]);
  const choice = (other) => button(picture(other, describe(other)), () => compare(other));
  $("neighbours").replaceChildren(...nearest.map(choice));
}
