// Shared chart helpers. User text reaches a chart only through `formatChartLabel` or `createTooltipElement`.

const pageStyle = getComputedStyle(document.documentElement);
const COLOR = Object.fromEntries(
  ['ink', 'quiet', 'line', 'positive', 'negative', 'faint', 'neutral'].map((name) => [
    name,
    pageStyle.getPropertyValue(`--${name}`).trim(),
  ]),
);

const CHART_HEIGHT = 320;
/** The approximate width of a label character, in pixels. */
const CHARACTER_WIDTH = 7.5;

/**
 * Elides the middle of `name` to fit `maxCount`, since names often differ only at the end. ECharts
 * caches text in plain objects, so a zero-width suffix keeps a name such as __proto__ out of them.
 */
function formatChartLabel(name, maxCount) {
  const characters = [...name.replace(/\s+/g, ' ')];
  const end = Math.floor((maxCount - 1) / 2);
  const truncated =
    characters.length <= maxCount
      ? characters
      : [
          ...characters.slice(0, maxCount - 1 - end),
          '…',
          ...characters.slice(characters.length - end),
        ];
  return `${truncated.join('')}\u200b`;
}

const getMaxLength = (names) => Math.max(...names.map((name) => [...name].length));

/** A tooltip as elements, since ECharts would read a string as HTML. */
function createTooltipElement(title, ...lines) {
  return createElement(
    'div',
    { class: 'tip' },
    createElement('b', {}, title),
    ...lines.map((line) => createElement('div', {}, line)),
  );
}

/** A tooltip for the mark under the pointer, or with `trigger` "axis" for the nearest category. */
function createTooltip(describe, trigger = 'item') {
  return { trigger, confine: true, formatter: (marks) => describe([marks].flat()[0]) };
}

function createValueAxis(name, overrides = {}) {
  return {
    type: 'value',
    name,
    nameLocation: 'middle',
    nameGap: 28,
    axisLabel: { formatter: (value) => formatNumber(value, 12), hideOverlap: true },
    splitLine: { lineStyle: { color: COLOR.line } },
    ...overrides,
  };
}

/** The axis name is above the axis, where labels of any width cannot cover it. */
function createVerticalAxis(name, overrides = {}) {
  return createValueAxis(name, {
    nameLocation: 'end',
    nameGap: 12,
    nameTextStyle: { align: 'left' },
    ...overrides,
  });
}

/** An axis of `count` categories. `labelOf` maps an index to its label. */
function createCategoryAxis(name, count, labelOf, overrides = {}) {
  return {
    type: 'category',
    name,
    nameLocation: 'middle',
    nameGap: 28,
    data: Array.from({ length: count }, (_, index) => `${index}`),
    axisTick: { alignWithLabel: true },
    axisLine: { onZero: false },
    ...overrides,
    axisLabel: {
      formatter: (index) => labelOf(Number(index)),
      hideOverlap: true,
      margin: 10,
      padding: [0, 4],
      ...overrides.axisLabel,
    },
  };
}

function createLineSeries(name, color, data, overrides = {}) {
  return {
    type: 'line',
    name,
    color: color,
    data,
    showSymbol: data.length <= 40,
    symbol: 'circle',
    symbolSize: 5,
    ...overrides,
  };
}

/** A dashed line that shows where a perfect result would lie. */
function createReferenceLine(name, data) {
  return createLineSeries(name, COLOR.neutral, data, {
    showSymbol: false,
    symbol: 'none',
    silent: true,
    lineStyle: { type: 'dashed', width: 1.5 },
  });
}

/**
 * Draws a chart, and again when the window's width changes. `build` gives ECharts' options for a
 * width, with a `height` if it needs its own. Returns a function that draws it anew.
 */
function showChart(id, description, build) {
  const box = byId(id);
  box.setAttribute('role', 'img');
  box.setAttribute('aria-label', description);
  const chart = echarts.init(box, null, { renderer: 'svg', height: CHART_HEIGHT });
  const draw = () => {
    const width = box.clientWidth;
    const { height = CHART_HEIGHT, ...options } = build(width);
    chart.clear();
    chart.resize({ width, height });
    chart.setOption({
      animation: false,
      textStyle: { color: COLOR.quiet, fontFamily: pageStyle.fontFamily },
      grid: { left: 8, right: 24, top: 32, bottom: options.legend ? 56 : 28, containLabel: true },
      ...options,
      legend: options.legend && {
        bottom: 0,
        selectedMode: false,
        itemWidth: 18,
        ...options.legend,
      },
    });
  };
  draw();
  addEventListener('resize', () => box.clientWidth !== chart.getWidth() && draw());
  return draw;
}
