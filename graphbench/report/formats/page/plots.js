// Plots are the Vega-Lite descriptions that --plots draws, with the points of the reader's view.

function overviewPoints(plot, view) {
  const { entries } = view.standings;
  if (entries.every((entry) => entry.slowdown === null)) return [];
  if (plot.kind === "ranking") return entries.map((entry) => asPointOf(plot, entry));
  return entries.flatMap(({ column }) =>
    view.sections.map(({ title, standings }) => {
      const place = { algorithm: title, is_bold: standings.bold.includes(column) };
      return asPointOf(plot, { ...entryOf(standings, column), ...place });
    }),
  );
}

/** Those of the fields that the plot's own points have. */
function asPointOf(plot, fields) {
  const keys = Object.keys(plot.spec.datasets.points[0]);
  return Object.fromEntries(keys.map((key) => [key, fields[key]]));
}

function sectionPoints(plot, section) {
  if (plot.kind === "speedup") return speedupPoints(section);
  if (plot.kind === "profile") return profilePoints(section);
  if (plot.kind === "threads") return threadPoints(plot, section);
  const graphs = section.rows.map((row) => row.name);
  const isShown = ({ column, graph }) => section.columns.includes(column) && graphs.includes(graph);
  return plot.spec.datasets.points.filter(isShown);
}

function speedupPoints({ rows, columns, baseline }) {
  const lanes = rows.map((row) => [row.name, row.baseline, [row]]);
  if (rows.length > 1) lanes.push(["overall", baseline, rows]);
  return lanes.flatMap(([graph, baseline, rows]) =>
    columns.flatMap((column) => {
      const gain = gainOver(baseline, column, rows);
      const [low, high] = gain?.interval ?? [null, null];
      return gain ? [{ column, graph, baseline, ratio: gain.estimate, low, high }] : [];
    }),
  );
}

/** Each driver's speed-ups over the fewest of its threads that are shown. */
function threadPoints(plot, section) {
  const threads = (column) => study.columns[column].threads;
  const families = new Set(plot.spec.datasets.points.map((point) => point.family));
  return [...families].flatMap((family) => {
    const columns = rankedColumns(section).filter(
      (column) => study.columns[column].family === study.columns[family].family,
    );
    const [fewest, ...more] = columns.sort((a, b) => threads(a) - threads(b));
    return section.rows.flatMap((row) => {
      const gains = more.map((column) => gainOver(fewest, column, [row]));
      if (!gains.length || !gains.every(Boolean)) return [];
      return [{ estimate: 1, interval: null }, ...gains].map(({ estimate, interval }, place) => ({
        column: columns[place],
        graph: row.name,
        family,
        threads: threads(columns[place]),
        ideal: threads(columns[place]) / threads(fewest),
        log: Math.log(estimate),
        square: interval && Math.log(interval[1] / estimate) ** 2,
      }));
    });
  });
}

function rankedColumns({ rows, columns }) {
  return columns.filter((column) => rows.some((row) => row.cells[column]?.value));
}

function profilePoints(section) {
  const columns = rankedColumns(section);
  const rows = section.rows.filter((row) => row.standings.leader !== null && columns.length > 1);
  return rows.flatMap((row) =>
    columns.map((column) => ({
      column,
      graph: row.name,
      slowdown: entryOf(row.standings, column).slowdown,
    })),
  );
}

/** Vega is most of the page's size, so it is compiled only when the first plot is drawn. */
function startVega() {
  document.body.append(Object.assign(h("script", {}), { text: one("#vega").text }));
}

// A plot takes a tenth of a second to draw, so each waits until it comes near the screen.
const plotsToDraw = new IntersectionObserver(
  (changes) => {
    for (const { target } of changes.filter((change) => change.isIntersecting)) drawPlot(target);
  },
  { rootMargin: "200px" },
);

function drawPlot(node) {
  plotsToDraw.unobserve(node);
  if (!window.vegaEmbed) startVega();
  // With `ast`, Vega needs no eval, which the page's security policy forbids.
  const options = { ast: true, renderer: "svg", actions: false, tooltip: false };
  node.drawn ??= vegaEmbed(node.firstChild, structuredClone(node.spec), options);
  return node.drawn;
}

function plotFigure(plot, points) {
  if (!points.length || !one("#vega").firstChild) return null; // a memory limit can leave Vega out
  const save = async () => saveFile(`${plot.name}.svg`, await (await drawPlot(node)).view.toSVG());
  const node = h(
    "figure",
    { "data-plot": plot.name, class: plot.kind },
    h("div", { role: "img", "aria-label": spelledOut(plot.title) }),
    h("figcaption", {}, action("Save SVG", save)),
  );
  node.spec = { ...plot.spec, datasets: { ...plot.spec.datasets, points } };
  plotsToDraw.observe(node);
  return node;
}

function forgetPlots() {
  plotsToDraw.disconnect();
  for (const node of all("figure")) node.drawn?.then((result) => result.finalize());
}
