// The list of failures, and the evidence that a cell opens to.

/** For each driver and kind of failure, the workloads that it hit, and the first one's cause. */
function drawFailures(view) {
  const groups = new Map();
  for (const section of view.sections) {
    for (const row of section.rows) {
      for (const column of view.columns.filter((column) => row.cells[column]?.failure)) {
        const key = `${column} ${row.cells[column].failure}`;
        if (!groups.has(key)) groups.set(key, []);
        groups.get(key).push({ section, row, column, cell: row.cells[column] });
      }
    }
  }
  const isUrgent = ([{ cell }]) => isBad(cell.failure);
  const lines = [...groups.values()]
    .sort((a, b) => isUrgent(b) - isUrgent(a))
    .map((places) => {
      const [{ column, cell }] = places;
      const where = [...new Set(places.map(({ section }) => section))].map((section, index) => {
        const own = places.filter((place) => place.section === section);
        const link = (row, text) =>
          h("button", { class: "link", onclick: () => openEvidence(section, row, column) }, text);
        const graphs =
          own.length > 1 && own.length === section.rows.length
            ? link(own[0].row, "every graph")
            : own.map(({ row }, place) => [place > 0 && ", ", link(row, row.name)]);
        return [index > 0 && "; ", `${section.title} on `, graphs];
      });
      const isOneCause = places.every((place) => place.cell.detail === cell.detail);
      return [
        h(
          "dt",
          {},
          `${nameOf(column)}: `,
          h("span", { class: toneOf(cell.failure) }, cell.failure),
        ),
        h("dd", {}, where, h("span", { class: "note" }, !isOneCause && "The first: ", cell.detail)),
      ];
    });
  return lines.length ? lines : h("dt", {}, "Nothing.");
}

function drawEvidence({ facts, samples }) {
  const lines = (texts) => texts.map((text) => h("div", {}, text));
  const sampleLine = (texts) =>
    h(
      "tr",
      {},
      texts.map((text) => h("td", {}, text)),
    );
  return [
    h(
      "dl",
      {},
      facts.map(([name, texts]) => [h("dt", {}, name), h("dd", {}, lines(texts))]),
    ),
    samples.length > 0 && [
      h("h3", {}, "Every sample, in ms"),
      scrollingTable("", "Every sample", study.samples_header, samples.map(sampleLine)),
    ],
  ];
}
