// A network whose edges belong to steps, which are intervals or lags: a ring, a ranking and a grid.

const MAX_ARROWS = 80;
const MAX_LISTED_EDGES = 200;
const MAX_GRID_ROWS = 20;

/** The page's edges, strongest first. Their `numbers` start with the weight. */
function parseEdges(network) {
  return network.edges.map(([step, source, target, ...numbers]) => ({
    step,
    stepLabel: report.steps[step],
    source,
    target,
    weight: numbers[0],
    numbers,
  }));
}

/** One edge per pair, with the means over its steps. A row's last number counts those steps. */
function parsePairs(pairs) {
  return parseEdges(pairs).map((pair) => {
    const stepCount = pair.numbers.pop();
    return stepCount > 1 ? { ...pair, stepLabel: `${stepCount} of ${report.steps.length}` } : pair;
  });
}

function formatPair({ source, target }, shorten = (name) => name) {
  const listEndpoints = source === target ? [source] : [source, target];
  return listEndpoints.map((node) => shorten(report.nodes[node])).join(' → ');
}

/** The first edge of each pair of nodes. */
function deduplicatePairs(edges) {
  const seen = new Set();
  return edges.filter(({ source, target }) => seen.size < seen.add(`${source} ${target}`).size);
}

/** In `labels`, `step` and `node` name those things, and `numbers` an edge's numbers. */
function createEdgeTooltip(edge, labels) {
  return createTooltipElement(
    formatPair(edge),
    `${labels.step}: ${edge.stepLabel}`,
    ...edge.numbers.map((value, index) => `${labels.numbers[index]}: ${formatNumber(value)}`),
  );
}

/** A row for each of the strongest pairs, and a column for each step. */
function showGrid(id, network, labels) {
  const edges = parseEdges(network);
  const pairs = deduplicatePairs(edges);
  const rows = pairs.slice(0, MAX_GRID_ROWS);
  const rowOf = (edge) =>
    rows.findIndex(({ source, target }) => source === edge.source && target === edge.target);
  const cells = edges.filter((edge) => rowOf(edge) >= 0);
  const maxWeight = Math.abs(edges[0].weight) || 1;
  const maxNameLength = getMaxLength(rows.map((row) => formatPair(row)));
  const minWeight = cells.some((edge) => edge.weight < 0) ? -maxWeight : 0;
  if (rows.length < pairs.length) {
    byId(id).after(createElement('figcaption', {}, `The ${rows.length} strongest are shown.`));
  }
  showChart(id, `${labels.numbers[0]} by ${labels.step.toLowerCase()}`, (width) => {
    const maxCharacters = Math.floor(
      width / (rows[0].source === rows[0].target ? 3 : 5) / CHARACTER_WIDTH,
    );
    const hasCellLabels =
      (width - 32 - Math.min(2 * maxCharacters + 3, maxNameLength) * CHARACTER_WIDTH) /
        report.steps.length >
      36;
    return {
      height: (hasCellLabels ? 64 : 100) + rows.length * (rows.length > 8 ? 22 : 34),
      grid: { left: 8, right: 24, top: 4, bottom: hasCellLabels ? 28 : 64, containLabel: true },
      xAxis: createCategoryAxis(labels.axis, report.steps.length, labels.tick),
      yAxis: createCategoryAxis(
        '',
        rows.length,
        (row) => formatPair(rows[row], (name) => formatChartLabel(name, maxCharacters)),
        {
          inverse: true,
          axisTick: { show: false },
          axisLabel: { interval: 0, color: COLOR.ink },
          splitLine: { show: true, lineStyle: { color: COLOR.line } },
        },
      ),
      visualMap: {
        show: !hasCellLabels,
        orient: 'horizontal',
        right: 16,
        bottom: 0,
        itemWidth: 10,
        itemHeight: 100,
        hoverLink: false,
        min: minWeight,
        max: maxWeight,
        text: [formatCell(maxWeight), `${labels.numbers[0]} ${formatCell(minWeight)}`],
        inRange: {
          color: [...(minWeight < 0 ? [COLOR.negative] : []), COLOR.line, COLOR.positive],
        },
      },
      tooltip: createTooltip(({ dataIndex }) => createEdgeTooltip(cells[dataIndex], labels)),
      series: {
        type: 'heatmap',
        data: cells.map((edge) => ({
          value: [edge.step, rowOf(edge), edge.weight],
          label: { color: Math.abs(edge.weight) > 0.75 * maxWeight ? 'white' : COLOR.ink },
        })),
        label: {
          show: hasCellLabels,
          fontSize: 11,
          formatter: ({ value }) => formatCell(value[2]),
        },
        itemStyle: { borderColor: 'white', borderWidth: hasCellLabels ? 2 : 0 },
      },
    };
  });
}

function showEdgeTable(id, edges, labels, showsStep) {
  showTable(
    id,
    'Edges, strongest first',
    [
      { title: 'Edge' },
      ...(showsStep ? [{ title: labels.step }] : []),
      ...labels.numbers.map((title) => ({ title, format: formatCell })),
    ],
    edges
      .slice(0, MAX_LISTED_EDGES)
      .map((edge) => [formatPair(edge), ...(showsStep ? [edge.stepLabel] : []), ...edge.numbers]),
  );
}

/**
 * The ring and the ranking, for all steps or one, and for all nodes or one. With `pairNetwork`, the
 * view of all steps has one row per pair.
 */
function showNetwork(network, labels, pairNetwork) {
  const edges = parseEdges(network);
  const pairEdges = pairNetwork && parsePairs(pairNetwork);
  const count = network.counts.reduce((sum, each) => sum + each);
  const hasSteps = report.steps.length > 1;
  let step = -1;
  let focus = -1;
  let visibleNodes, arrows;

  const updateSelection = () => {
    const isIncident = (edge) => focus < 0 || edge.source === focus || edge.target === focus;
    const showsPairs = pairEdges && step < 0;
    const incidentEdges = edges.filter(isIncident);
    const current = showsPairs
      ? pairEdges.filter(isIncident)
      : incidentEdges.filter((edge) => step < 0 || edge.step === step);
    visibleNodes =
      report.nodes.length > MAX_NODES
        ? listEndpoints(incidentEdges, MAX_NODES)
        : [...report.nodes.keys()];
    const pairs = deduplicatePairs(current);
    arrows = pairs
      .filter((edge) => visibleNodes.includes(edge.source) && visibleNodes.includes(edge.target))
      .slice(0, MAX_ARROWS);
    const unfilteredCount = showsPairs ? pairNetwork.counts[0] : (network.counts[step] ?? count);
    const total = focus < 0 ? unfilteredCount : current.length;
    const listedCount = Math.min(current.length, MAX_LISTED_EDGES);
    byId('shown').textContent = [
      total === 0
        ? `No ${labels.edge} here.`
        : `${formatCount(total, showsPairs ? 'pair' : labels.edge)}, strongest first.`,
      showsPairs && 'The numbers are means over the intervals in which a pair is significant.',
      total > listedCount && `The first ${listedCount} are listed.`,
      pairs.length < current.length && 'A pair with several has one arrow, for its strongest.',
      arrows.length < pairs.length &&
        `The ring has room for ${formatCount(arrows.length, 'arrow')}.`,
      visibleNodes.length < report.nodes.length &&
        `It shows ${visibleNodes.length} of the ${formatNumber(report.nodes.length)} names.`,
      edges.length < count &&
        `This page holds only the strongest edges; the command "${labels.command}" writes them all.`,
    ]
      .filter(Boolean)
      .join(' ');
    showEdgeTable('ranking', current, labels, hasSteps && step < 0);
  };

  updateSelection();
  const draw = showChart('ring', 'The network. The table beside it lists its edges.', (width) =>
    createRingOptions(
      width,
      report.nodes,
      visibleNodes,
      arrows,
      Math.abs(edges[0].weight) || 1,
      (edge) => createEdgeTooltip(edge, labels),
    ),
  );
  const update = () => {
    updateSelection();
    draw();
  };
  if (hasSteps) {
    showPicker('step', labels.step, ['All', ...report.steps], (index) => {
      step = index - 1;
      update();
    });
  } else {
    byId('step').remove();
  }
  const connectedNodes = listEndpoints(edges);
  showPicker(
    'focus',
    labels.node,
    ['All', ...connectedNodes.map((node) => report.nodes[node])],
    (index) => {
      focus = connectedNodes[index - 1] ?? -1;
      update();
    },
  );
}
