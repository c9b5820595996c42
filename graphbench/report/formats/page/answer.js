// The first screen: which driver to pick, the ranking, and a sentence for each algorithm.

function drawRecommendation(view) {
  const { columns, sections, graphs } = view;
  const scope = `${counted(columns.length, "driver")}, ${counted(sections.length, "algorithm")} and ${counted(graphs.length, "graph")}`;
  return [
    note(`Benchmark report: ${scope}, by ${study.words.noun}`),
    h("h1", {}, view.headline.title),
    h("p", { class: "why" }, view.headline.evidence),
  ];
}

/** The overall ranking, with the matrix of drivers against algorithms beside it. */
function drawRanking(view) {
  const { standings, sections, baseline } = view;
  const style = `width: ${66 / sections.length}%`;
  const matrixCell = (section, column) => {
    const entry = entryOf(section.standings, column);
    const look = entry.text === entry.failure ? toneOf(entry.failure) : shadeOf(entry);
    return h(
      "td",
      { class: ["matrix", look, section.standings.bold.includes(column) && "best"], style },
      h("span", {}, entry.text),
      small(entry.aside, toneOf(entry.failure)),
      small(entry.marks.join(", "), "doubtful"),
    );
  };
  const lines = standings.entries.map(
    ({ column, rank, score, slowdown, solved, total, is_yardstick }) => {
      const isBold = standings.bold.includes(column);
      return h(
        "tr",
        { class: is_yardstick && "yardstick" },
        rowHeading(
          h("span", { class: "rank" }, rank && `${rank}`),
          h("span", { class: ["name", isBold && "best"] }, nameOf(column)),
          is_yardstick && small(" yardstick"),
        ),
        h("td", { class: ["score", isBold && "best"] }, score ? times(score) : "–"),
        h(
          "td",
          { class: "solved" },
          h("span", {}, `${solved} of ${total}`),
          slowdown && solved < total && small(`${times(slowdown)} where solved`),
        ),
        baseline !== null && gainCell(baseline, column, ...sections.map((section) => section.rows)),
        sections.map((section) => matrixCell(section, column)),
      );
    },
  );
  const over = baseline === null ? [] : [`${study.words.ratio} over ${nameOf(baseline)}`];
  const key = study.shade_labels.map((label, shade) =>
    h("span", { class: `shade-${shade}` }, label),
  );
  return [
    scrollingTable(
      "ranking-table",
      "Ranking",
      ["driver", "score", "solved", ...over, ...sections.map(sectionLink)],
      lines,
    ),
    h(
      "p",
      { class: "note key" },
      `Scores and shaded cells are ${study.words.noun} as a multiple of the best, so lower is better: `,
      key,
    ),
    note(
      "The score covers all algorithms, and counts what a driver did not solve against it. ",
      "Bold is the leader, and any within 5% of it. The sentences say how sure each lead is.",
    ),
  ];
}

function drawSentences(view) {
  return view.sections.map((section) => {
    const { title, evidence, leader } = section.headline;
    const gain = leader !== null && gainOver(view.baseline, leader, section.rows);
    const phrase = gain && study.words.gain_phrase.replace("{}", figure(gain.estimate));
    return [
      h("dt", {}, sectionLink(section)),
      h(
        "dd",
        {},
        h("b", {}, `${title}.`),
        ` ${evidence}`,
        gain &&
          h(
            "span",
            { class: "quiet" },
            ` ${nameOf(leader)} ${phrase} the baseline, ${nameOf(view.baseline)}.`,
          ),
      ),
    ];
  });
}
