// A ranking of the positions on the screen, as it is put together. Each change gives a new one.

/**
 * @typedef {object} Ranking
 * @property {number} chosen
 * @property {number[]} order Best first; those not yet chosen follow.
 * @property {boolean[]} isTied With the one before it in `order`; at `chosen`, the next choice will be.
 */

/**
 * @param {number} count
 * @returns {Ranking}
 */
function emptyRanking(count) {
  return { chosen: 0, order: [...Array(count).keys()], isTied: Array(count).fill(false) };
}

/**
 * @param {number[]} keys One for each position; lower is better, and equal ones tie.
 * @returns {Ranking}
 */
function rankingByKeys(keys) {
  const order = [...keys.keys()].sort((a, b) => keys[a] - keys[b]);
  return {
    chosen: keys.length,
    order,
    isTied: order.map((position, i) => keys[position] === keys[order[i - 1]]),
  };
}

/**
 * @param {number[]} shown
 * @param {number[]} [ranks] In the candidates' own order.
 */
function rankingOfRanks(shown, ranks) {
  return ranks?.length === shown.length
    ? rankingByKeys(shown.map((one) => ranks[one]))
    : emptyRanking(shown.length);
}

/**
 * @param {Ranking} ranking
 * @param {number} position One that is not chosen yet.
 * @returns {Ranking}
 */
function withChoice({ chosen, order, isTied }, position) {
  const others = order.filter((other) => other !== position);
  return {
    chosen: chosen + 1,
    order: [...others.slice(0, chosen), position, ...others.slice(chosen)],
    isTied,
  };
}

/**
 * Out of its tie, or else past its neighbours. Levels are two apart, so that there is room between them.
 * @param {Ranking} ranking
 * @param {number} position
 * @param {number} direction
 */
function withMove({ order, isTied }, position, direction) {
  const keys = order.map(() => 0);
  order.forEach((one, i) => {
    keys[one] = (i ? keys[order[i - 1]] : 0) + (isTied[i] ? 0 : 2);
  });
  const index = order.indexOf(position);
  keys[position] += isTied[index] || isTied[index + 1] ? direction : 3 * direction;
  return rankingByKeys(keys);
}

/**
 * The last one's place follows from the others'.
 * @param {Ranking} ranking
 */
function isComplete({ chosen, order }) {
  return chosen > 0 && chosen >= order.length - 1;
}

/**
 * 1 for the best and equal for ties; 0 while it has no place.
 * @param {Ranking} ranking
 * @param {number} position
 */
function placeOf(ranking, position) {
  let index = ranking.order.indexOf(position);
  if (index >= ranking.chosen && !isComplete(ranking)) return 0;
  while (index > 0 && ranking.isTied[index]) index--;
  return index + 1;
}

/**
 * @param {Ranking} a
 * @param {Ranking} b
 */
function isSameRanking(a, b) {
  return a.order.every((position) => placeOf(a, position) === placeOf(b, position));
}

/**
 * "2 > 1 = 3", or as far as it goes.
 * @param {Ranking} ranking
 */
function describeRanking(ranking) {
  const { order, isTied, chosen } = ranking;
  const parts = isComplete(ranking)
    ? order.map((one) => one + 1)
    : [...order.slice(0, chosen).map((one) => one + 1), "…"];
  return parts.map((part, i) => (i ? ` ${isTied[i] ? "=" : ">"} ${part}` : part)).join("");
}
