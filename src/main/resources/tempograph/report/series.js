// The series report's own charts.

const labels = {
  edge: 'edge',
  node: 'Series',
  step: 'Lag',
  command: 'series graph',
  numbers: ['Effect', 'Coefficient', 'Probability'],
  axis: `Lag (${report.rowName}s)`,
  tick: (step) => `${step + 1}`,
};
const formatLeadTime = (step) => `${formatCount(step + 1, report.rowName)} ahead`;

/** Enough digits to tell the ends of a series' range apart. */
function countRequiredDigits(values) {
  const [min, max] = [Math.min(...values), Math.max(...values)];
  const lostDigits = max > min ? Math.log10(Math.max(-min, max) / (max - min)) : 0;
  return Math.min(12, 4 + Math.max(0, Math.round(lostDigits)));
}

function showForecasts({ times, axis, point, band, series }) {
  let selected = series[0];
  const historyLength = selected.past.length;
  const steps = times.length - historyLength;
  const format = (value) =>
    formatNumber(value, countRequiredDigits([...selected.past, ...selected.mean]));
  const renderTable = () =>
    steps > 0 &&
    showTable(
      'points',
      'The forecast',
      [{ title: axis }, ...[point, 'Lower', 'Upper'].map((title) => ({ title, format }))],
      selected.mean.map((mean, step) => [
        times[historyLength + step],
        mean,
        selected.lower[step],
        selected.upper[step],
      ]),
    );
  // The forecast and its band open from the last value that is known.
  const toForecastPoints = (values) =>
    [selected.past[historyLength - 1], ...values].map((value, step) => [
      historyLength - 1 + step,
      value,
    ]);
  const getIntervalPolygon = () => [
    ...toForecastPoints(selected.upper),
    ...toForecastPoints(selected.lower).reverse(),
  ];

  const draw = showChart(
    'forecast',
    'The latest values of a series, and its forecast',
    (width) => ({
      height: 360,
      legend: {},
      xAxis: createCategoryAxis(axis, times.length, (row) => times[row], { boundaryGap: false }),
      yAxis: createVerticalAxis(
        formatChartLabel(selected.name, Math.floor(width / 1.5 / CHARACTER_WIDTH)),
        {
          scale: true,
        },
      ),
      tooltip: createTooltip(
        ({ value: [row] }) =>
          row < historyLength
            ? createTooltipElement(times[row], `Observed: ${format(selected.past[row])}`)
            : createTooltipElement(
                times[row],
                `${point}: ${format(selected.mean[row - historyLength])}`,
                `${band}: ${format(selected.lower[row - historyLength])} to ${format(selected.upper[row - historyLength])}`,
              ),
        'axis',
      ),
      series: [
        createLineSeries(
          'Observed',
          COLOR.ink,
          selected.past.map((value, row) => [row, value]),
          { lineStyle: { width: 1.5 } },
        ),
        ...(steps === 0
          ? []
          : [
              createLineSeries(point, COLOR.positive, toForecastPoints(selected.mean)),
              {
                type: 'custom',
                name: band,
                color: `${COLOR.positive}33`,
                data: getIntervalPolygon(),
                silent: true,
                z: 1,
                renderItem: ({ dataIndex }, { coord, visual }) =>
                  dataIndex > 0
                    ? null
                    : {
                        type: 'polygon',
                        shape: { points: getIntervalPolygon().map((corner) => coord(corner)) },
                        style: { fill: visual('color') },
                      },
              },
            ]),
      ],
    }),
  );
  renderTable();
  showPicker(
    'series',
    'Series',
    series.map(({ name }) => name),
    (index) => {
      selected = series[index];
      renderTable();
      draw();
    },
  );
}

function showBacktest({ level, errors, coverage }) {
  const names = ['This model', 'Own past', 'Last value', 'Last season'].slice(0, errors.length);
  const colors = [COLOR.positive, COLOR.negative, COLOR.neutral, COLOR.ink];
  const stepAxis = createCategoryAxis(
    `How far ahead (${report.rowName}s)`,
    coverage.length,
    labels.tick,
  );
  showChart('errors', 'Mean squared error by how far ahead the forecast is', () => ({
    legend: {},
    xAxis: stepAxis,
    yAxis: createVerticalAxis('Mean squared error'),
    tooltip: createTooltip(
      ({ dataIndex }) =>
        createTooltipElement(
          formatLeadTime(dataIndex),
          ...names.map((name, index) => `${name}: ${formatNumber(errors[index][dataIndex])}`),
        ),
      'axis',
    ),
    series: names.map((name, index) => ({
      type: 'bar',
      name,
      color: colors[index],
      data: errors[index],
      barGap: '10%',
      barMaxWidth: 60,
    })),
  }));
  showChart(
    'coverage',
    'The share of values inside the band, by how far ahead the forecast is',
    () => ({
      legend: {},
      xAxis: stepAxis,
      yAxis: createVerticalAxis('Share of values', {
        min: 0,
        max: 1,
        axisLabel: { formatter: formatPercent },
      }),
      tooltip: createTooltip(
        ({ dataIndex }) =>
          createTooltipElement(
            formatLeadTime(dataIndex),
            `Inside: ${formatPercent(coverage[dataIndex])}`,
          ),
        'axis',
      ),
      series: [
        createLineSeries('Inside the band', COLOR.positive, coverage),
        {
          ...createReferenceLine(`Promised: ${formatPercent(level)}`, []),
          markLine: {
            symbol: 'none',
            silent: true,
            label: { show: false },
            data: [{ yAxis: level }],
            precision: 6,
          },
        },
      ],
    }),
  );
  showTable(
    'scores',
    'The backtest',
    [
      { title: 'Forecast' },
      ...names.map((title) => ({ title, format: formatNumber })),
      { title: 'Inside the band', format: formatPercent },
    ],
    coverage.map((fraction, step) => [
      formatLeadTime(step),
      ...errors.map((error) => error[step]),
      fraction,
    ]),
  );
}

if (report.network) {
  showNetwork(report.network, labels);
  showGrid('grid', report.network, labels);
}
if (report.own) {
  showGrid('own', report.own, labels);
}
showForecasts(report.forecasts);
if (report.backtest) {
  showBacktest(report.backtest);
}
