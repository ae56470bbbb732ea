import { DslError } from './values.js';

interface Version {
  numbers: bigint[];
  prerelease: string[];
}

const VERSION = /^v?(\d+(?:\.\d+)*)(?:(?:-|(?=[a-z~]))([\da-z~-]+(?:\.[\da-z~-]+)*))?(?:\+[\da-z~.-]+)?$/i;

function parseVersion(text: string): Version {
  const [, numbers, prerelease] = VERSION.exec(text) ?? [];
  if (!numbers) throw new DslError('not a version');
  return { numbers: numbers.split('.').map(BigInt), prerelease: prerelease?.split('.') ?? [] };
}

function order<Item extends bigint | string>(first: Item, second: Item): number {
  return Number(first > second) - Number(first < second);
}

function firstDifference<Item>(
  first: Item[],
  second: Item[],
  compare: (a?: Item, b?: Item) => number,
): number {
  for (let index = 0; index < Math.max(first.length, second.length); index += 1) {
    const difference = compare(first[index], second[index]);
    if (difference !== 0) return difference;
  }
  return 0;
}

function compareNumbers(first: bigint[], second: bigint[]): number {
  return firstDifference(first, second, (a = 0n, b = 0n) => order(a, b));
}

function compareLabels(first = '', second = ''): number {
  const [isFirstNumber, isSecondNumber] = [/^\d+$/.test(first), /^\d+$/.test(second)];
  if (isFirstNumber && isSecondNumber) return order(BigInt(first), BigInt(second));
  if (first === '') return isSecondNumber ? -1 : 1;
  if (second === '') return isFirstNumber ? 1 : -1;
  return Number(isSecondNumber) - Number(isFirstNumber) || order(first, second);
}

function compareVersions(first: Version, second: Version): number {
  return (
    compareNumbers(first.numbers, second.numbers) ||
    Number(first.prerelease.length === 0) - Number(second.prerelease.length === 0) ||
    firstDifference(first.prerelease, second.prerelease, compareLabels)
  );
}

function satisfies(version: Version, constraint: string): boolean {
  const operator = /^(?:[<>!]=|~>|[<>=])?/.exec(constraint)?.[0] ?? '';
  const bound = parseVersion(constraint.slice(operator.length).trim());
  const difference = compareVersions(version, bound);
  if (operator === '' || operator === '=') return difference === 0;
  if (operator === '!=') return difference !== 0;
  // In Go a prerelease is inside a range only if the bound is a prerelease of the same version.
  const isSameRelease = compareNumbers(version.numbers, bound.numbers) === 0;
  if (version.prerelease.length > 0 && !(bound.prerelease.length > 0 && isSameRelease)) return false;
  if (operator === '~>') {
    const fixed = bound.numbers.slice(0, -1);
    return difference >= 0 && compareNumbers(version.numbers.slice(0, fixed.length), fixed) === 0;
  }
  return difference === 0 ? operator.endsWith('=') : difference < 0 === operator.startsWith('<');
}

/** By the rules of Go's go-version, which allow any number of segments. All constraints must hold. */
export function satisfiesAll(version: string, constraints: string[]): boolean {
  const parsed = parseVersion(version);
  return constraints
    .flatMap((list) => list.split(','))
    .map((constraint) => satisfies(parsed, constraint.trim()))
    .every(Boolean);
}
