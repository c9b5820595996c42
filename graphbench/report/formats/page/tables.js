// Each algorithm's tables, and the cells that all tables share. See `viewOf` for what a view holds.

const nameOf = (column) => study.columns[column].name;
const shadeOf = (entry) => entry.shade !== null && `shade-${entry.shade}`;
const isBad = (failure) => study.bad_failures.includes(failure);
const toneOf = (failure) => failure && (isBad(failure) ? "bad" : "quiet");
const times = (ratio) => `${figure(ratio)}×`;
const intervalOf = (gain) => gain.interval && gain.interval.map(figure).join("–");
const sectionLink = (section) => h("a", { href: `#algorithm-${section.index}` }, section.title);

function swatch(column) {
  const { colour, symbol } = study.columns[column];
  return h("span", { class: "swatch", style: `color: ${colour}`, "aria-hidden": "true" }, symbol);
}

/** The lead of a column over a baseline, on the rows that the two share. */
function gainOver(baseline, column, ...rowsOfEachSection) {
  return baseline === null || baseline === column
    ? null
    : lead(column, baseline, rowsOfEachSection);
}

function gainCell(baseline, column, ...rowsOfEachSection) {
  const gain = gainOver(baseline, column, ...rowsOfEachSection);
  if (!gain) return h("td", { class: "gain quiet" }, baseline === column ? "baseline" : "–");
  return h("td", { class: "gain" }, h("span", {}, times(gain.estimate)), small(intervalOf(gain)));
}

/** One algorithm: drivers in the order of its ranking, against graphs. */
function drawSection(section) {
  const { baseline, rows } = section;
  const hasOverall = baseline !== null && rows.length > 1;
  const entries = section.standings.entries.filter(({ column }) =>
    rows.some((row) => row.cells[column]),
  );
  const lines = entries.map(({ column, is_yardstick }) =>
    h(
      "tr",
      { class: is_yardstick && "yardstick" },
      rowHeading(swatch(column), h("span", { class: "name" }, nameOf(column))),
      rows.map((row) => figureCell(section, row, column)),
      hasOverall && gainCell(baseline, column, rows),
    ),
  );
  const headings = rows.map((row) => [
    row.name,
    row.baseline !== null && row.baseline !== baseline && small(`over ${nameOf(row.baseline)}`),
  ]);
  const over = baseline === null ? "" : `, and ${study.words.ratio} over ${nameOf(baseline)}`;
  const plots = section.plots.map((plot) => plotFigure(plot, sectionPoints(plot, section)));
  const [first, ...more] = plots.filter(Boolean);
  const statistics = folded(
    `statistics-${section.index}`,
    "Every statistic",
    statisticsTable(section, entries),
  );
  statistics.open = study.is_full;
  return h(
    "section",
    { id: `algorithm-${section.index}` },
    h("h2", {}, section.title),
    h("p", {}, h("b", {}, `${section.headline.title}.`), ` ${section.headline.evidence}`),
    h(
      "div",
      { class: "beside" },
      h(
        "div",
        {},
        scrollingTable(
          `figures-${section.index}`,
          section.title,
          ["driver", ...headings, ...(hasOverall ? [`overall ${study.words.ratio}`] : [])],
          lines,
        ),
        note(`${section.measure}${over}. ${section.caption} Choose a cell for its evidence.`),
        h(
          "div",
          { class: "downloads" },
          action("Save LaTeX", () => saveFile(`${section.stem}.tex`, latexOf(section, entries))),
          " ",
          action("Save CSV", () => saveFile(`${section.stem}.csv`, csvOf(section))),
        ),
      ),
      first,
    ),
    more.length > 0 &&
      folded(`plots-${section.index}`, "More plots", h("div", { class: "plots" }, more)),
    statistics,
  );
}

function figureCell(section, row, column) {
  const cell = row.cells[column];
  if (!cell) return h("td", { class: "figure quiet" }, "not run");
  const gain = gainOver(row.baseline, column, [row]);
  const ratio = gain
    ? `${times(gain.estimate)} ${study.words.ratio}`
    : column === row.baseline && cell.value !== null && "baseline";
  const classes = [
    "figure",
    toneOf(cell.failure),
    shadeOf(entryOf(row.standings, column)),
    row.standings.bold.includes(column) && "best",
  ];
  return h(
    "td",
    { class: classes },
    h(
      "button",
      { onclick: () => openEvidence(section, row, column) },
      h("span", {}, cell.text, cell.value && ` ${study.words.unit}`),
      small(ratio, "ratio"),
      small(cell.aside),
      small(cell.shown_marks.join(", "), "doubtful"),
    ),
  );
}

function statisticsTable(section, entries) {
  const places = section.rows.flatMap((row) =>
    entries.map(({ column }) => [row, column, row.cells[column]]),
  );
  const timed = places.filter(([, , cell]) => cell?.statistics.length);
  const names = [...new Set(timed.flatMap(([, , cell]) => cell.statistics.map(([name]) => name)))];
  const lines = timed.map(([row, column, cell]) =>
    h(
      "tr",
      {},
      rowHeading(nameOf(column), small(row.name)),
      gainCell(row.baseline, column, [row]),
      names.map((name) => h("td", {}, new Map(cell.statistics).get(name) ?? "–")),
    ),
  );
  return scrollingTable(
    `statistics-table-${section.index}`,
    "Every statistic",
    ["driver and graph", study.words.ratio, ...names],
    lines,
  );
}
