// Building elements. Text only ever becomes a text node, so no name can turn into markup.

const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];

/** Spell out control characters, as graphbench.text.printable does. */
function spelledOut(text) {
  return text.replace(/(?! )[\p{C}\p{Z}]/gu, (character) => {
    const code = character.codePointAt(0);
    const [letter, digits] = code < 0x100 ? ["x", 2] : code < 0x10000 ? ["u", 4] : ["U", 8];
    const named = { "\n": "n", "\r": "r", "\t": "t" }[character];
    return `\\${named ?? letter + code.toString(16).padStart(digits, "0")}`;
  });
}

/** An element. An attribute or a child that is empty, false or null is left out. */
function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (value) element.setAttribute(name, [value].flat().filter(Boolean).join(" "));
  }
  return filled(element, children);
}

function filled(element, ...children) {
  const present = children.flat(Infinity).filter(Boolean);
  element.replaceChildren(
    ...present.map((child) => (child instanceof Node ? child : spelledOut(child))),
  );
  return element;
}

const small = (text, tone) => text && h("small", { class: tone }, text);
const note = (...children) => h("p", { class: "note" }, children);
const action = (label, onclick) => h("button", { class: "action", onclick }, label);
const folded = (id, label, ...children) => h("details", { id }, h("summary", {}, label), children);
const rowHeading = (...children) => h("th", { scope: "row" }, h("span", {}, children));

function scrollingTable(id, label, headings, lines) {
  const header = h(
    "tr",
    {},
    headings.map((heading) => h("th", { scope: "col" }, heading)),
  );
  const table = h("table", {}, h("thead", {}, header), h("tbody", {}, lines));
  return h(
    "div",
    { id, class: "scroll", role: "region", "aria-label": label, tabindex: "0" },
    table,
  );
}

/** Keep column labels below the controls. CSS cannot, in a table that also scrolls sideways. */
function pinHeadings() {
  const bar = one("#controls").offsetHeight;
  const tables = all("main .scroll").map((table) => [table, table.getBoundingClientRect()]);
  document.documentElement.style.setProperty("--bar", `${bar}px`);
  for (const [table, { top, bottom }] of tables) {
    table.style.setProperty("--passed", `${top < bar && bottom > bar ? bar - top : 0}px`);
  }
}

/** Run `redraw`, and then put back what the reader had opened and scrolled to. */
function keepingPlace(redraw) {
  const bar = one("#controls").offsetHeight;
  const section = all("main section").find((each) => each.getBoundingClientRect().bottom > bar);
  const top = section?.getBoundingClientRect().top;
  const states = all(".drawn details").map(({ id, open }) => [id, { open }]);
  const scrolls = all(".scroll[id]").map(({ id, scrollLeft }) => [id, { scrollLeft }]);
  redraw();
  for (const [id, state] of [...states, ...scrolls])
    Object.assign(document.getElementById(id) ?? {}, state);
  const again = section && document.getElementById(section.id);
  if (again) scrollBy(0, again.getBoundingClientRect().top - top);
  pinHeadings();
}
