// The view's tables as files. Python has already escaped every name for LaTeX and spreadsheets.

function saveFile(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  h("a", { href, download: name }).click();
}

/** The rows of --format csv, with the fields that depend on the view filled in anew. */
function csvOf(section) {
  const quoted = (value) => (/[",\n]/.test(value) ? `"${value.replaceAll('"', '""')}"` : value);
  const lines = section.rows.flatMap((row) =>
    section.columns
      .filter((column) => row.cells[column])
      .map((column) => {
        const cell = row.cells[column];
        const gain = gainOver(row.baseline, column, [row]);
        const ofView = {
          baseline: study.columns[row.baseline]?.csv,
          speedup: column === row.baseline && cell.value !== null ? 1 : gain?.estimate,
          speedup_low: gain?.interval?.[0],
          speedup_high: gain?.interval?.[1],
          slowdown: entryOf(row.standings, column).slowdown,
        };
        return study.csv_header.map(
          (key, place) => `${(key in ofView ? ofView[key] : cell.csv[place]) ?? ""}`,
        );
      }),
  );
  return [study.csv_header, ...lines].map((line) => `${line.map(quoted).join(",")}\n`).join("");
}

/** The table as the page shows it, with one number a cell. */
function latexOf(section, entries) {
  const line = (texts) => `${texts.join(" & ")} \\\\`;
  const entry = (row, column) => {
    const text = row.cells[column]?.latex ?? "not run";
    return row.standings.bold.includes(column) ? `\\textbf{${text}}` : text;
  };
  return [
    study.latex_opening,
    `\\graphbenchtable{${section.latex}}{%`,
    `\\begin{tabular}{l${"r".repeat(section.rows.length)}}`,
    "\\toprule",
    line(["driver", ...section.rows.map((row) => row.latex)]),
    "\\midrule",
    ...entries.map(({ column }) =>
      line([study.columns[column].latex, ...section.rows.map((row) => entry(row, column))]),
    ),
    "\\bottomrule",
    "\\end{tabular}}{}",
    "\\graphbenchend\n",
  ].join("\n");
}
