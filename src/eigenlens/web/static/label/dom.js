import { $, element } from "./elements.js";

export * from "./elements.js";

export const button = (text, onclick, className = "") =>
  element("button", { onclick, className }, text);

export const picture = (photo, alt = "", query = "") =>
  element("img", { loading: "lazy", decoding: "async", alt, src: `photo/${photo}${query}` });

/** An error stays until the person closes it. */
export function complain(message) {
  if (!$("problems").textContent.includes(message)) $("problems").append(element("p", {}, message));
}
