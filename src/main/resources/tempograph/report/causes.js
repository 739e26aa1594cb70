// The event report's delay distributions and incident trees.

/** The outline of a histogram with one bar between each two quantiles, scaled to a peak of 1. */
function computeDensityOutline(quantiles, levels) {
  const bars = quantiles
    .slice(1)
    .map((to, index) => ({ from: quantiles[index], to, mass: levels[index + 1] - levels[index] }))
    .filter(({ from, to }) => to > from);
  const peak = Math.max(...bars.map(({ from, to, mass }) => mass / (to - from)));
  return [
    [quantiles[0], 0],
    ...bars.flatMap(({ from, to, mass }) => [from, to].map((x) => [x, mass / (to - from) / peak])),
    ...(bars.length === 0 ? [[quantiles[0], 1]] : []),
    [quantiles.at(-1), 0],
  ];
}

function showDelays({ levels, pairs }) {
  let pair = pairs[0];
  const draw = showChart('delay', 'The distribution of the delay of one pair', () => ({
    height: 260,
    xAxis: createValueAxis(`Delay (${pair.unit})`, {
      min: 0,
      // A long tail would leave no width for the bulk of the distribution.
      max: ({ max }) => (max > 2 * pair.quantiles.at(-2) ? 2 * pair.quantiles.at(-2) : null),
      axisLabel: { formatter: (value) => formatNumber(value), hideOverlap: true },
    }),
    yAxis: createVerticalAxis('Relative frequency', { max: 1 }),
    series: createLineSeries('', COLOR.positive, computeDensityOutline(pair.quantiles, levels), {
      showSymbol: false,
      silent: true,
      areaStyle: { opacity: 0.25 },
    }),
  }));
  showPicker(
    'pair',
    'Pair',
    pairs.map((each) => formatPair(each)),
    (index) => {
      pair = pairs[index];
      draw();
    },
  );
  showTable(
    'delays',
    'The delays',
    [{ title: 'Edge' }, ...['Median', '5% by', '95% by'].map((title) => ({ title, format: String }))],
    pairs.map((each) => [formatPair(each), ...each.labels]),
  );
}

/** `events` are in pre-order, each with its depth, its type and a description. */
function createTree(events) {
  const listsByDepth = [createElement('ul', { class: 'tree' })];
  for (const [depth, type, description] of events) {
    listsByDepth[depth + 1] = createElement('ul', {});
    listsByDepth[depth].append(
      createElement(
        'li',
        {},
        createElement('b', {}, type),
        createElement('span', { class: 'quiet' }, ` ${description}`),
        listsByDepth[depth + 1],
      ),
    );
  }
  return listsByDepth[0];
}

/** A tree that only repeats one type starts collapsed. */
function showIncidents(incidents) {
  byId('incidents').append(
    ...incidents.map(({ title, omitted, events }) =>
      createElement(
        'details',
        events.some(([, type]) => type !== events[0][1]) ? { open: '' } : {},
        createElement('summary', {}, title),
        createElement(
          'div',
          { class: 'scroll', tabindex: 0, role: 'region', 'aria-label': title },
          createTree(events),
        ),
        omitted > 0
          ? createElement('p', { class: 'quiet' }, `Not shown: ${formatCount(omitted, 'later event')}.`)
          : '',
      ),
    ),
  );
}
