export const $ = (id) => document.getElementById(id);

/** Children are nodes or plain text, so a user's text is never read as HTML. */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

export const button = (text, onclick, className = "") =>
  element("button", { onclick, className }, text);

export const picture = (photo, alt = "", query = "") =>
  element("img", { loading: "lazy", decoding: "async", alt, src: `photo/${photo}${query}` });

export const counted = (count, noun = "photo") =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** An error stays until the person closes it. */
export function complain(message) {
  if (!$("problems").textContent.includes(message)) $("problems").append(element("p", {}, message));
}
