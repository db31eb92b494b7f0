// Elements are made only here. A string child becomes a text node, so nobody's text is ever read as markup.

const SVG = "http://www.w3.org/2000/svg";

/** h("a.button.quiet", {href, onclick}, "Text", child, [more]). Children and attributes that are false or null are left out. */
export function h(selector, ...parts) {
  return build((tag) => document.createElement(tag), selector, parts);
}

export function svg(selector, ...parts) {
  return build((tag) => document.createElementNS(SVG, tag), selector, parts);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isPresent));
  return element;
}

let lastId = 0;
export const uniqueId = () => `element-${++lastId}`;

function build(create, selector, parts) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  const attributes = parts[0]?.constructor === Object ? parts.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (!isPresent(value)) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  if (classes.length) element.classList.add(...classes);
  return fill(element, parts);
}

function isPresent(value) {
  return value !== null && value !== undefined && value !== false;
}
