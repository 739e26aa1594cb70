// The report's data, and the page's plain elements. Text enters the page only as text nodes.
'use strict';

const report = JSON.parse(document.getElementById('report').textContent);

const byId = (id) => document.getElementById(id);

function createElement(tag, attributes, ...children) {
  const created = document.createElement(tag);
  Object.entries(attributes).forEach(([name, value]) => created.setAttribute(name, value));
  created.append(...children);
  return created;
}

function formatNumber(value, digits = 3) {
  if (!Number.isFinite(value)) {
    return '–';
  }
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e15)) {
    return Number(value.toPrecision(digits)).toExponential();
  }
  return value.toLocaleString(
    'en',
    size >= 10 ** digits ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: digits },
  );
}

/** For a column, in which decimals should line up. */
const formatCell = (value) =>
  Math.abs(value) >= 0.1 && Math.abs(value) < 10 ? value.toFixed(2) : formatNumber(value, 2);

const formatPercent = (fraction) => `${formatNumber(100 * fraction)}%`;

const formatCount = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? '' : 's'}`;

/** A column has a `title`, and is a column of numbers if it has a `format`. */
function showTable(id, name, columns, rows) {
  const createCell = (tag, column, text) =>
    createElement(tag, column.format ? { class: 'number' } : {}, text);
  const createRow = (row) =>
    createElement(
      'tr',
      {},
      ...columns.map((column, index) =>
        createCell('td', column, column.format ? column.format(row[index]) : row[index]),
      ),
    );
  const table = createElement(
    'table',
    {},
    createElement(
      'thead',
      {},
      createElement('tr', {}, ...columns.map((column) => createCell('th', column, column.title))),
    ),
    createElement('tbody', {}, ...rows.map(createRow)),
  );
  byId(id).replaceChildren(
    createElement(
      'div',
      { class: 'scroll', tabindex: 0, role: 'region', 'aria-label': name },
      table,
    ),
  );
}

/** A list between two buttons that step through it. `onSelect` receives the selected index. */
function showPicker(id, name, choices, onSelect) {
  const list = createElement(
    'select',
    { id: `${id}-list` },
    ...choices.map((text) => createElement('option', {}, text)),
  );
  list.addEventListener('change', () => onSelect(list.selectedIndex));
  const createButton = (word, sign, move) => {
    const created = createElement(
      'button',
      { type: 'button', id: `${id}-${word}`, 'aria-label': `${name}: ${word}` },
      sign,
    );
    created.addEventListener('click', () => {
      list.selectedIndex = (list.selectedIndex + move + choices.length) % choices.length;
      onSelect(list.selectedIndex);
    });
    return created;
  };
  byId(id).className = 'picker';
  byId(id).append(
    createElement('label', { for: list.id }, name),
    createButton('previous', '‹', -1),
    list,
    createButton('next', '›', 1),
  );
}

for (const part of document.querySelectorAll('[data-needs]')) {
  if (report[part.dataset.needs] === undefined) {
    part.remove();
  }
}
for (const part of document.querySelectorAll('[data-text]')) {
  part.textContent = report.texts[part.dataset.text] ?? '';
}
document.title = `${report.texts.title} - Tempograph`;
byId('findings').append(...report.findings.map((finding) => createElement('p', {}, finding)));
