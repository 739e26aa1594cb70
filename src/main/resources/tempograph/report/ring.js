// A network on a ring. An edge has a `source` and a `target`, which are indices into a list of names.

const MAX_NODES = 60;
/** Up to this many nodes leave room for horizontal labels and wide arrows. */
const MAX_SMALL_RING_NODES = 12;

/** The nodes that the edges join, in their given order; if there are too many, those of the first edges. */
function listEndpoints(edges, maxCount = Infinity) {
  return [...new Set(edges.flatMap((edge) => [edge.source, edge.target]))]
    .slice(0, maxCount)
    .sort((one, other) => one - other);
}

/** Short chords bend inward, clear of the nodes. Every chord leans right, clear of its reverse. */
function computeCurvature(from, to, slots) {
  const ahead = ((to - from + slots) % slots) / slots;
  const turn = ahead <= 0.5 ? ahead : ahead - 1;
  const inward =
    slots <= MAX_SMALL_RING_NODES
      ? 0
      : 0.25 * (1 - 2 * Math.abs(turn)) + 1.2 * (1 - 2 * Math.abs(turn)) ** 12;
  return -Math.sign(turn) * inward - 0.1;
}

function createNodeLabel(text, angle, size, isHorizontal) {
  const [x, y] = [Math.sin(angle), -Math.cos(angle)];
  const side = x < -1e-9 ? 'right' : 'left';
  const offset = size / 2 + (isHorizontal ? 7 : 4);
  const upright = Math.abs(x) < 0.5;
  return {
    show: true,
    formatter: () => text,
    position: [size / 2 + offset * x, size / 2 + offset * y],
    ...(isHorizontal
      ? {
          align: upright ? 'center' : side,
          verticalAlign: upright ? (y < 0 ? 'bottom' : 'top') : 'middle',
        }
      : {
          align: side,
          verticalAlign: 'middle',
          rotate: (side === 'left' ? 90 : 270) - (angle * 180) / Math.PI,
        }),
  };
}

/** The chart's options. `edges` join `visibleNodes`, and `maxWeight` is the weight of the widest arrow. */
function createRingOptions(width, names, visibleNodes, edges, maxWeight, describe) {
  const isSmall = visibleNodes.length <= MAX_SMALL_RING_NODES;
  const maxCharacters = Math.min(
    getMaxLength(visibleNodes.map((node) => names[node])),
    Math.floor(width / 5 / CHARACTER_WIDTH),
  );
  const margin = 24 + maxCharacters * CHARACTER_WIDTH;
  const diameter = Math.min(width - 2 * margin, isSmall ? 360 : 520);
  const top = isSmall ? 44 : margin;
  const size = Math.max(
    6,
    Math.min(isSmall ? 28 : 16, diameter / visibleNodes.length, diameter / 10),
  );
  const strokeScale = Math.min(1, diameter / visibleNodes.length / 12);
  const slots = new Map(visibleNodes.map((node, index) => [node, index]));
  const connectedNodes = new Set(listEndpoints(edges));
  const nodes = visibleNodes.map((node, index) => {
    const angle = (2 * Math.PI * index) / visibleNodes.length;
    return {
      value: [Math.sin(angle), Math.cos(angle)],
      itemStyle: { color: connectedNodes.has(node) ? COLOR.ink : COLOR.line },
      label: {
        ...createNodeLabel(
          formatChartLabel(names[node], maxCharacters),
          angle,
          size,
          isSmall || maxCharacters <= 3,
        ),
        color: connectedNodes.has(node) ? COLOR.ink : COLOR.quiet,
        fontSize: isSmall ? 13 : Math.min(12, (Math.PI * diameter) / visibleNodes.length),
      },
    };
  });
  const arrows = edges.map(({ source, target, weight }) => {
    const fraction = Math.abs(weight) / maxWeight;
    return {
      source: slots.get(source),
      target: slots.get(target),
      symbolSize: [0, isSmall ? 9 + 9 * fraction : 6 + 6 * strokeScale * fraction],
      lineStyle: {
        color: weight < 0 ? COLOR.negative : COLOR.positive,
        type: weight < 0 ? [6, 3] : 'solid',
        width: 0.8 + (isSmall ? 4.5 : 2.5) * strokeScale * fraction,
        opacity: 0.45 + 0.45 * fraction,
        curveness: computeCurvature(slots.get(source), slots.get(target), visibleNodes.length),
      },
    };
  });
  const hidden = { show: false, min: -1, max: 1 };
  return {
    height: diameter + 2 * top,
    grid: { left: (width - diameter) / 2, top, width: diameter, height: diameter },
    xAxis: hidden,
    yAxis: hidden,
    tooltip: createTooltip(({ dataType, dataIndex }) =>
      dataType === 'edge'
        ? describe(edges[dataIndex])
        : createTooltipElement(names[visibleNodes[dataIndex]]),
    ),
    series: {
      type: 'graph',
      coordinateSystem: 'cartesian2d',
      symbolSize: size,
      edgeSymbol: ['none', 'arrow'],
      emphasis: { focus: 'adjacency' },
      data: nodes,
      links: arrows,
    },
  };
}
