// The event report's own charts.

const WEEKDAYS = ['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun'];
const MINUTES_PER_DAY = 1440;
const TICK_MINUTES = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, MINUTES_PER_DAY];
const MIN_TICK_PIXELS = 90;

/** Minutes since midnight for "08:30", or since Monday's midnight for "Tue 08:30". */
function parseClockTime(text) {
  const [hours, minutes, seconds = 0] = text.split(' ').at(-1).split(':').map(Number);
  const day = Math.max(0, WEEKDAYS.indexOf(text.split(' ')[0]));
  return day * MINUTES_PER_DAY + hours * 60 + minutes + seconds / 60;
}

/** An axis from the window's start to its end, with ticks at round times. */
function createWindowAxis(from, to, width) {
  const isClock = from.includes(':');
  const isWeek = from.includes(' ');
  const [min, end] = [from, to].map(isClock ? parseClockTime : Number);
  const max = isClock && end <= min ? end + MINUTES_PER_DAY : end;
  const tickCount = Math.floor(width / MIN_TICK_PIXELS);
  const rawInterval = (max - min) / tickCount;
  const decade = 10 ** Math.floor(Math.log10(rawInterval));
  const intervals = isClock ? TICK_MINUTES : [1, 2, 5, 10].map((factor) => factor * decade);
  const interval = intervals.find((each) => each >= rawInterval) ?? intervals.at(-1);
  const isRound = (value) => Math.abs(value / interval - Math.round(value / interval)) < 1e-6;
  const formatClock = (minutes) => {
    const clock = new Date(minutes * 60_000).toISOString().slice(11, 16);
    const weekday = WEEKDAYS[Math.floor(minutes / MINUTES_PER_DAY) % WEEKDAYS.length];
    return isWeek && clock === '00:00' ? weekday : clock;
  };
  return createValueAxis(report.timeAxis, {
    position: 'bottom',
    min,
    max,
    minInterval: interval,
    maxInterval: interval,
    splitLine: { show: false },
    axisLabel: {
      formatter: isClock ? formatClock : (value) => formatNumber(value, 12),
      margin: 12,
      showMinLabel: isRound(min),
      showMaxLabel: isRound(max),
      hideOverlap: true,
    },
  });
}

function showRates({ unit, from, to, spans, types, observed, expected }) {
  let type = 0;
  const names = ['Observed', 'Expected by the model'];
  const rows = () =>
    spans.map((span, phase) => [span, observed[type][phase], expected[type][phase]]);
  const renderTable = () =>
    showTable(
      'phases',
      'The rates',
      [{ title: report.timeAxis }, ...names.map((title) => ({ title, format: formatNumber }))],
      rows().filter(([, rate]) => rate !== null),
    );
  const draw = showChart(
    'rates',
    'Observed and expected rates of events across the window',
    (width) => ({
      legend: {},
      // The bins' boundaries are not round times, so the labels are on a second axis.
      xAxis: [
        createCategoryAxis('', spans.length, () => '', { axisTick: { show: false } }),
        { ...createWindowAxis(from, to, width), axisPointer: { show: false } },
      ],
      yAxis: createVerticalAxis(`Events per ${unit}`),
      tooltip: createTooltip(({ dataIndex }) => {
        const [span, ...rates] = rows()[dataIndex];
        return createTooltipElement(
          span,
          ...rates.map((rate, index) => `${names[index]}: ${formatNumber(rate)} per ${unit}`),
        );
      }, 'axis'),
      series: [
        {
          type: 'bar',
          name: names[0],
          color: COLOR.faint,
          data: observed[type],
          barCategoryGap: '10%',
        },
        createLineSeries(names[1], COLOR.positive, expected[type]),
      ],
    }),
  );
  renderTable();
  showPicker('type', 'Type', ['All', ...types.map((each) => report.nodes[each])], (index) => {
    type = index;
    renderTable();
    draw();
  });
}

function showAnomalies(rows) {
  const columns = [
    ...['Kind', 'Sequence', 'Type', 'From', 'To'].map((title) => ({ title })),
    ...['Observed', 'Expected', 'p-value'].map((title) => ({ title, format: formatNumber })),
  ];
  const hasSequences = rows.some(([, sequence]) => sequence !== '');
  const selectCells = (cells) => (hasSequences ? cells : cells.toSpliced(1, 1));
  showTable('anomalies', 'The anomalies', selectCells(columns), rows.map(selectCells));
}

function showScores({ models, types }) {
  // Constant rates differ from themselves by a rounding error, which must not set the chart's scale.
  const round = (value) => Number(value.toFixed(3));
  const formatFixed = (value) =>
    Number.isFinite(value) ? round(value).toFixed(3) : formatNumber(value);
  showChart('gains', 'The gain of each model over constant rates', () => ({
    height: 70 + 40 * models.length,
    grid: { left: 8, right: 48, top: 4, bottom: 28, containLabel: true },
    xAxis: createValueAxis('Gain (nats per event)', { splitNumber: 3 }),
    yAxis: createCategoryAxis('', models.length, (index) => models[index][0], {
      inverse: true,
      axisLabel: { interval: 0 },
    }),
    series: {
      type: 'bar',
      barMaxWidth: 24,
      silent: true,
      data: models.map(([, , gain], index) => ({
        value: round(gain),
        itemStyle: { color: index === 0 ? COLOR.positive : COLOR.neutral },
      })),
      label: {
        show: true,
        position: 'right',
        color: COLOR.ink,
        formatter: ({ value }) => formatFixed(value),
      },
    },
  }));
  const scoreColumns = [
    { title: 'NLL', format: formatFixed },
    { title: 'Gain', format: formatFixed },
  ];
  showTable('scores', 'The scores', [{ title: 'Model' }, ...scoreColumns], models);
  showTable(
    'types',
    'The scores by type',
    [
      { title: 'Type' },
      { title: 'Events', format: formatNumber },
      { title: 'Expected', format: formatNumber },
      ...scoreColumns,
    ],
    types.map(([type, ...numbers]) => [report.nodes[type], ...numbers]),
  );
}

function showCurve(curve) {
  const best = curve.indexOf(Math.min(...curve.filter(Number.isFinite)));
  const points = curve.map((nll, index) => [index + 1, nll]);
  showChart('curve', 'The validation score after each epoch of training', () => ({
    height: 280,
    legend: {},
    xAxis: createValueAxis('Epoch (one pass over the training part)', {
      minInterval: 1,
      axisLine: { onZero: false },
    }),
    yAxis: createVerticalAxis('NLL per event', { scale: true }),
    tooltip: createTooltip(
      ({ value: [epoch, nll] }) =>
        createTooltipElement(`Epoch ${epoch}`, `NLL: ${formatNumber(nll, 5)}`),
      'axis',
    ),
    series: [
      createLineSeries('Validation part', COLOR.positive, points),
      {
        type: 'scatter',
        name: 'Best',
        color: COLOR.negative,
        symbolSize: 10,
        z: 3,
        data: [points[best]],
      },
    ],
  }));
}

/** A calibration plot. Each point starts with the predicted and the observed frequency. */
function showCalibration(id, predictedLabel, observedLabel, points, series) {
  const fractionAxis = { min: 0, max: 1, axisLabel: { formatter: formatPercent } };
  showChart(id, `${observedLabel}, against: ${predictedLabel}`, () => ({
    xAxis: createValueAxis(predictedLabel, fractionAxis),
    yAxis: createVerticalAxis(observedLabel, fractionAxis),
    tooltip: createTooltip(
      ({ value: [probability, fraction] }) =>
        createTooltipElement(
          `${predictedLabel}: ${formatPercent(probability)}`,
          `${observedLabel}: ${formatPercent(fraction)}`,
        ),
      series.type === 'line' ? 'axis' : 'item',
    ),
    series: [
      { color: COLOR.positive, data: points, z: 3, ...series },
      createReferenceLine('', [
        [0, 0],
        [1, 1],
      ]),
    ],
  }));
}

if (report.network) {
  const labels = {
    edge: 'significant edge',
    node: 'Type',
    step: 'Interval',
    command: 'events graph',
    numbers: [...(report.strength ? ['Strength'] : []), 'Evidence', 'Probability'],
    axis: report.timeAxis,
    tick: (step) => report.steps[step],
  };
  showNetwork(report.network, labels, report.pairs);
  if (report.pairs) {
    showGrid('grid', report.network, labels);
    showEdgeTable('edges', parseEdges(report.network), labels, true);
  }
}
if (report.delays) {
  showDelays(report.delays);
}
if (report.incidents) {
  showIncidents(report.incidents);
}
if (report.anomalies) {
  showAnomalies(report.anomalies);
}
showRates(report.rates);
showScores(report.scores);
if (report.curve) {
  showCurve(report.curve);
}
showCalibration('waits', 'Chance of an event by then', 'Share that had come', report.waits, {
  type: 'line',
  showSymbol: false,
});
showCalibration(
  'reliability',
  'Chance given to a type',
  'Share in which it came',
  report.reliability,
  { type: 'scatter', symbolSize: ([, , cases]) => 4 + 2.5 * Math.log10(cases) },
);
showTable(
  'bins',
  'Chances given to types',
  [
    { title: 'Chance given', format: formatPercent },
    { title: 'Came next', format: formatPercent },
    { title: 'Cases', format: formatNumber },
  ],
  report.reliability,
);
