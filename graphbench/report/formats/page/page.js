// The address holds what the reader chose. Every control changes the address, and `show` follows it.

const study = JSON.parse(one("#study").textContent);
const form = one("#view");
const dialog = one("dialog");
const choices = {
  driver: study.columns.map((column) => column.name),
  graph: [...new Set(study.sections.flatMap((section) => section.rows.map((row) => row.name)))],
  algorithm: study.sections.map((section) => section.algorithm),
};
let shownSelection = null;

const address = () => new URLSearchParams(location.hash.slice(1));

/** The names of this kind that the address chooses, or all of them if it chooses none. */
function chosen(kind) {
  const asked = address().getAll(kind);
  const known = choices[kind].filter((name) => asked.includes(name));
  return known.length ? known : choices[kind];
}

/** The study cut down to the reader's choice, with standings and headlines at every level. */
function viewOf({ driver, graph, algorithm, baseline }) {
  const columns = driver.map((name) => choices.driver.indexOf(name));
  const kept = study.sections.map((section) =>
    algorithm.includes(section.algorithm) ? section : { ...section, rows: [] },
  );
  const ranked = rankSelection({ ...study, sections: kept }, columns, graph, baseline);
  const sections = kept.flatMap((section, index) => {
    const own = ranked.sections[index];
    if (!own) return [];
    const rows = section.rows.flatMap((row, place) =>
      own.rows[place] ? [{ ...row, ...own.rows[place], place }] : [],
    );
    return [{ ...section, ...own, index, columns, rows }];
  });
  return { ...ranked, columns, graphs: graph, baseline, sections };
}

function go(changes, record = "pushState") {
  const next = address();
  for (const [key, values] of Object.entries(changes)) {
    next.delete(key);
    for (const value of values) next.append(key, value);
  }
  history[record](null, "", `#${next}`);
  show();
}

function show() {
  const selection = Object.fromEntries(Object.keys(choices).map((kind) => [kind, chosen(kind)]));
  const baseline = address().get("baseline");
  selection.baseline = selection.driver.includes(baseline)
    ? choices.driver.indexOf(baseline)
    : null;
  showControls(selection);
  if (JSON.stringify(selection) !== shownSelection) keepingPlace(() => showView(viewOf(selection)));
  shownSelection = JSON.stringify(selection);
  showEvidence();
}

function showView(view) {
  forgetPlots();
  const overview = study.plots
    .map((plot) => plotFigure(plot, overviewPoints(plot, view)))
    .filter(Boolean);
  filled(one("#recommendation"), drawRecommendation(view));
  filled(one("#ranking"), drawRanking(view));
  filled(one("#sentences"), drawSentences(view));
  filled(
    one("#overview"),
    overview.length > 0 &&
      folded("plots", "The ranking as figures", h("div", { class: "plots" }, overview)),
  );
  filled(one("#algorithms"), view.sections.map(drawSection));
  filled(one(".failures"), drawFailures(view));
}

function openEvidence(section, row, column) {
  go({ of: [section.algorithm], cell: [`${row.place}-${column}`] });
}

function showEvidence() {
  const [place, column] = (address().get("cell") ?? "").split("-").map(Number);
  const section = study.sections.find(({ algorithm }) => algorithm === address().get("of"));
  const evidence = section?.rows[place]?.cells[column]?.evidence;
  if (!evidence) return dialog.close();
  filled(one("#evidence-title"), evidence.title);
  filled(one("dialog > div"), drawEvidence(evidence));
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

function buildControls() {
  for (const menu of form.querySelectorAll("details")) {
    const { kind } = menu.dataset;
    const choose = (names) => go({ [kind]: names.length < choices[kind].length ? names : [] });
    const link = (label, names) =>
      h("button", { type: "button", class: "link", onclick: () => choose(names) }, label);
    const onchange = () =>
      choose(choices[kind].filter((_, place) => menu.querySelectorAll("input")[place].checked));
    menu.hidden = choices[kind].length < 2;
    filled(
      menu.querySelector(".menu"),
      link("Show all", []),
      choices[kind].map((name) =>
        h(
          "div",
          {},
          h(
            "label",
            {},
            h("input", { type: "checkbox", name: kind, value: name, onchange }),
            ` ${name}`,
          ),
          link("only", [name]),
        ),
      ),
    );
  }
  form.baseline.append(...choices.driver.map((name) => h("option", { value: name }, name)));
  form.baseline.onchange = () => go({ baseline: [form.baseline.value].filter(Boolean) });
  form.onreset = (event) => {
    event.preventDefault();
    go({ driver: [], graph: [], algorithm: [], baseline: [] });
  };
}

function showControls(selection) {
  let isWhole = selection.baseline === null;
  for (const menu of form.querySelectorAll("details")) {
    const { kind } = menu.dataset;
    const [names, total] = [selection[kind], choices[kind].length];
    const isNarrowed = menu.classList.toggle("narrowed", names.length < total);
    filled(
      menu.querySelector("summary"),
      `${isNarrowed ? `${names.length} of ` : ""}${total} ${kind}s`,
    );
    for (const box of menu.querySelectorAll("input")) {
      box.checked = names.includes(box.value);
      box.disabled = box.checked && names.length === 1;
    }
    isWhole &&= !isNarrowed;
  }
  for (const option of [...form.baseline.options].slice(1))
    option.disabled = !selection.driver.includes(option.value);
  form.baseline.value = choices.driver[selection.baseline] ?? "";
  form.querySelector("[type=reset]").hidden = isWhole;
}

function closeMenus(except) {
  for (const menu of form.querySelectorAll("details")) menu.open &&= menu.contains(except);
}

/** Follow a link within the page, without replacing the view in the address. */
function jumpTo(link) {
  const place = one(link.getAttribute("href"));
  place.tabIndex = -1;
  place.focus({ preventScroll: true });
  place.scrollIntoView();
}

async function copyBeside(button) {
  const text = button.previousElementSibling;
  getSelection().selectAllChildren(text); // which remains where the clipboard is refused
  await navigator.clipboard.writeText(text.textContent);
  button.textContent = "Copied";
}

document.addEventListener("click", (event) => {
  const { target } = event;
  closeMenus(target);
  if (target === dialog) dialog.close();
  else if (target.matches("[data-copy]")) copyBeside(target);
  else if (target.matches("#save-suite")) saveFile("study.toml", one("#suite").textContent);
  else if (target.matches("a[href^='#']")) {
    event.preventDefault();
    jumpTo(target);
  }
});
document.addEventListener("keydown", (event) => event.key === "Escape" && closeMenus(null));
dialog.addEventListener("close", () => dialog.open || go({ of: [], cell: [] }, "replaceState"));
addEventListener("popstate", show);
addEventListener("scroll", pinHeadings, { passive: true });
addEventListener("resize", pinHeadings);
document.body.classList.add("live");
buildControls();
show();
