export function figure(value: number): string {
  return Number(value.toPrecision(3)).toLocaleString('en-US');
}

export function printHeader(): void {
  console.log('| Measure | Pinax | Compared with | Result | Target | Met |\n| --- | --- | --- | --- | --- | --- |');
}

export function printRow(
  measure: string,
  ours: string,
  other: string,
  result: string,
  target: string,
  met?: boolean,
): void {
  console.log(
    `| ${[measure, ours, other, result, target, met === undefined ? '' : met ? 'yes' : '**no**'].join(' | ')} |`,
  );
}

export function printRatio(
  measure: string,
  unit: string,
  ours: number,
  [name, theirs]: [string, number],
  atMost: number,
): void {
  const ratio = ours / theirs;
  printRow(
    measure,
    `${figure(ours)} ${unit}`,
    `${name}: ${figure(theirs)} ${unit}`,
    `${figure(ratio)}×`,
    `${atMost}×`,
    ratio <= atMost,
  );
}
