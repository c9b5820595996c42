// ranking.py and headline.py again, for whatever the reader selects. It averages, sorts and fills
// in sentences: every statistic, threshold and word comes from ranking_data.py.
// tests/report/test_ranking.py holds the two to the same results. A column here is its index.

const { rankSelection, lead, figure, counted, entryOf } = (() => {
  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const mean = (values) => sum(values) / values.length;
  const fill = (sentence, slots) => sentence.replace(/\{(\w+)\}/g, (_, slot) => slots[slot]);
  const counted = (n, noun) => `${n.toLocaleString("en-US")} ${noun}${n === 1 ? "" : "s"}`;
  const listed = (items) =>
    items.length > 1 ? `${items.slice(0, -1).join(", ")} and ${items.at(-1)}` : items[0];
  const entryOf = (standings, column) => standings.entries.find((own) => own.column === column);
  const valueOf = (row, column) => row.cells[column]?.value;

  // Like Python, toFixed rounds the exact value, but it takes an exact half up and not to even.
  function fixed(value, digits) {
    const isHalf = Math.abs(value * 2 ** (digits + 1)) % 2 === 1;
    const even = (2 * Math.round((value * 10 ** digits) / 2)) / 10 ** digits;
    return (isHalf ? even : value).toFixed(digits).replace(/^-(?=[0.]+$)/, "");
  }

  function figure(value) {
    if (value === 0) return "0";
    const magnitude = Number(value.toExponential(2).split("e")[1]);
    if (magnitude > 2) return Number(fixed(value, 0)).toLocaleString("en-US");
    return fixed(value, Math.min(2 - magnitude, 100));
  }

  function meanLead(leads) {
    if (!leads.length) return null;
    const radius = (side) => Math.hypot(...leads.map((own) => own.radii[side])) / leads.length;
    return {
      log: mean(leads.map((own) => own.log)),
      radii: leads.every((own) => own.radii) ? [radius(0), radius(1)] : null,
      doubt: mean(leads.map((own) => own.doubt)),
      rounds: Math.min(...leads.map((own) => own.rounds)),
      workloads: sum(leads.map((own) => own.workloads)),
    };
  }

  // How far a column leads a rival on the rows that both have. A scope is rows, by algorithm.
  function lead(column, rival, scope) {
    const inRows = (rows) => rows.map((row) => row.leads[`${column} ${rival}`]).filter(Boolean);
    const whole = meanLead(scope.map(inRows).map(meanLead).filter(Boolean));
    if (!whole) return null;
    const { log, radii } = whole;
    const interval = radii && [Math.exp(log - radii[0]), Math.exp(log + radii[1])];
    return { ...whole, estimate: Math.exp(log), interval };
  }

  function geometricMean(scope, logOf) {
    const groups = scope.map((rows) => rows.map(logOf).filter((log) => log !== undefined));
    const means = groups.filter((logs) => logs.length).map(mean);
    return means.length ? Math.exp(mean(means)) : null;
  }

  function grouped(pairs) {
    const groups = new Map();
    for (const [key, item] of pairs) groups.set(key, [...(groups.get(key) ?? []), item]);
    return [...groups];
  }

  function rankSelection(data, selected, graphs, named = null) {
    const { rules, sentences: words } = data;
    const columns = [...data.columns.keys()].filter((column) => selected.includes(column));
    const nameOf = (column) => data.columns[column].name;
    const familyOf = (column) => data.columns[column].family;
    const failureOf = (row, column) => row.cells[column]?.failure ?? rules.not_run;
    const isBelowMeasure = (failure) => rules.below_measure.includes(failure);
    const isSure = (own) =>
      own && own.log > Math.max(Math.log(rules.level), own.doubt, own.radii?.[0] ?? 0);
    const isLevel = (own) =>
      own &&
      Math.abs(own.log) <= Math.log(rules.level) &&
      Math.max(...(own.radii ?? [0])) <= Math.log(rules.narrow);
    const briefly = (names, most = rules.named_at_most) =>
      listed(names.length <= most ? names : [...names.slice(0, most - 1), `${names.length - most + 1} more`]);

    const peers = columns.filter((column) => !data.columns[column].is_own);
    const contenders = new Set(peers.map((c) => data.columns[c].driver)).size >= 2 ? peers : columns;

    function logSlowdowns(row) {
      const solvers = columns.filter((column) => valueOf(row, column));
      const rivals = solvers.filter((column) => contenders.includes(column));
      const best = Math.min(...(rivals.length ? rivals : solvers).map((c) => valueOf(row, c)));
      return new Map(solvers.map((column) => [column, Math.log(valueOf(row, column) / best)]));
    }

    function standingsOf(scope) {
      const rows = scope.flat();
      const logs = new Map(rows.map((row) => [row, logSlowdowns(row)]));
      const worstIn = (row) => Math.max(...contenders.map((c) => logs.get(row).get(c) ?? 0));
      const penalty = Math.max(...rows.map(worstIn)) + Math.log(rules.penalty);

      function entry(column) {
        const scored = (row) =>
          contenders.some((c) => valueOf(row, c)) && !isBelowMeasure(failureOf(row, column))
            ? (logs.get(row).get(column) ?? penalty)
            : undefined;
        const slowdown = geometricMean(scope, (row) => logs.get(row).get(column));
        const failures = rows.map((row) => failureOf(row, column)).filter(Boolean);
        const failure = rules.failures.find((word) => failures.includes(word)) ?? "";
        const failed = failures.filter((word) => word === failure).length;
        const is_discredited = rules.discredited.includes(failure);
        const cells = rows.filter((row) => valueOf(row, column)).map((row) => row.cells[column]);
        const marks = grouped(cells.flatMap((cell) => cell.marks.map((mark) => [mark, cell])));
        const text = slowdown === null || is_discredited ? failure : `${figure(slowdown)}×`;
        const share = `${failed} of ${rows.length}${text === failure ? "" : ` ${failure}`}`;
        return {
          column,
          rank: null,
          is_yardstick: !contenders.includes(column),
          score: slowdown && geometricMean(scope, scored),
          slowdown,
          solved: rows.length - failures.filter((word) => !isBelowMeasure(word)).length,
          total: rows.length,
          failure,
          failed,
          is_discredited,
          marks: marks.filter(([, own]) => 3 * own.length >= cells.length).map(([mark]) => mark),
          shade: slowdown && rules.shades.filter((bound) => bound <= slowdown).length,
          text,
          aside: failed && failed < rows.length ? share : "",
        };
      }

      const isUnfit = (own) => scope.length === 1 && own.is_discredited;
      const place = (own) => Math.round(1e9 * Math.log(own.score ?? 1));
      const entries = columns.map(entry).sort(
        (a, b) =>
          a.is_yardstick - b.is_yardstick ||
          !a.score - !b.score ||
          isUnfit(a) - isUnfit(b) ||
          place(a) - place(b),
      );
      const ranked = entries.filter((own) => own.score && !own.is_yardstick);
      ranked.forEach((own, index) => (own.rank = index + 1));
      const [first, ...others] = ranked;
      const leader = first?.column ?? null;
      const mayBeBest = (own) => !own.is_yardstick && own.slowdown === null && own.solved;
      if (!others.length || entries.some(mayBeBest)) return { entries, leader, in_reach: [], bold: [] };

      const in_reach = [leader];
      const behind = new Set();
      for (const own of others) {
        const isBehind =
          behind.has(familyOf(own.column)) ||
          (isUnfit(own) && !isUnfit(first)) ||
          own.solved < first.solved ||
          isSure(lead(leader, own.column, scope));
        if (isBehind) behind.add(familyOf(own.column));
        else in_reach.push(own.column);
      }
      const isNear = (column) => column === leader || lead(leader, column, scope)?.log <= Math.log(rules.level);
      return { entries, leader, in_reach, bold: in_reach.filter(isNear) };
    }

    function rivalsOf(standings) {
      const ranked = standings.entries.filter((own) => own.rank).map((own) => own.column);
      const best = grouped(ranked.map((c) => [familyOf(c), c])).map(([, family]) => family[0]);
      const rivals = (best.length > 1 ? best : ranked).slice(1);
      const right = rivals.filter(
        (column) => standings.in_reach.includes(column) || !entryOf(standings, column).is_discredited,
      );
      return right.length ? right : rivals;
    }

    function gainOf(column, name, rival, scope, total, noun) {
      const { estimate, interval, rounds, workloads } = lead(column, rival, scope);
      const where = workloads === total ? words.all : words.shared;
      return fill(words.gain, {
        name,
        ratio: figure(estimate),
        rival: nameOf(rival),
        scope: total > 1 ? fill(where, { workloads: counted(workloads, noun) }) : "",
        sureness: interval
          ? fill(words.interval, { interval: interval.map(figure).join("–") })
          : fill(words.rounds, { rounds: counted(rounds, "round") }),
      });
    }

    function qualitiesOf(rows, leader, rival, quality) {
      const shared = rows.filter((row) => valueOf(row, leader) && valueOf(row, rival));
      const sides = [leader, rival].map((column) =>
        shared.map((row) => row.cells[column].quality).filter((value) => value !== null),
      );
      if (!sides.every((side) => side.length)) return [];
      const [ours, theirs] = sides.map((side) => fixed(mean(side), 3));
      const names = { name: nameOf(leader), rival: nameOf(rival) };
      return [fill(words.quality, { quality, ours, theirs, ...names })];
    }

    function whoElseIsAhead(standings, parts, leader) {
      function drawback(column) {
        const { failure } = entryOf(standings, column);
        if (!failure || isBelowMeasure(failure)) return words.behind;
        const gaps = parts.filter(([, part]) => entryOf(part, column).failure === failure);
        const lacks = failure === rules.unsupported && !gaps.some(([, part]) => entryOf(part, column).solved);
        return fill(lacks ? words.lacks : words.fails, { where: briefly(gaps.map(([name]) => name)), failure });
      }

      const lost = parts.filter(
        ([, part]) =>
          part.in_reach.length &&
          entryOf(part, leader).rank &&
          part.in_reach.every((column) => familyOf(column) !== familyOf(leader)),
      );
      return grouped(lost.map(([name, part]) => [part.leader, name])).map(([best, names]) =>
        fill(words.ahead, { name: nameOf(best), where: briefly(names), drawback: drawback(best) }),
      );
    }

    function failuresIn(parts, standings, quality, of, ofAll) {
      return standings.entries.flatMap(({ column }) =>
        grouped(parts.map(([name, part]) => [entryOf(part, column).failure, name])).flatMap(
          ([failure, names]) => {
            const isAlwaysMentioned = rules.always_mentioned.includes(failure);
            if (!failure || !(of.includes(column) || (ofAll && isAlwaysMentioned))) return [];
            const slots = { name: nameOf(column), failure, where: briefly(names), quality };
            return fill(isAlwaysMentioned ? words[failure] : words.failed, slots);
          },
        ),
      );
    }

    function headlineOf(standings, scope, parts, quality) {
      const { leader, in_reach } = standings;
      const isOverall = scope.length > 1;
      const told = (standing, title, evidence) => ({ standing, title, evidence: evidence.join(" "), leader });
      const failuresOf = (...of) => failuresIn(parts, standings, quality, of, !isOverall);
      const failures = failuresOf(leader);
      if (leader === null) return told("none", words.nothing, [words["no figure"], ...failures]);
      const name = nameOf(leader);
      const rivals = rivalsOf(standings);
      if (!in_reach.length) {
        const title = fill(rivals.length ? words.unmeasured : words.only, { name });
        return told("none", title, failures.length ? failures : [words["no rival"]]);
      }

      const over = (rival) => lead(leader, rival, scope);
      const close = rivals.filter((rival) => in_reach.includes(rival));
      const unsettled = close.filter((rival) => !isLevel(over(rival)));
      const second = unsettled[0] ?? close[0] ?? rivals[0];
      const ahead = over(second);
      const isMeasured = Boolean(ahead?.radii);
      let form = "first";
      if (close.length && !unsettled.length) form = "level";
      else if (!close.length && ahead && (isOverall ? [second] : rivals).map(over).every(isSure))
        form = isMeasured ? "winner" : "leads";
      else if (close.length && ahead?.log > 0) form = isMeasured ? "unsure" : "leads";
      const standing = isMeasured && ["winner", "level"].includes(form) ? form : "unsettled";
      if (isOverall && isMeasured && !close.length) form = "pick";
      const title = fill(words[form], { name, names: listed([leader, ...close].map(nameOf)) });

      const { solved, total } = entryOf(standings, leader);
      const hasGraphTwice = new Set(scope[0].map((row) => row.graph)).size < scope[0].length;
      const noun = isOverall || hasGraphTwice ? "workload" : "graph";
      const evidence = [];
      const subject = form === "level" ? name : words.it;
      if (isOverall) {
        const why = solved === total ? words.complete : words.incomplete;
        evidence.push(fill(why, { name: subject, solved, workloads: counted(total, noun) }));
      }
      if (ahead) {
        const [faster, slower] = ahead.log >= 0 ? [leader, second] : [second, leader];
        const who = faster === leader ? subject : nameOf(faster);
        evidence.push(gainOf(faster, who, slower, scope, total, noun));
      } else evidence.push(fill(words.apart, { rival: nameOf(second) }));
      if (ahead && !isOverall) evidence.push(...qualitiesOf(scope[0], leader, second, quality));
      evidence.push(...whoElseIsAhead(standings, parts, leader));
      evidence.push(...(ahead?.log < 0 ? failuresOf(leader, second) : failures));
      for (const column of [leader, second]) {
        const marks = entryOf(standings, column).marks.map((mark) => `“${mark}”`);
        if (marks.length) evidence.push(fill(words.marked, { name: nameOf(column), marks: listed(marks) }));
      }
      return told(standing, title, evidence);
    }

    function baselineOf(section, rows) {
      const chosen = [named, section.baseline].find((column) => columns.includes(column));
      const solved = (column) => rows.filter((row) => valueOf(row, column)).length;
      const compared = columns.filter(solved);
      const usual = compared.filter((c) => data.columns[c].driver === rules.default_baseline);
      return chosen ?? (usual.length ? usual : compared).sort((a, b) => solved(b) - solved(a))[0] ?? null;
    }

    const isShown = (row) => graphs.includes(row.name) && columns.some((c) => c in row.cells);
    const scope = [];
    const parts = [];
    const sections = data.sections.map((section) => {
      const shown = section.rows.filter(isShown);
      if (!shown.length) return null;
      const baseline = baselineOf(section, shown);
      const rows = section.rows.map((row) => {
        if (!isShown(row)) return null;
        const standings = standingsOf([[row]]);
        const ranked = columns.filter((column) => valueOf(row, column));
        const needsStandIn = !ranked.includes(baseline) && ranked.length > 1;
        return { name: row.name, standings, baseline: needsStandIn ? (standings.leader ?? ranked[0]) : baseline };
      });
      const standings = standingsOf([shown]);
      const byGraph = rows.filter(Boolean).map((row) => [row.name, row.standings]);
      scope.push(shown);
      parts.push([section.algorithm, standings]);
      const headline = headlineOf(standings, [shown], byGraph, section.quality);
      return { standings, headline, baseline, rows };
    });
    const standings = standingsOf(scope);
    const headline =
      scope.length === 1 ? sections.find(Boolean).headline : headlineOf(standings, scope, parts, "quality");
    return { standings, headline, sections };
  }

  return { rankSelection, lead, figure, counted, entryOf };
})();
